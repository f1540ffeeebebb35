// SPDX-License-Identifier: MIT
// The C of switches.go. A file that exports a function may only declare others.
package main

/*
#cgo CFLAGS: -O2 -fomit-frame-pointer
unsigned calledBack(void);

__attribute__((noinline)) unsigned in_c(void)
{
	volatile unsigned value = 1;

	for (unsigned i = 0; i < 500000; i++)
		value = value * 31 + i;
	return value;
}

unsigned calls_back(void)
{
	return calledBack() + 1;
}
*/
import "C"
