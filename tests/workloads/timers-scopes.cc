// SPDX-License-Identifier: MIT
/* Timers in C++: scopes that exceptions leave, names that are temporaries, and OpenMP. */
#include <stdexcept>
#include <string>
#include <string_view>

#include <profctl.h>

static struct whole_run {
	whole_run()
	{
		profctl_timer_start("static");
	}
	~whole_run()
	{
		profctl_timer_stop("static");
	}
} whole_run;

static void fail(int number)
{
	PROFCTL_TIMER_SCOPE(("thrower " + std::to_string(number)).c_str());
	PROFCTL_TIMER_SCOPE("inside");

	throw std::runtime_error("failed");
}

int main()
{
	std::string_view name = std::string_view("caught and more").substr(0, 6);

	try {
		fail(1);
	} catch (const std::exception &) {
		profctl_timer_start_n(name.data(), name.size());
		profctl_timer_stop("caught");
	}
#pragma omp parallel for num_threads(4) schedule(static)
	for (int i = 0; i < 40; i++) {
		PROFCTL_TIMER_SCOPE("loop");
	}
}
