// SPDX-License-Identifier: MIT
/* A constructor has two symbols, and its section is named after one. */

extern "C" volatile int sink;

struct shape {
	shape();
};

shape::shape()
{
	sink = 0x9001;
}
