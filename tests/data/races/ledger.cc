// SPDX-License-Identifier: MIT
/* A race inside the standard library of C++. */
#include <atomic>
#include <thread>
#include <vector>

namespace bank
{

std::vector<int> entries(1);
static std::atomic<bool> is_posted;

struct Ledger {
	__attribute__((noinline)) void post()
	{
		entries.pop_back(); // post
	}

	__attribute__((noinline)) size_t count() const
	{
		return entries.size(); // count
	}
};

} // namespace bank

int main()
{
	bank::Ledger ledger;
	std::thread clerk([&] {
		ledger.post();
		bank::is_posted.store(true, std::memory_order_relaxed);
	});

	while (!bank::is_posted.load(std::memory_order_relaxed))
		std::this_thread::yield();
	size_t count = ledger.count();

	clerk.join();
	return count;
}
