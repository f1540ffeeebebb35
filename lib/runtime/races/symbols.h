/* SPDX-License-Identifier: MIT */
/* The sanitizer's functions in an ELF file. A program that holds its runtime exports none of them. */
#ifndef RACES_SYMBOLS_H
#define RACES_SYMBOLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum tsan_function {
	TSAN_ON_REPORT,
	TSAN_ON_VERDICT,
	/* All from here on are needed to read a report. */
	TSAN_GET_DATA,
	TSAN_GET_STACK,
	TSAN_GET_MOP,
	TSAN_GET_LOC,
	TSAN_GET_MUTEX,
	TSAN_GET_THREAD,
	TSAN_GET_UNIQUE_TID,
	NR_TSAN_FUNCTIONS
};

#define TSAN_ON_REPORT_NAME "__tsan_on_report"
#define TSAN_ON_VERDICT_NAME "_ZN6__tsan8OnReportEPKNS_10ReportDescEb"

struct tsan_symbol {
	uint64_t address; /* as linked; 0 if the file has no such function */
	bool is_folded; /* the linker has given the same code to another function */
};

/* @file is aligned as a mapping is, and may hold anything. @found is zero at first. */
void tsan_symbols_find(const void *file, size_t size, struct tsan_symbol found[NR_TSAN_FUNCTIONS]);

#endif
