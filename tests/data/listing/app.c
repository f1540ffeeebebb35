// SPDX-License-Identifier: MIT
/* Tests find an instruction and its line by the constant in both. It is never run. */

volatile int sink;

static inline __attribute__((always_inline)) void inlined(void)
{
	sink = 0x1001;
}

__attribute__((noinline)) void idle_first(void)
{
	sink = 0x2001;
}

__attribute__((noinline)) void warm(void)
{
	sink = 0x3001;
}

__attribute__((noinline)) void idle_second(void)
{
	sink = 0x4001;
}

__attribute__((noinline)) void hot(void)
{
	sink = 0x5001; /* <b>"&amp;</b> */
	sink = 0x5002;
	sink = 0x5003;
	sink = 0x5004;
	sink = 0x5005;
	sink = 0x5006;
	inlined();
	warm();
	sink = 0x5007;
}

__attribute__((noinline)) void idle_third(void)
{
	sink = 0x6001;
}

int main(void)
{
	sink = 0x7001;
	hot();
	return 0;
}
