// SPDX-License-Identifier: MIT
/* A second unit for sample.c, whose inlined code is in pieces that need lists of ranges. */
#include <stdlib.h>

struct pair {
	long left, right;
};

static inline long checked(long value)
{
	if (__builtin_expect(value < 0, 0))
		exit((int)value);
	return value * value + 3;
}

static inline long mix(const struct pair *pair)
{
	return checked(pair->left) ^ checked(pair->right) / 7;
}

long scattered(const struct pair *pairs, int count)
{
	long sum = 0;

	while (count--)
		sum += mix(&pairs[count]) * mix(&pairs[count / 2]);
	return sum;
}
