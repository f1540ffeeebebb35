// SPDX-License-Identifier: MIT
#include "views/memory_touches.h"

#include "profile/addresses.h"

/*
 * That a thread keeps off an address is concluded from its having no tick there. Against so many of
 * its ticks elsewhere in the line, that is no accident.
 */
#define MIN_TICKS 10

/* One thread at one address. */
struct use {
	int64_t tid;
	uint64_t address;
	int64_t ticks, writes;
	int64_t first_time, last_time;
};

static struct touch touch_of(struct selection *selection, const struct sample *sample)
{
	const struct location *leaf = sample->stack->locations[0];
	struct touch touch = {
		.address = label_set_number(sample->labels, LABEL_DATA_ADDRESS),
		.ticks = sample->values[0],
		.amount = selection_amount(selection, sample),
		.frame = selection_stack(selection, sample).frames[0],
		.line = leaf->nr_lines ? leaf->lines : NULL,
	};

	if (!touch.address)
		return touch;
	touch.pid = label_set_number(sample->labels, LABEL_PID);
	touch.tid = label_set_number(sample->labels, LABEL_TID);
	touch.time = label_set_number(sample->labels, LABEL_TIME);
	touch.mapping = label_set_text(sample->labels, LABEL_DATA_MAPPING);
	touch.variable = label_set_text(sample->labels, LABEL_DATA_VARIABLE);
	touch.thread = label_set_text(sample->labels, LABEL_THREAD);
	touch.writes = !g_strcmp0(label_set_text(sample->labels, LABEL_DATA_ACCESS), DATA_WRITE);
	return touch;
}

static int compare_touches(const void *left, const void *right)
{
	const struct touch *a = left, *b = right;

	if (a->pid != b->pid)
		return a->pid < b->pid ? -1 : 1;
	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	return (a->tid > b->tid) - (a->tid < b->tid);
}

GArray *touches_gather(struct selection *selection)
{
	GArray *touches = g_array_new(FALSE, FALSE, sizeof(struct touch));

	for (unsigned int i = 0; i < selection->samples->len; i++) {
		struct touch touch = touch_of(selection, selection->samples->pdata[i]);

		g_array_append_val(touches, touch);
	}
	g_array_sort(touches, compare_touches);
	return touches;
}

bool touches_take(struct touches *rest, touches_alike_fn *alike, struct touches *taken)
{
	taken->first = rest->first;
	if (rest->first == rest->end)
		return false;
	do
		rest->first++;
	while (rest->first < rest->end && alike(taken->first, rest->first));
	taken->end = rest->first;
	return true;
}

bool touches_share_line(const struct touch *a, const struct touch *b)
{
	return a->pid == b->pid && a->address / CACHE_LINE_BYTES == b->address / CACHE_LINE_BYTES;
}

bool touches_share_use(const struct touch *a, const struct touch *b)
{
	return !compare_touches(a, b);
}

/* In the order of the touches. */
static GArray *find_uses(struct touches line)
{
	GArray *uses = g_array_new(FALSE, FALSE, sizeof(struct use));
	struct touches same;

	while (touches_take(&line, touches_share_use, &same)) {
		struct use use = { same.first->tid, same.first->address, .first_time = INT64_MAX };

		for (const struct touch *touch = same.first; touch < same.end; touch++) {
			use.ticks += touch->ticks;
			use.writes += touch->writes ? touch->ticks : 0;
			use.first_time = MIN(use.first_time, touch->time);
			use.last_time = MAX(use.last_time, touch->time);
		}
		g_array_append_val(uses, use);
	}
	return uses;
}

static int compare_uses(const void *left, const void *right)
{
	const struct use *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	return (a->tid > b->tid) - (a->tid < b->tid);
}

static bool is_used_by(GArray *uses, int64_t tid, uint64_t address)
{
	return g_array_binary_search(uses, &(struct use){ .tid = tid, .address = address },
				     compare_uses, NULL);
}

/* @written has a bit for each byte of the line at which some write starts. */
static enum sharing sharing_between(GArray *uses, uint64_t written, const struct use *writer,
				    const struct use *other)
{
	bool is_constant = !(written >> other->address % CACHE_LINE_BYTES & 1);

	if (other->tid == writer->tid || other->ticks < MIN_TICKS ||
	    other->last_time < writer->first_time || writer->last_time < other->first_time)
		return SHARING_NONE;
	if (other->address == writer->address)
		return SHARING_TRUE;
	return !is_used_by(uses, other->tid, writer->address) &&
			       (is_constant || !is_used_by(uses, writer->tid, other->address)) ?
		       SHARING_FALSE :
		       SHARING_NONE;
}

enum sharing touches_sharing(struct touches line)
{
	g_autoptr(GArray) uses = find_uses(line);
	const struct use *first = (const void *)uses->data, *end = first + uses->len;
	enum sharing found = SHARING_NONE;
	uint64_t written = 0;

	for (const struct use *use = first; use < end; use++)
		written |= (uint64_t)(use->writes > 0) << use->address % CACHE_LINE_BYTES;
	for (const struct use *writer = first; writer < end; writer++) {
		for (const struct use *other = first; writer->writes >= MIN_TICKS && other < end;
		     other++) {
			enum sharing sharing = sharing_between(uses, written, writer, other);

			if (sharing == SHARING_FALSE)
				return sharing;
			found = MAX(found, sharing);
		}
	}
	return found;
}
