// SPDX-License-Identifier: MIT
/* Takes a few ticks of itself, and exits with the session on. */
#include "kselftest/work.h"

int main(void)
{
	int fd = start_session(SETTINGS(.flags = OWN_TABLES | PROFCTL_STACKS));

	while (!status_of(fd).ledger.taken)
		spin(2);
	return 0;
}
