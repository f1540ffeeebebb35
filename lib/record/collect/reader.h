/* SPDX-License-Identifier: MIT */
/*
 * Reading a journal. The program may have scribbled on it, so no field can be trusted: follow
 * references only through these calls, and bound any walk along them. The reader works on a copy,
 * which lasts until every collector has finished.
 */
#ifndef COLLECT_READER_H
#define COLLECT_READER_H

#include "collect/losses.h"
#include "journal/format.h"
#include "profile/profile.h"

struct journal_reader;

/* @process ends with a NUL. */
const struct journal_header *reader_header(const struct journal_reader *journal);

/* When the process ended or, if it did not say, when it was read. CLOCK_MONOTONIC. */
uint64_t reader_end_ns(const struct journal_reader *journal);

/* The record of this type and at least @size bytes after @previous, or the first after NULL. */
const void *reader_next(struct journal_reader *journal, const void *previous, uint32_t type,
			size_t size);

#define reader_for_each(journal, record, type)                                         \
	for ((record) = reader_next(journal, NULL, type, sizeof(*(record))); (record); \
	     (record) = reader_next(journal, record, type, sizeof(*(record))))

/* NULL unless @ref is a record of this type and at least @size bytes. */
const void *reader_at(struct journal_reader *journal, uint32_t ref, uint32_t type, size_t size);
uint32_t reader_ref(const struct journal_reader *journal, const void *record);

/* Of a JOURNAL_TEXT; "" if it is none. */
const char *reader_text(struct journal_reader *journal, uint32_t ref);

/* Of a JOURNAL_FRAME or a JOURNAL_STACK. What is neither gives "[unknown]", never NULL. */
struct location *reader_location(struct journal_reader *journal, uint32_t frame);
const struct stack *reader_stack(struct journal_reader *journal, uint32_t stack);

/* The same without its innermost frames that are @inside some library, unless that leaves too few. */
const struct stack *reader_stack_outside(struct journal_reader *journal, uint32_t stack,
					 bool (*inside)(const struct location *location));

/* The process's labels, those of a JOURNAL_THREAD unless @thread is 0, and @count more. */
const struct label_set *reader_labels(struct journal_reader *journal, uint32_t thread,
				      const struct label *more, size_t count);

/*
 * Adds a sample with @count values of these types, which the profile gains if it lacks them. One
 * with a negative value, or that would make a total overflow, is left out as damage.
 */
void reader_add(struct journal_reader *journal, const struct stack *stack,
		const struct label_set *labels, const struct value_type *types,
		const int64_t *values, size_t count);

/* Has the profile marked as incomplete, for a record that makes no sense. */
void reader_damaged(struct journal_reader *journal);

/* Has the profile warn of @loss, with @name among those that it applies to. */
void reader_lacks(struct journal_reader *journal, const struct loss *loss, const char *name);

#endif
