// SPDX-License-Identifier: MIT
#include "views/mpi_run.h"

#include <string.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* A message as one end knows it. */
struct end {
	uint32_t from, to;
	const struct mpi_member *member;
	const struct rank_message *message;
};

static int compare_launches(const struct rank *a, const struct rank *b)
{
	return strcmp(a->job, b->job) ?: COMPARE(a->size, b->size);
}

static int by_launch_and_number(const void *left, const void *right, void *unused)
{
	const struct rank *a = ((const struct mpi_member *)left)->rank;
	const struct rank *b = ((const struct mpi_member *)right)->rank;

	return compare_launches(a, b)		     ?:
		       COMPARE(a->number, b->number) ?:
		       COMPARE(a->date_ns + a->start_ns, b->date_ns + b->start_ns);
}

static int by_job(const void *left, const void *right, void *unused)
{
	return COMPARE(((const struct mpi_member *)left)->job,
		       ((const struct mpi_member *)right)->job);
}

/* Not every launcher names its jobs. Among those alike, the nth of each number are one job. */
static void find_jobs(struct mpi_run *run)
{
	struct mpi_member *members = run->members;
	unsigned int first = 0;

	g_qsort_with_data(members, (int)run->nr_members, sizeof(*members), by_launch_and_number,
			  NULL);
	for (unsigned int i = 0; i < run->nr_members; i++) {
		bool is_alike = i && !compare_launches(members[i - 1].rank, members[i].rank);

		first = is_alike ? first : run->nr_jobs;
		members[i].job = is_alike && members[i - 1].rank->number ==
							 members[i].rank->number ?
					 members[i - 1].job + 1 :
					 first;
		if (members[i].job == run->nr_jobs) {
			run->nr_jobs++;
			run->nr_started += members[i].rank->size;
		}
	}
	g_qsort_with_data(members, (int)run->nr_members, sizeof(*members), by_job, NULL);
}

/* A rank that died has made fewer calls, and then its rounds are not those of the others. */
static int compare_parts(const void *left, const void *right)
{
	const struct mpi_part *one = left, *other = right;
	const struct rank_series *a = one->series, *b = other->series;

	return COMPARE(one->member->job, other->member->job) ?:
		       COMPARE(a->group, b->group)	     ?:
		       strcmp(a->call, b->call)		     ?:
		       COMPARE(a->is_barrier, b->is_barrier) ?:
							       COMPARE(a->calls, b->calls);
}

static void find_gatherings(struct mpi_run *run)
{
	g_autoptr(GArray) parts = g_array_new(false, false, sizeof(struct mpi_part));
	GArray *gathering = NULL;

	for (unsigned int at = 0; at < run->nr_members; at++) {
		const struct mpi_member *member = &run->members[at];
		const GArray *series = member->rank->series;

		for (unsigned int i = 0; i < series->len; i++) {
			struct mpi_part part = { member,
						 &g_array_index(series, struct rank_series, i) };

			g_array_append_val(parts, part);
		}
	}
	g_array_sort(parts, compare_parts);
	for (unsigned int i = 0; i < parts->len; i++) {
		const struct mpi_part *part = &g_array_index(parts, struct mpi_part, i);

		if (!gathering || compare_parts(gathering->data, part)) {
			gathering = g_array_new(false, false, sizeof(*part));
			g_ptr_array_add(run->gatherings, gathering);
		}
		g_array_append_vals(gathering, part, 1);
	}
}

static int compare_ends(const void *left, const void *right)
{
	const struct end *a = left, *b = right;

	return COMPARE(a->member->job, b->member->job) ?:
		       COMPARE(a->from, b->from)       ?:
		       COMPARE(a->to, b->to)	       ?:
		       COMPARE(a->message->channel, b->message->channel);
}

/* GLib's sort is stable, so those of a channel stay in the order of their posting. */
static GArray *list_ends(const struct mpi_run *run, bool of_sends)
{
	GArray *ends = g_array_new(false, false, sizeof(struct end));

	for (unsigned int at = 0; at < run->nr_members; at++) {
		const struct mpi_member *member = &run->members[at];
		const GArray *messages = of_sends ? member->rank->sends : member->rank->receives;
		uint32_t own = member->rank->number;

		for (unsigned int i = 0; i < messages->len; i++) {
			const struct rank_message *message = &g_array_index(messages,
									    struct rank_message, i);
			struct end end = { of_sends ? own : message->peer,
					   of_sends ? message->peer : own, member, message };

			g_array_append_val(ends, end);
		}
	}
	g_array_sort(ends, compare_ends);
	return ends;
}

static void find_links(struct mpi_run *run)
{
	g_autoptr(GArray) sends = list_ends(run, true);
	g_autoptr(GArray) receives = list_ends(run, false);

	for (unsigned int sent = 0, received = 0; sent < sends->len && received < receives->len;) {
		const struct end *send = &g_array_index(sends, struct end, sent);
		const struct end *receive = &g_array_index(receives, struct end, received);
		struct mpi_link link = { send->member, receive->member, send->message,
					 receive->message };
		int order = compare_ends(send, receive);

		sent += order <= 0;
		received += order >= 0;
		/* Sizes that differ betray a message that one end did not see. */
		if (!order && link.send->bytes == link.receive->bytes)
			g_array_append_val(run->links, link);
	}
}

struct mpi_run *mpi_run_new(const struct profile *profile)
{
	struct mpi_run *run = g_new(struct mpi_run, 1);

	*run = (struct mpi_run){
		.members = g_new0(struct mpi_member, profile->ranks->len),
		.nr_members = profile->ranks->len,
		.gatherings = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
		.links = g_array_new(false, false, sizeof(struct mpi_link)),
	};
	for (unsigned int i = 0; i < run->nr_members; i++)
		run->members[i].rank = ranks_at(profile, i);
	find_jobs(run);
	find_gatherings(run);
	find_links(run);
	mpi_clocks_align(run);
	return run;
}

void mpi_run_free(struct mpi_run *run)
{
	if (!run)
		return;
	g_array_unref(run->links);
	g_ptr_array_unref(run->gatherings);
	g_free(run->members);
	g_free(run);
}
