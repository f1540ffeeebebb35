// SPDX-License-Identifier: MIT
/* The view instructions. */
#include "data/mix.h"

#include "views/tally.h"
#include "views/views.h"

#define LONGEST_CLASS "vector65535 division"

static void add_operation(struct ranking *ranking, const struct operation *operation,
			  struct amount amount)
{
	static const char *const names[] = {
		[CLASS_COMPUTE] = "scalar",    [CLASS_NOP] = "nop",
		[CLASS_BRANCH] = "branch",     [CLASS_LOAD] = "load",
		[CLASS_STORE] = "store",       [CLASS_DIVISION] = "division",
		[CLASS_ATOMIC] = "atomic",     [CLASS_SYSTEM] = "system",
		[CLASS_UNKNOWN] = "[unknown]",
	};
	struct ranked_pair pair = { names[operation->class], operation->mnemonic, amount,
				    operation->vector_bits };
	bool computes = operation->class == CLASS_COMPUTE;
	char name[sizeof(LONGEST_CLASS)];

	if (operation->vector_bits) {
		g_snprintf(name, sizeof(name), "vector%u%s%s", operation->vector_bits,
			   computes ? "" : " ", computes ? "" : pair.group);
		pair.group = name;
	}
	ranking_add(ranking, &pair);
}

struct mixer {
	struct ranking *ranking;
	unsigned int turn; /* so that odd ticks do not always go to the first cause */
};

/* Several causes share the ticks evenly, in whole ticks, so that the rows still add up. */
static void add_blame(const struct blame *blame, void *data)
{
	struct mixer *mixer = data;
	struct amount left = blame->amount;
	unsigned int count;

	if (blame->excuse) {
		ranking_add(mixer->ranking,
			    &(struct ranked_pair){ blame->excuse, blame->excuse, .amount = left });
		return;
	}
	count = blame->causes->len;
	mixer->turn += count > 1;
	for (unsigned int i = 0; i < count; i++) {
		struct amount part = left;

		if (i + 1 < count) {
			part.value = left.value / (count - i);
			part.weight = part.value ? left.weight / left.value * part.value : 0;
		}
		if (part.value || part.weight)
			add_operation(mixer->ranking,
				      blame->causes->pdata[(i + mixer->turn) % count], part);
		left.value -= part.value;
		left.weight -= part.weight;
	}
}

struct ranking *mix_rank(struct inquiry *inquiry, GError **error)
{
	g_autoptr(Ranking) ranking = ranking_new();
	struct mixer mixer = { .ranking = ranking };

	return inquiry_run(inquiry, add_blame, &mixer, error) ? g_steal_pointer(&ranking) : NULL;
}

static void add_table(const struct inquiry *inquiry, struct ranking *ranking, bool of_mnemonics)
{
	const struct selection *selection = inquiry->selection;
	struct table *table = document_add_table(inquiry->document,
						 of_mnemonics ? "instructions" : "classes",
						 of_mnemonics ? "Instructions" : "Classes");
	bool is_part = inquiry->whole.weight != selection->base.weight;
	const GPtrArray *pairs = ranking_sorted(ranking);

	table->in_csv = of_mnemonics;
	table_add_amount(table, selection, "self", "Self", AMOUNT_MAIN);
	table_add_column(table, "mix_percent", is_part ? "Mix" : NULL, COLUMN_PERCENT);
	table_add_bar(table, selection);
	table_add_column(table, "width", NULL, COLUMN_ID);
	table_add_column(table, "class", "Class", COLUMN_TEXT);
	if (of_mnemonics)
		table_add_column(table, "mnemonic", "Mnemonic", COLUMN_TEXT);
	for (unsigned int i = 0; i < pairs->len; i++) {
		const struct ranked_pair *pair = pairs->pdata[i];

		table_add_row(table);
		table_put_amount(table, selection, pair->amount);
		table_put_real(table, 100 * (double)pair->amount.weight /
					      (double)(inquiry->whole.weight ?: 1));
		table_put_bar(table, pair->amount);
		table_put(table, pair->flags ? cell_number(pair->flags) : (struct cell){});
		table_put_text(table, pair->group);
		if (of_mnemonics)
			table_put_text(table, pair->name);
	}
	table_scale_bars(table);
}

bool instructions_build(struct selection *selection, struct document *document, GError **error)
{
	g_auto(Inquiry) inquiry = {};
	g_autoptr(Ranking) mnemonics = NULL, classes = NULL;

	if (!inquiry_init(&inquiry, selection, document, error))
		return false;
	mnemonics = mix_rank(&inquiry, error);
	if (!mnemonics)
		return false;
	classes = ranking_of_groups(mnemonics);
	inquiry_describe(&inquiry);
	if (inquiry_minds(&inquiry, inquiry.shared))
		document_add_text(document, NULL, "Shared",
				  document_printf(document,
						  "%s is divided evenly among its possible causes",
						  inquiry_percent(&inquiry, inquiry.shared)));
	add_table(&inquiry, classes, false);
	add_table(&inquiry, mnemonics, true);
	return true;
}
