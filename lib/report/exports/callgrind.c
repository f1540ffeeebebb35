// SPDX-License-Identifier: MIT
/* The callgrind format, as KCachegrind and callgrind_annotate read it. */
#include <inttypes.h>
#include <string.h>

#include "formats/display.h"
#include "formats/formats.h"
#include "profile/hash.h"
#include "views/head.h"

#define UNKNOWN_NAME "???"

/* What a place in a function costs by itself or, with a @callee, through a call. */
struct cost {
	const struct frame *frame;
	const struct frame *callee;
	const char *file; /* NULL for the function's own */
	uint32_t line;
	uint64_t address;
	struct amount amount; /* all else is the key */
};

enum name_kind {
	OBJECTS,
	FILES,
	FUNCTIONS,
	NR_NAME_KINDS
};

struct writer {
	struct selection *selection;
	FILE *stream;
	GPtrArray *costs;
	GHashTable *known; /* the same costs */
	GArray *places; /* struct cost: those of one sample, innermost first */
	const struct sample **entered; /* by frame: the last sample that had it */
	GHashTable *numbers[NR_NAME_KINDS]; /* name -> the number that stands for it */
};

static guint cost_hash(const void *key)
{
	const struct cost *cost = key;

	return hash_number(hash_pointer(hash_pointer(cost->line, cost->frame), cost->callee),
			   cost->address);
}

static gboolean cost_equal(const void *left, const void *right)
{
	const struct cost *a = left, *b = right;

	return a->frame == b->frame && a->callee == b->callee && a->file == b->file &&
	       a->line == b->line && a->address == b->address;
}

static const char *file_of(const struct frame *frame)
{
	return frame->function && *frame->function->file ? frame->function->file : UNKNOWN_NAME;
}

static void set_position(struct cost *place, const struct location *location, unsigned int index)
{
	const struct line *line = index < location->nr_lines ? &location->lines[index] : NULL;

	if (location->address)
		place->address = location->address - (location->kind == LOCATION_RETURN);
	if (!line || !line->number)
		return;
	place->line = line->number;
	if (*line->file && line->file != file_of(place->frame))
		place->file = line->file;
}

/* The frames of selection_stack(), each with its position unless its module is folded. */
static void find_places(struct writer *writer, const struct sample *sample)
{
	struct frames stack = selection_stack(writer->selection, sample);
	const struct module *previous = NULL;
	struct cost *place;

	g_array_set_size(writer->places, stack.depth);
	place = (struct cost *)writer->places->data;
	for (unsigned int i = 0; i < stack.depth; i++)
		place[i] = (struct cost){ .frame = stack.frames[i] };
	for (uint32_t level = 0; level < sample->stack->depth; level++) {
		const struct location *location = sample->stack->locations[level];
		struct frames own = selection_location(writer->selection, location);
		const struct module *module = own.frames[0]->module;

		for (unsigned int i = 0; module->detail == MODULE_SHOW && i < own.depth; i++)
			set_position(place++, location, i);
		if (module->detail != MODULE_SHOW && module != previous)
			place++;
		previous = module;
	}
}

static void add_cost(struct writer *writer, const struct cost *key, struct amount amount)
{
	struct cost *cost = g_hash_table_lookup(writer->known, key);

	if (!cost) {
		cost = g_memdup2(key, sizeof(*key));
		g_hash_table_add(writer->known, cost);
		g_ptr_array_add(writer->costs, cost);
	}
	amount_add(&cost->amount, amount);
}

/*
 * Readers take a function's inclusive cost to be the sum of the calls to it. So only the outermost
 * of a recursion's calls has the cost, and that sum is the total of the other reports.
 */
static void add_sample(struct writer *writer, const struct sample *sample)
{
	struct amount amount = selection_amount(writer->selection, sample);
	struct cost *places;

	find_places(writer, sample);
	places = (struct cost *)writer->places->data;
	for (unsigned int level = writer->places->len - 1; level; level--) {
		struct cost *call = &places[level];

		writer->entered[call->frame->index] = sample;
		call->callee = places[level - 1].frame;
		add_cost(writer, call,
			 writer->entered[call->callee->index] == sample ? (struct amount){} :
									  amount);
	}
	add_cost(writer, &places[0], amount);
}

static int compare_costs(const void *left, const void *right)
{
	const struct cost *a = *(struct cost *const *)left, *b = *(struct cost *const *)right;

	if (a->frame != b->frame)
		return a->frame->index < b->frame->index ? -1 : 1;
	return g_strcmp0(a->file, b->file) ?: (a->address > b->address) - (a->address < b->address);
}

static void write_text(const struct writer *writer, const char *before, const char *text)
{
	g_autoptr(GString) line = g_string_new(before);

	display_text(line, text);
	fprintf(writer->stream, "%s\n", line->str);
}

