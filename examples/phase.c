// SPDX-License-Identifier: MIT
/* Profiles one phase of itself: cc phase.c $(pkg-config --cflags --libs profctl) */
#include <err.h>
#include <stdlib.h>

#include <profctl.h>

int main(void)
{
	struct profctl_session *session = profctl_session_init(NULL);

	if (!session)
		err(1, "cannot start profiling");
	profctl_session_on(session);
	for (int i = 0; i < 10000000; i++)
		random();
	profctl_session_off(session);
	if (profctl_session_dump(session, "phase.txt", 0))
		err(1, "cannot write phase.txt");
	profctl_session_free(session);
}
