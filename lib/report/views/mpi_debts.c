// SPDX-License-Identifier: MIT
/*
 * Who waited for whom. Time in a call with a peer is a wait for that peer. Time in a collective is
 * a wait for the last rank that entered it before this one left, up to that entry.
 */
#include "profile/hash.h"
#include "views/mpi.h"

/* The debts to this one tell which ranks have a selected sample of which collective. */
#define NO_PEER (-1)

struct reckoning {
	const struct mpi_run *run;
	GPtrArray *debts;
	GHashTable *known;
};

struct arrival {
	int64_t entry_ns;
	const struct mpi_part *part;
};

/* The receives that one call has completed. @member, @end_ns and @tid are its key. */
struct batch {
	const struct mpi_member *member;
	uint64_t end_ns;
	uint64_t tid;
	const struct rank_call *call;
	unsigned int receives;
	unsigned int links;
	const struct mpi_link *last_sent;
};

static guint hash_debt(const void *key)
{
	const struct mpi_debt *debt = key;

	return hash_pointer(hash_number(hash_number(0, debt->waiter), debt->peer), debt->call);
}

static gboolean is_same_debt(const void *left, const void *right)
{
	return !memcmp(left, right, offsetof(struct mpi_debt, ns));
}

static void charge(struct reckoning *reckoning, int64_t waiter, int64_t peer, const char *call,
		   int64_t ns)
{
	struct mpi_debt like = { waiter, peer, call, 0 };
	struct mpi_debt *debt = g_hash_table_lookup(reckoning->known, &like);

	if (!debt) {
		debt = g_memdup2(&like, sizeof(like));
		g_hash_table_add(reckoning->known, debt);
		g_ptr_array_add(reckoning->debts, debt);
	}
	if (__builtin_add_overflow(debt->ns, ns, &debt->ns))
		debt->ns = 0;
}

static void add_samples(struct reckoning *reckoning, const struct selection *selection)
{
	int time = profile_find_value(selection->profile, VALUE_MPI_TIME);

	for (unsigned int i = 0; i < selection->passing->len; i++) {
		const struct sample *sample = selection->passing->pdata[i];
		const struct label *call = label_set_find(sample->labels, LABEL_MPI_CALL);
		int64_t rank = mpi_label(sample, LABEL_RANK);

		if (call && call->text && rank >= 0)
			charge(reckoning, rank, mpi_label(sample, LABEL_PEER), call->text,
			       sample->values[time]);
	}
}

static int earliest_first(const void *left, const void *right)
{
	const struct arrival *a = left, *b = right;

	return (a->entry_ns > b->entry_ns) - (a->entry_ns < b->entry_ns);
}

/* The last of @count from @first on that is no later than @ns, as @first is not. */
static const struct arrival *last_until(const struct arrival *first, size_t count, int64_t ns)
{
	while (count > 1) {
		size_t half = count / 2;

		first += first[half].entry_ns <= ns ? half : 0;
		count -= half;
	}
	return first;
}

static void add_round(struct reckoning *reckoning, const GArray *gathering, unsigned int index,
		      struct arrival *arrivals)
{
	for (unsigned int i = 0; i < gathering->len; i++) {
		const struct mpi_part *part = &g_array_index(gathering, struct mpi_part, i);
		const struct rank_round *round = &g_array_index(part->series->rounds,
								struct rank_round, index);

		arrivals[i] = (struct arrival){ mpi_common_time(part->member, round->entry_ns),
						part };
	}
	qsort(arrivals, gathering->len, sizeof(*arrivals), earliest_first);
	for (unsigned int i = 0; i < gathering->len; i++) {
		const struct rank_series *series = arrivals[i].part->series;
		struct mpi_debt own = { arrivals[i].part->member->rank->number, NO_PEER,
					series->call, 0 };
		uint64_t calls = rank_round_calls(series, index);
		int64_t exit_ns = arrivals[i].entry_ns + (int64_t)rank_round_mean_ns(series, index);
		const struct arrival *last =
			last_until(&arrivals[i], gathering->len - i,
				   exit_ns + 2 * (int64_t)reckoning->run->error_ns);
		uint64_t wait_ns = MIN(last->entry_ns, exit_ns) - arrivals[i].entry_ns;

		if (g_hash_table_contains(reckoning->known, &own))
			charge(reckoning, own.waiter, last->part->member->rank->number,
			       series->call, (int64_t)(wait_ns * calls));
	}
}

