// SPDX-License-Identifier: MIT
#include <string.h>

#include "capture/descriptions.h"
#include "collect/journal.h"

/* A pid, a tid and their names. */
#define TASK_LABELS 4

const struct journal_header *reader_header(const struct journal_reader *journal)
{
	return (const struct journal_header *)journal->bytes;
}

uint64_t reader_end_ns(const struct journal_reader *journal)
{
	return reader_header(journal)->end_ns ?: journal->loaded_ns;
}

uint32_t reader_ref(const struct journal_reader *journal, const void *record)
{
	return record ? (const char *)record - journal->bytes : 0;
}

void reader_damaged(struct journal_reader *journal)
{
	journal->is_damaged = true;
}

void reader_lacks(struct journal_reader *journal, const struct loss *loss, const char *name)
{
	losses_add(journal->losses, loss, name);
}

const void *reader_next(struct journal_reader *journal, const void *previous, uint32_t type,
			size_t size)
{
	const struct journal_record *record = previous;
	uint32_t ref = record ? reader_ref(journal, record) + record->size :
				sizeof(struct journal_header);

	for (; ref < journal->size; ref += record->size) {
		record = (const struct journal_record *)(journal->bytes + ref);
		if (record->type == type && record->size >= size)
			return record;
	}
	return NULL;
}

const void *reader_at(struct journal_reader *journal, uint32_t ref, uint32_t type, size_t size)
{
	const struct journal_record *record;

	if (!journal_is_start(journal, ref))
		return NULL;
	record = (const struct journal_record *)(journal->bytes + ref);
	return record->type == type && record->size >= size ? record : NULL;
}

const char *reader_text(struct journal_reader *journal, uint32_t ref)
{
	const struct journal_text *text = reader_at(journal, ref, JOURNAL_TEXT, sizeof(*text));

	return text && memchr(text->text, '\0', text->record.size - sizeof(*text)) ? text->text :
										     "";
}

static struct location *unknown_location(struct profile *profile)
{
	struct mapping *mapping = profile_mapping(profile, &(struct mapping){});

	return profile_location(profile, mapping, LOCATION_TOTAL, 0);
}

struct location *reader_location(struct journal_reader *journal, uint32_t frame)
{
	return g_hash_table_lookup(journal->locations, GUINT_TO_POINTER(frame)) ?:
		       unknown_location(journal->profile);
}

static const struct stack *build_stack(struct journal_reader *journal, uint32_t ref)
{
	const struct journal_stack *saved = reader_at(journal, ref, JOURNAL_STACK, sizeof(*saved));
	g_autoptr(GPtrArray) locations = g_ptr_array_new();
	enum stack_end end = STACK_LOST;

	if (saved && offsetof(struct journal_stack, frames[saved->depth]) <= saved->record.size) {
		end = saved->end == JOURNAL_STACK_COMPLETE ? STACK_COMPLETE :
		      saved->end == JOURNAL_STACK_CUT	   ? STACK_CUT :
							     STACK_BROKEN;
		for (unsigned int i = 0; i < saved->depth; i++) {
			void *location;

			if (!g_hash_table_lookup_extended(journal->locations,
							  GUINT_TO_POINTER(saved->frames[i]), NULL,
							  &location))
				location = unknown_location(journal->profile);
			if (location)
				g_ptr_array_add(locations, location);
		}
	} else if (ref) {
		reader_damaged(journal);
	}
	if (!locations->len)
		g_ptr_array_add(locations, unknown_location(journal->profile));
	return profile_stack(journal->profile, (struct location **)locations->pdata, locations->len,
			     end);
}

const struct stack *reader_stack(struct journal_reader *journal, uint32_t stack)
{
	const struct stack *known = g_hash_table_lookup(journal->stacks, GUINT_TO_POINTER(stack));

	if (!known) {
		known = build_stack(journal, stack);
		g_hash_table_insert(journal->stacks, GUINT_TO_POINTER(stack), (void *)known);
	}
	return known;
}

const struct stack *reader_stack_outside(struct journal_reader *journal, uint32_t stack,
					 bool (*inside)(const struct location *location))
{
	const struct stack *whole = reader_stack(journal, stack);
	uint32_t first = 0;

	while (first < whole->depth && inside(whole->locations[first]))
		first++;
	/* If nothing but the thread's entry point would be left, the library's frames are kept. */
	if (!first || first + (whole->end == STACK_COMPLETE) >= whole->depth)
		return whole;
	return profile_stack(journal->profile, whole->locations + first, whole->depth - first,
			     whole->end);
}

const struct label_set *reader_labels(struct journal_reader *journal, uint32_t thread,
				      const struct label *more, size_t count)
{
	const struct journal_thread *task = reader_at(journal, thread, JOURNAL_THREAD,
						      sizeof(*task));
	g_autofree struct label *labels = g_new(struct label,
						TASK_LABELS + DESCRIPTION_MAX_LABELS + count);
	const struct journal_header *header = reader_header(journal);
	char name[JOURNAL_NAME_SIZE + 1] = "";
	size_t used = 0;

	labels[used++] = (struct label){ .key = LABEL_PID, .number = header->pid };
	labels[used++] = (struct label){ .key = LABEL_PROCESS, .text = header->process };
	if (journal->tick_labels)
		used += descriptions_copy_labels(journal->tick_labels, labels + used);
	if (task) {
		memcpy(name, task->name, JOURNAL_NAME_SIZE);
		labels[used++] = (struct label){ .key = LABEL_TID, .number = task->tid };
		labels[used++] = (struct label){ .key = LABEL_THREAD, .text = name };
	}
	for (size_t i = 0; i < count; i++)
		labels[used++] = more[i];
	return profile_labels(journal->profile, labels, used);
}

void reader_add(struct journal_reader *journal, const struct stack *stack,
		const struct label_set *labels, const struct value_type *types,
		const int64_t *values, size_t count)
{
	int64_t row[PROFILE_MAX_VALUES] = {};
	bool is_empty = true;

	for (size_t i = 0; i < count; i++) {
		int index = profile_add_value_type(journal->profile, &types[i]);

		if (index < 0 || values[i] < 0 || values[i] > INT64_MAX - journal->totals[index]) {
			reader_damaged(journal);
			return;
		}
		row[index] = values[i];
		is_empty &= !values[i];
	}
	if (is_empty)
		return;
	for (size_t i = 0; i < journal->profile->nr_values; i++)
		journal->totals[i] += row[i];
	profile_add(journal->profile, stack, labels, row);
}
