// SPDX-License-Identifier: MIT
/* Times its phases: cc timers.c $(pkg-config --cflags --libs profctl) && PROFCTL_TIMERS=- ./a.out */
#include <stdlib.h>

#include <profctl.h>

static void relax(void)
{
	PROFCTL_TIMER_SCOPE("relax");

	for (int i = 0; i < 1000000; i++)
		random();
}

int main(void)
{
	profctl_timer_start("solve");
	for (int step = 0; step < 20; step++)
		relax();
	profctl_timer_stop("solve");
}