static void add_gathering(struct reckoning *reckoning, const GArray *gathering)
{
	g_autofree struct arrival *arrivals = g_new(struct arrival, gathering->len);
	const struct mpi_part *first = &g_array_index(gathering, struct mpi_part, 0);

	for (unsigned int i = 0; i < first->series->rounds->len; i++)
		add_round(reckoning, gathering, i, arrivals);
}

static guint hash_batch(const void *key)
{
	const struct batch *batch = key;

	return hash_pointer(batch->end_ns, batch->member);
}

static gboolean is_same_batch(const void *left, const void *right)
{
	return !memcmp(left, right, offsetof(struct batch, call));
}

static struct batch *batch_of(GHashTable *batches, const struct mpi_member *member,
			      const struct rank_message *receive)
{
	const struct batch like = { member, receive->time_ns, .tid = receive->tid };

	return g_hash_table_lookup(batches, &like);
}

static void add_batches(GHashTable *batches, const struct mpi_member *member)
{
	const GArray *calls = member->rank->calls, *receives = member->rank->receives;

	for (unsigned int i = 0; i < calls->len; i++) {
		const struct rank_call *call = &g_array_index(calls, struct rank_call, i);
		const struct batch like = { member, call->start_ns + call->duration_ns, call->tid,
					    .call = call };

		if (!strcmp(call->name, "MPI_Waitall"))
			g_hash_table_add(batches, g_memdup2(&like, sizeof(like)));
	}
	for (unsigned int i = 0; i < receives->len; i++) {
		struct batch *batch = batch_of(batches, member,
					       &g_array_index(receives, struct rank_message, i));

		if (batch)
			batch->receives++;
	}
}

static int64_t time_of_sending(const struct mpi_link *link)
{
	return mpi_common_time(link->sender, link->send->time_ns);
}

/* The samples give each sender an equal share of an MPI_Waitall. A timeline knows who was last. */
static void move_shares(struct reckoning *reckoning)
{
	g_autoptr(GHashTable) batches = g_hash_table_new_full(hash_batch, is_same_batch, g_free,
							      NULL);
	const struct mpi_link *links = (const struct mpi_link *)reckoning->run->links->data;
	unsigned int count = reckoning->run->links->len;

	for (unsigned int i = 0; i < reckoning->run->nr_members; i++)
		add_batches(batches, &reckoning->run->members[i]);
	for (unsigned int i = 0; i < count; i++) {
		struct batch *batch = batch_of(batches, links[i].receiver, links[i].receive);

		if (batch && (!batch->links++ ||
			      time_of_sending(&links[i]) > time_of_sending(batch->last_sent)))
			batch->last_sent = &links[i];
	}
	for (unsigned int i = 0; i < count; i++) {
		const struct batch *batch = batch_of(batches, links[i].receiver, links[i].receive);
		uint32_t waiter = links[i].receiver->rank->number;
		int64_t share;

		if (!batch || batch->links != batch->receives)
			continue;
		share = (int64_t)(batch->call->duration_ns / batch->receives);
		charge(reckoning, waiter, links[i].sender->rank->number, batch->call->name, -share);
		charge(reckoning, waiter, batch->last_sent->sender->rank->number, batch->call->name,
		       share);
	}
}

GPtrArray *mpi_list_debts(const struct selection *selection, const struct mpi_run *run)
{
	g_autoptr(GHashTable) known = g_hash_table_new(hash_debt, is_same_debt);
	struct reckoning reckoning = { run, g_ptr_array_new_with_free_func(g_free), known };

	add_samples(&reckoning, selection);
	for (unsigned int i = 0; i < run->gatherings->len; i++)
		add_gathering(&reckoning, run->gatherings->pdata[i]);
	/* A filter cannot select from the timeline. */
	if (selection->passing->len == selection->profile->samples->len)
		move_shares(&reckoning);
	return reckoning.debts;
}
