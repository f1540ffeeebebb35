/* SPDX-License-Identifier: MIT */
/* For gcc -x c: 360 functions with loops to optimise. */
#define ONE(name) \
	long name(long *values, int count) \
	{ \
		long sum = __COUNTER__; \
		for (int i = 0; i < count; i++) \
			for (int j = 0; j < 6; j++) \
				sum += values[i] % 7 ? values[j] * i / 10 : sum >> j; \
		return sum; \
	}
#define TEN(make, name) \
	make(name##0) make(name##1) make(name##2) make(name##3) make(name##4) \
	make(name##5) make(name##6) make(name##7) make(name##8) make(name##9)
#define SIX(name) ONE(name##a) ONE(name##b) ONE(name##c) ONE(name##d) ONE(name##e) ONE(name##f)
#define MORE(name) SIX(name##a) SIX(name##b) SIX(name##c) SIX(name##d) SIX(name##e) SIX(name##f)

TEN(MORE, first)
