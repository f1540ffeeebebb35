// SPDX-License-Identifier: MIT
// Exceptions through instrumented calls: GCC's code runs exit hooks for them, and Clang's does not.
#include <cstdio>

namespace shop
{
volatile int sink;

__attribute__((noinline)) void fail(int depth)
{
	if (!depth)
		throw 7;
	fail(depth - 1);
	sink = 0;
}

__attribute__((noinline)) void recover()
{
	volatile char room[2000];

	room[0] = 1;
	sink = room[0];
}
} // namespace shop

int main()
{
	int sum = 0;

	for (int i = 0; i < 10; i++) {
		try {
			shop::fail(2);
		} catch (int thrown) {
			shop::recover();
			sum += thrown;
		}
	}
	std::printf("%d\n", sum);
}