static void write_name(struct writer *writer, const char *key, enum name_kind kind,
		       const char *name)
{
	GHashTable *numbers = writer->numbers[kind];
	unsigned int number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, name));

	if (number) {
		fprintf(writer->stream, "%s=(%u)\n", key, number);
		return;
	}
	number = g_hash_table_size(numbers) + 1;
	g_hash_table_insert(numbers, (char *)name, GUINT_TO_POINTER(number));
	fprintf(writer->stream, "%s=(%u)", key, number);
	write_text(writer, " ", name);
}

static const char *object_of(const struct frame *frame)
{
	if (!frame->module)
		return UNKNOWN_NAME;
	return *frame->module->mapping->path == '/' ? frame->module->mapping->path :
						      frame->module->name;
}

static void write_amount(const struct writer *writer, struct amount amount)
{
	fprintf(writer->stream, " %" PRId64, amount.value);
	if (writer->selection->measure.ticks)
		fprintf(writer->stream, " %" PRId64, amount.weight);
	fputc('\n', writer->stream);
}

static void write_cost(struct writer *writer, const struct cost *cost, const struct cost *before)
{
	const struct frame *callee = cost->callee;
	bool opens = !before || before->frame != cost->frame;

	if (opens) {
		fputc('\n', writer->stream);
		write_name(writer, "ob", OBJECTS, object_of(cost->frame));
		write_name(writer, "fl", FILES, file_of(cost->frame));
		write_name(writer, "fn", FUNCTIONS, cost->frame->name);
	}
	if (cost->file && (opens || cost->file != before->file))
		write_name(writer, "fi", FILES, cost->file);
	if (callee) {
		write_name(writer, "cob", OBJECTS, object_of(callee));
		/* callgrind_annotate cuts the current folder off every file's name but this one. */
		if (strcmp(file_of(callee), cost->file ?: file_of(cost->frame)) != 0)
			write_name(writer, "cfi", FILES, file_of(callee));
		write_name(writer, "cfn", FUNCTIONS, callee->name);
		/* How often is not known, but with 0 the cost would pass for the caller's own. */
		fprintf(writer->stream, "calls=1 0 %u\n",
			callee->function ? callee->function->start_line : 0);
	}
	fprintf(writer->stream, "0x%" PRIx64 " %u", cost->address, cost->line);
	write_amount(writer, cost->amount);
}

/* An event's name is a word. */
static void write_event(const struct writer *writer, const char *name)
{
	g_autofree char *word = g_strdup(*name ? name : "value");

	fprintf(writer->stream, " %s",
		g_strcanon(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_'));
}

static void write_head(const struct writer *writer)
{
	const struct selection *selection = writer->selection;
	const struct profile *profile = selection->profile;
	g_autoptr(Document) head = document_new("");

	fputs("# callgrind format\nversion: 1\ncreator: profctl\n", writer->stream);
	if (*profile->command)
		write_text(writer, "cmd: ", profile->command);
	head_add_ledger(selection, head, HEAD_NORMAL);
	if (head->facts->len)
		write_text(writer,
			   "desc: Ledger: ", g_array_index(head->facts, struct fact, 0).cell.text);
	if (selection->measure.ticks)
		write_text(writer, "desc: Event: ", profile->event);
	fputs("desc: Calls: not counted; each is given as 1\npositions: instr line\nevents:",
	      writer->stream);
	write_event(writer, selection->measure.noun);
	if (selection->measure.ticks)
		write_event(writer, profile_measures_time(profile) ? "ns" : profile->event);
	fputs("\nsummary:", writer->stream);
	write_amount(writer, selection->selected);
}

bool callgrind_write(struct selection *selection, const struct output *output, GError **error)
{
	g_autoptr(GPtrArray) costs = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GHashTable) known = g_hash_table_new(cost_hash, cost_equal);
	g_autoptr(GArray) places = g_array_new(false, false, sizeof(struct cost));
	g_autofree const struct sample **entered = g_new0(const struct sample *,
							  selection->frames->len);
	struct writer writer = {
		selection, output->stream, costs, known, places, .entered = entered
	};

	for (unsigned int i = 0; i < selection->samples->len; i++)
		add_sample(&writer, selection->samples->pdata[i]);
	g_ptr_array_sort(costs, compare_costs);

	for (enum name_kind kind = OBJECTS; kind < NR_NAME_KINDS; kind++)
		writer.numbers[kind] = g_hash_table_new(g_str_hash, g_str_equal);
	write_head(&writer);
	for (unsigned int i = 0; i < costs->len; i++)
		write_cost(&writer, costs->pdata[i], i ? costs->pdata[i - 1] : NULL);
	fputs("\ntotals:", output->stream);
	write_amount(&writer, selection->selected);
	for (enum name_kind kind = OBJECTS; kind < NR_NAME_KINDS; kind++)
		g_hash_table_unref(writer.numbers[kind]);
	return true;
}
