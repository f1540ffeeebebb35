// SPDX-License-Identifier: MIT
/* Usage: containers ROUNDS. Nearly all of its time is in code of the standard library. */
#include <cstdlib>
#include <list>
#include <map>
#include <mutex>

static std::mutex lock;

__attribute__((noipa)) static long walk(const std::list<long> &numbers)
{
	long sum = 0;

	for (long number : numbers)
		sum += number;
	return sum;
}

__attribute__((noipa)) static long fill(long count)
{
	std::map<long, long> squares;

	for (long i = 0; i < count; i++) {
		std::lock_guard<std::mutex> guard(lock);

		squares[i * 7919 % count] = i * i;
	}
	return (long)squares.size();
}

int main(int argc, char **argv)
{
	std::list<long> numbers(400000, 1);
	long total = 0;

	for (long round = argc > 1 ? atol(argv[1]) : 1; round > 0; round--)
		total += walk(numbers) + fill(4000);
	return total <= 0;
}
