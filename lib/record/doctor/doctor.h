/* SPDX-License-Identifier: MIT */
/* Examines the set-up. It loads and installs nothing, and its trial sessions are never on. */
#ifndef DOCTOR_DOCTOR_H
#define DOCTOR_DOCTOR_H

#include "formats/formats.h"

enum verdict {
	VERDICT_OK,
	/* Profiling works, but something is not to be had or could not be checked. */
	VERDICT_NOTE,
	/* This user cannot profile with the kernel module. */
	VERDICT_PROBLEM,
};

struct finding {
	const char *check;
	enum verdict verdict;
	char *text;
	char *remedy; /* a shell command, or NULL */
};

/* Returns an array of struct finding. The symbols of @files are checked, beside libc's. */
GArray *doctor_examine(char *const *files);

unsigned int doctor_count_problems(const GArray *findings);
void doctor_write(const GArray *findings, const struct format *format, const struct output *output);

/* For the checks. */
void finding_add(GArray *findings, const char *check, enum verdict verdict, const char *remedy,
		 const char *format, ...) G_GNUC_PRINTF(5, 6);
void doctor_check_module(GArray *findings);
void doctor_check_access(GArray *findings);
void doctor_check_symbols(GArray *findings, char *const *files);

#endif
