// SPDX-License-Identifier: MIT
/* Timers among instrumented calls: one that nests with them, and one that does not. */
#include <profctl.h>

static volatile int sink;

static void work(void)
{
	sink++;
}

static void begin(void)
{
	profctl_timer_start("phase");
}

static void end(void)
{
	profctl_timer_stop("phase");
	work();
}

static void step(void)
{
	PROFCTL_TIMER_SCOPE("scope");

	work();
	profctl_mark("stepped");
}

int main(void)
{
	begin();
	step();
	step();
	end();
	work();
	return 0;
}
