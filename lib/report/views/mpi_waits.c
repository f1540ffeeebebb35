// SPDX-License-Identifier: MIT
/*
 * The rank that the others waited for, and what it ran meanwhile. One that is late because it waited
 * itself only passes the delay on, so ranks are ordered by what they cost others less what they lost.
 */
#include <inttypes.h>
#include <math.h>

#include "formats/display.h"
#include "profile/waits.h"
#include "views/leader.h"
#include "views/mpi.h"
#include "views/tally.h"

#define FIRST_ROWS 5
/* A rank stands out if it waited no more than this part of what others waited for it. */
#define STANDS_OUT 0.75
/* Standard deviations by which a function's ticks must exceed those of the other ranks. */
#define SIGNIFICANT 3

struct account {
	int64_t rank;
	int64_t awaited_ns; /* by the others */
	int64_t waited_ns;
	struct leader call; /* in which the others did */
	/* The function in which it spent the most time beyond the others' mean, or NULL. */
	const struct frame *meanwhile;
	int64_t excess_ns;
};

struct waits {
	struct selection *selection;
	GHashTable *by_rank;
	GPtrArray *accounts;
	int64_t total_ns;
};

static void free_account(void *account)
{
	leader_clear(&((struct account *)account)->call);
	g_free(account);
}

static struct account *account_of(struct waits *waits, int64_t rank)
{
	struct account *account = g_hash_table_lookup(waits->by_rank, &rank);

	if (!account) {
		account = g_new0(struct account, 1);
		account->rank = rank;
		g_hash_table_insert(waits->by_rank, &account->rank, account);
		g_ptr_array_add(waits->accounts, account);
	}
	return account;
}

static void add_debts(struct waits *waits, const struct mpi_run *run)
{
	g_autoptr(GPtrArray) debts = mpi_list_debts(waits->selection, run);

	for (unsigned int i = 0; i < debts->len; i++) {
		const struct mpi_debt *debt = debts->pdata[i];
		struct account *awaited;

		if (debt->ns <= 0 || debt->peer < 0 || debt->peer == debt->waiter ||
		    debt->ns > INT64_MAX - waits->total_ns)
			continue;
		awaited = account_of(waits, debt->peer);
		awaited->awaited_ns += debt->ns;
		leader_add(&awaited->call, debt->call, debt->ns);
		account_of(waits, debt->waiter)->waited_ns += debt->ns;
		waits->total_ns += debt->ns;
	}
}

static bool has_timed_ticks(const struct profile *profile)
{
	return !strcmp(profile->kind, PROFILE_KIND_TICKS) && profile_measures_time(profile);
}

static void weigh_function(struct waits *waits, const struct mpi_function *function,
			   unsigned int others)
{
	const struct profile *profile = waits->selection->profile;
	double period = (double)(profile->period ?: profile->mean_period);
	GHashTableIter each;
	void *key, *value;

	g_hash_table_iter_init(&each, function->weights);
	while (g_hash_table_iter_next(&each, &key, &value)) {
		int64_t rank = (intptr_t)key, own = (intptr_t)value;
		int64_t mean = (function->sum - own) / others, excess = own - mean;
		double variance = ((double)own + (double)mean / others) * period;
		struct account *account = g_hash_table_lookup(waits->by_rank, &rank);

		if (!account || excess <= account->excess_ns ||
		    (double)excess < SIGNIFICANT * sqrt(variance))
			continue;
		account->meanwhile = function->frame;
		account->excess_ns = excess;
	}
}

/* While the others waited in MPI, a rank ran what it has more ticks in than they. */
static void find_meanwhile(struct waits *waits)
{
	struct mpi_code code = mpi_code_tally(waits->selection, 1, true);
	unsigned int count = g_hash_table_size(code.ranks);

	for (unsigned int i = 0; count > 1 && i < code.functions->len; i++) {
		const struct mpi_function *function = code.functions->pdata[i];

		if (!function->is_in_mpi)
			weigh_function(waits, function, count - 1);
	}
	mpi_code_clear(&code);
}

