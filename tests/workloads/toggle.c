// SPDX-License-Identifier: MIT
/* Usage: toggle TIMES. Turns a session of its own process on and off. */
#include <err.h>
#include <profctl.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
	struct profctl_session *session;

	if (argc != 2)
		errx(2, "usage: toggle TIMES");
	session = profctl_session_init(NULL);
	if (!session)
		err(1, "profctl_session_init");
	for (long i = 0; i < atol(argv[1]); i++) {
		if (profctl_session_on(session) != 0 || profctl_session_off(session) != 1)
			err(1, "cannot turn the session on and off");
	}
	profctl_session_free(session);
	return 0;
}
