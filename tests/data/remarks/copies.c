/* One loop that is inlined twice, and can be vectorised in only one place. */
#include <time.h>

int a[4096], b[4096];

static inline __attribute__((always_inline)) void add(int distance, int n)
{
	for (int i = 8; i < n; i++) /* <add> */
		a[i] = a[i - distance] * 3 + b[i];
}

int main(int argc, char **argv)
{
	while (clock() < CLOCKS_PER_SEC / 3) {
		add(1, 4096 - argc);
		add(8, 4096 - argc);
	}
	return a[100] == 1;
}
