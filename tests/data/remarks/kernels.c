/* Loops and calls whose fate both compilers agree on. The tests find lines by their <marks>. */
#include <stdlib.h>
#include <time.h>

#define N 4096
#define KEPT __attribute__((noinline))

int mix(int x);

int a[N], b[N], c[N];

KEPT void carried(int *p, int n)
{
	for (int i = 1; i < n; i++) { /* <carried> */
		/*
		 * The ticks are far from the head.
		 *
		 *
		 *
		 *
		 */
		int t = p[i - 1] * 7; /* <carried-body> */

		p[i] = t / 3 + b[i];
	} /* <carried-end> */
}

KEPT void vectorized(int *p, const int *q, int n)
{
	for (int i = 0; i < n; i++) /* <vectorized> */
		p[i] += q[i] * 3;
}

KEPT int two_loops(int n)
{
	unsigned int x = 1;
	int i = 0;

	do { /* <first> */
		x = x * x / 7 + b[i]++;
	} while (++i < n); /* <first-end> */
	for (i = 0; i < 4 * n; i++) /* <second> */
		x = x * x / 5 + 1; /* <second-end> */
	return x;
}

/* Too large for GCC's early inliner, but it has one caller. */
static int late(int x)
{
	for (int i = 0; i < 3; i++)
		x = rand() % 1000 + rand() % (x | 1) + rand() % 7 + rand() % 11 + rand() % 13;
	return x;
}

KEPT int calls(int n)
{
	int sum = late(n); /* <late> */

	for (int i = 0; i < n; i++) /* <calls> */
		sum += mix(i); /* <mix> */
	return sum;
}

int main(int argc, char **argv)
{
	int sum = 0;

	while (clock() < CLOCKS_PER_SEC / 5) {
		carried(a, N - argc); /* <call-carried> */
		for (int i = 0; i < 12; i++)
			vectorized(c, b, N - argc);
		sum += two_loops(N / 4 - argc);
		sum += calls(N / 4 - argc);
	}
	return sum == 1;
}