static int most_to_blame_first(const void *left, const void *right)
{
	const struct account *a = *(struct account *const *)left;
	const struct account *b = *(struct account *const *)right;
	int64_t one = a->awaited_ns - a->waited_ns, other = b->awaited_ns - b->waited_ns;

	return (one < other) - (one > other);
}

static const char *duration(struct document *document, int64_t ns)
{
	return display_number(document, COLUMN_NANOSECONDS, ns);
}

static const char *describe_meanwhile(const struct waits *waits, const struct account *first,
				      struct document *document)
{
	const struct profile *profile = waits->selection->profile;

	if (first->meanwhile)
		return document_printf(document, "meanwhile it ran %s, for %s more than they",
				       first->meanwhile->name,
				       duration(document, first->excess_ns));
	if (!has_timed_ticks(profile))
		return "ticks would say what it ran meanwhile";
	if (profile_has_waits(profile))
		return "no function has clearly more of its ticks than of theirs";
	return "no function has clearly more of its ticks than of theirs, and --wall would show if "
	       "it slept or lacked a CPU";
}

static void add_verdict(const struct waits *waits, struct document *document)
{
	const struct account *first = waits->accounts->pdata[0];
	bool stands_out = (double)first->waited_ns <= STANDS_OUT * (double)first->awaited_ns;

	document_add_fact(document, "waited_for_rank", COLUMN_ID,
			  stands_out ? cell_number(first->rank) : (struct cell){});
	document_add_text(
		document, NULL, "Waited",
		stands_out ?
			document_printf(document, "%s for rank %" PRId64 ", most of all in %s; %s",
					duration(document, first->awaited_ns), first->rank,
					(const char *)first->call.key,
					describe_meanwhile(waits, first, document)) :
			document_printf(document,
					"%s for each other, and for no rank much more than it "
					"waited itself",
					duration(document, waits->total_ns)));
	if (stands_out && !strcmp(first->call.key, "MPI_Waitall") &&
	    !ranks_count_events(waits->selection->profile))
		document_hint(document,
			      "the time of an MPI_Waitall is split evenly among its peers; "
			      "record with --trace FILE to charge the one that sent last");
}

static void add_table(const struct waits *waits, struct document *document)
{
	struct table *table = document_add_table(document, "waits", "Waited for");

	table->top = FIRST_ROWS;
	table_add_column(table, "rank", "Rank", COLUMN_ID);
	table_add_column(table, "awaited_ns", "By others", COLUMN_NANOSECONDS);
	table_add_column(table, "waited_ns", "Itself", COLUMN_NANOSECONDS);
	table_add_column(table, "call", "Most in", COLUMN_TEXT);
	table_add_column(table, "excess_ns", "Extra", COLUMN_NANOSECONDS);
	table_add_column(table, "module", NULL, COLUMN_TEXT);
	table_add_column(table, "function", "Meanwhile", COLUMN_TEXT);
	for (unsigned int i = 0; i < waits->accounts->len; i++) {
		const struct account *account = waits->accounts->pdata[i];

		table_add_row(table);
		table_put_number(table, account->rank);
		table_put_number(table, account->awaited_ns);
		table_put_number(table, account->waited_ns);
		table_put_text(table, account->call.key);
		if (account->meanwhile) {
			table_put_number(table, account->excess_ns);
			table_put_frame(table, account->meanwhile);
		}
	}
}

void mpi_add_waits(struct selection *selection, const struct mpi_run *run,
		   struct document *document)
{
	g_autoptr(GHashTable) by_rank = g_hash_table_new(g_int64_hash, g_int64_equal);
	g_autoptr(GPtrArray) accounts = g_ptr_array_new_with_free_func(free_account);
	struct waits waits = { selection, by_rank, accounts, 0 };

	/* One rank alone cannot tell a peer that is slow from one that waits itself. */
	if (run->nr_members < 2)
		return;
	add_debts(&waits, run);
	if (!accounts->len)
		return;
	if (has_timed_ticks(selection->profile))
		find_meanwhile(&waits);
	g_ptr_array_sort(accounts, most_to_blame_first);
	add_verdict(&waits, document);
	if (!selection->options->brief)
		add_table(&waits, document);
}
