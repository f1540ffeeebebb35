/* SPDX-License-Identifier: MIT */
/*
 * Fills a profile from a file that is not trusted. It keeps to the limits of a pprof file, so that
 * whatever is read can be saved and read again.
 */
#ifndef IMPORT_INTAKE_H
#define IMPORT_INTAKE_H

#include "profile/profile.h"

/* What ticks stand for where a file does not say whether its time is of a CPU or of the clock. */
#define INTAKE_EVENT_TIME "time"
/* What they stand for where it has bare numbers. */
#define INTAKE_EVENT_COUNTS "counts"

struct intake {
	struct profile *profile;
	GPtrArray *path; /* the locations of the next stack, outermost first */

	GPtrArray *reversed;
	uint64_t magnitudes[PROFILE_MAX_VALUES];
	uint64_t frames_walked;
	uint64_t frames_kept;
};

/* Takes over @profile. */
struct intake *intake_new(struct profile *profile);

/* For ticks that stand for INTAKE_EVENT_TIME. */
struct intake *intake_new_timed(void);

/* For bare numbers, which are taken for ticks. A hint says so. */
struct intake *intake_new_counted(void);

void intake_free(struct intake *intake);

typedef struct intake Intake;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Intake, intake_free)

/* A program or library that is known only by its path, or with "" not at all. */
struct mapping *intake_module(struct intake *intake, const char *path);

/* The module of a language's frames, such as "[python]". */
struct mapping *intake_language(struct intake *intake, const char *language);

/* The location of a function and a line, which may be 0. A mangled name is demangled. */
struct location *intake_locate(struct intake *intake, struct mapping *mapping,
			       const struct function *like, uint32_t line);

/* Of the path. An outermost frame such as "[stack broken]" takes the place of @end. */
const struct stack *intake_stack(struct intake *intake, enum stack_end end, GError **error);

/* As profile_add() and call_costs_add(). */
bool intake_add(struct intake *intake, const struct stack *stack, const struct label_set *labels,
		const int64_t *values, GError **error);
bool intake_add_call_cost(struct intake *intake, const struct stack *stack,
			  const struct label_set *labels, const int64_t *values, GError **error);

/* Sets the profile's duration, and a width of slices that suits it. */
void intake_set_duration(struct intake *intake, uint64_t duration_ns);

/* Moves @from to the end of its slice, or to @to. Returns how far that is, and labels the slice. */
int64_t intake_take_slice(const struct intake *intake, int64_t *from, int64_t to,
			  struct label *time);

/* Rounds @number times @scale. Fails if that is negative or too large. */
bool intake_scale(double number, double scale, int64_t *value);

/* Hands over the profile. The intake is still to be freed. */
struct profile *intake_finish(struct intake *intake, GError **error);

#endif
