/* SPDX-License-Identifier: MIT */
/*
 * What became of the loops and calls of one function in the end: a record's remarks, held against
 * the machine code. A failure to inline counts only if the call is still there, and a failure to
 * vectorise only if no attempt on that loop succeeded.
 */
#ifndef REMARKS_VERDICTS_H
#define REMARKS_VERDICTS_H

#include "remarks/body.h"
#include "remarks/record.h"

struct verdict {
	enum remark_kind kind;
	bool missed;
	bool is_partial; /* a success in some copies of the loop, and the record does not say which */
	/* With DWARF's path if it was found in the code, and else with the record's. */
	struct source_place at;
	const char *function; /* in whose source @at is, as DWARF names it; or NULL */
	uint32_t function_line;
	char *callee; /* for people; NULL for a loop */
	char *reason; /* or the details of a success; may be NULL */
};

struct verdicts {
	const struct body *body;
	const struct record *record;
	GPtrArray *all;
	/* Any element may be NULL. */
	const struct verdict **by_loop;
	const struct verdict **by_instruction; /* of the calls */
};

/* @body is decoded, and @function, which may be NULL, is what @record has on it. */
struct verdicts *verdicts_new(const struct body *body, const struct record *record,
			      const struct record_function *function);

/* NULL is fine. */
void verdicts_free(struct verdicts *verdicts);

/* Such as "parse not inlined: " and the reason. The caller frees it. */
char *verdict_text(const struct verdict *verdict);

/* For verdicts_new() and its parts. @frame is where the code is, or NULL if that is not known. */
struct verdict *verdicts_add(struct verdicts *verdicts, const struct remark *remark,
			     const struct source_frame *frame);
void verdicts_judge_loops(struct verdicts *verdicts, const GPtrArray *remarks);
void verdicts_judge_calls(struct verdicts *verdicts);

/*
 * Whether a remark is on that line. The record is known to be this code's, so a file's own name is
 * enough, and that holds after -ffile-prefix-map too.
 */
bool source_place_is_on(const struct source_place *place, const char *file, uint32_t line);

#endif
