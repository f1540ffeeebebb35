// SPDX-License-Identifier: MIT
#include "data/blame.h"

#include <inttypes.h>
#include <string.h>

#include "base/progress.h"
#include "formats/display.h"
#include "profile/waits.h"

#define MAX_FUNCTION_SIZE (1 << 20)
/* A wider one holds so many instructions that nothing can be said of its ticks. */
#define MAX_BUCKET 16
#define WARN_OF_ONE_IN 100

#define UNREADABLE "[unreadable]"
#define UNKNOWN_CODE "[unknown code]"

struct leaf {
	const struct location *location;
	struct amount amount;
};

/* One mapping while its leaves are visited. */
struct code_reader {
	struct inquiry *inquiry;
	const struct mapping *mapping;
	struct binary *binary;
	const struct isa *isa;
	csh capstone;
	struct routine *routine;
	GPtrArray *functions; /* scratch */
};

bool inquiry_init(struct inquiry *inquiry, const struct selection *selection,
		  struct document *document, GError **error)
{
	const struct profile *profile = selection->profile;
	const struct measure *measure = &selection->measure;
	bool is_ticks = !strcmp(profile->kind, PROFILE_KIND_TICKS) && measure->weight_index == 1;

	*inquiry = (struct inquiry){ selection, document, .skid = profile_skid(profile) };
	if (!is_ticks && strcmp(profile->kind, PROFILE_KIND_EXACT) != 0)
		return error_fail(error,
				  "instructions are known only for ticks and for the counts of "
				  "callgrind --dump-instr=yes, and not for %s",
				  measure->noun);
	inquiry->builds = builds_new(selection->options->listing.debug_paths, error);
	return inquiry->builds;
}

void inquiry_clear(struct inquiry *inquiry)
{
	g_clear_pointer(&inquiry->builds, builds_free);
}

static bool is_listed(const struct selection *selection, const struct location *location)
{
	struct frames own = selection_location(selection, location);

	for (unsigned int i = 0; i < own.depth; i++) {
		if (own.frames[i]->listed)
			return true;
	}
	return false;
}

static int compare_leaves(const void *left, const void *right)
{
	const struct location *a = ((const struct leaf *)left)->location;
	const struct location *b = ((const struct leaf *)right)->location;

	if (a->mapping != b->mapping)
		return a->mapping->index < b->mapping->index ? -1 : 1;
	return (a->offset > b->offset) - (a->offset < b->offset);
}

/* By mapping and offset. Time off the CPU goes to @waiting instead. */
static GArray *gather_leaves(struct inquiry *inquiry, struct amount *waiting)
{
	const struct selection *selection = inquiry->selection;
	g_autofree unsigned int *places = g_new0(unsigned int, selection->profile->locations->len);
	GArray *leaves = g_array_new(false, false, sizeof(struct leaf));

	for (unsigned int i = 0; i < selection->samples->len; i++) {
		const struct sample *sample = selection->samples->pdata[i];
		struct amount amount = selection_amount(selection, sample);
		struct leaf leaf = { .location = sample->stack->locations[0] };
		unsigned int *place = &places[leaf.location->index];

		if (!is_listed(selection, leaf.location))
			continue;
		amount_add(&inquiry->whole, amount);
		if (state_of(sample->labels) > PROFCTL_THREAD_RUNNING) {
			amount_add(waiting, amount);
			continue;
		}
		if (!*place)
			*place = g_array_append_val(leaves, leaf)->len;
		amount_add(&g_array_index(leaves, struct leaf, *place - 1).amount, amount);
	}
	g_array_sort(leaves, compare_leaves);
	return leaves;
}

/* NULL for a mapping whose code should be in a file. */
static const char *excuse_mapping(const struct mapping *mapping)
{
	switch (mapping->kind) {
	case MAPPING_FILE:
	case MAPPING_VDSO:
	case MAPPING_UNKNOWN:
		return NULL;
	case MAPPING_KERNEL:
	case MAPPING_KMOD:
	case MAPPING_KERNEL_JIT:
		return "[kernel]";
	case MAPPING_MISS:
	case MAPPING_DROPPED:
		return mapping->name;
	default:
		return "[generated code]";
	}
}

static bool open_reader(struct code_reader *reader, GError **error)
{
	const struct mapping *mapping = reader->mapping;

	if (mapping->bucket > MAX_BUCKET)
		return error_fail(error, "its buckets are %u bytes wide; record with --bucket 1",
				  mapping->bucket);
	reader->binary = builds_find(reader->inquiry->builds, mapping, error);
	if (!reader->binary)
		return false;
	reader->isa = isa_of(binary_file(reader->binary)->elf, NULL);
	if (!reader->isa || !reader->isa->describe)
		return error_fail(error, "this view reads only the code of x86-64 and arm64");
	return isa_open_capstone(reader->isa, &reader->capstone, error);
}

static void close_reader(struct code_reader *reader)
{
	routine_free(reader->routine);
	g_ptr_array_unref(reader->functions);
	if (reader->capstone)
		cs_close(&reader->capstone);
}

typedef struct code_reader CodeReader;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CodeReader, close_reader)

/* Makes the one function that has bytes in @span the reader's routine. */
static bool enter_function(struct code_reader *reader, const struct code_span *span)
{
	const struct range *function;
	const uint8_t *code;
	struct routine *routine;
	uint64_t size;

	binary_functions(reader->binary, span->address, span->address + span->size,
			 reader->functions);
	if (reader->functions->len != 1)
		return false;
	function = reader->functions->pdata[0];
	if (reader->routine && reader->routine->low == function->low &&
	    reader->routine->high == function->high)
		return true;
	size = function->high - function->low;
	code = size <= MAX_FUNCTION_SIZE ? binary_bytes(reader->binary, function->low, size) : NULL;
	if (!code)
		return false;
	routine = routine_decode(reader->isa, reader->capstone, code, size, function->low);
	routine_free(reader->routine);
	reader->routine = routine;
	return true;
}

/* Fills in the causes, or returns why there are none. */
static const char *trace_leaf(struct code_reader *reader, const struct leaf *leaf,
			      struct blame *blame)
{
	const struct location *location = leaf->location;
	struct code_span span = { .address = location->offset,
				  .size = MAX(reader->mapping->bucket, 1) };
	struct inquiry *inquiry = reader->inquiry;

	/* With --own, the innermost frame that is left may be a caller. */
	if (location->kind == LOCATION_RETURN || location->kind == LOCATION_INTERRUPTED)
		return "[called code]";
	if (location->kind != LOCATION_BUCKET ||
	    (!reader->mapping->unidentified &&
	     !binary_span_at_offset(reader->binary, location->offset, span.size, &span)) ||
	    !enter_function(reader, &span))
		return UNKNOWN_CODE;
	blame->routine = reader->routine;
	if (causes_find(reader->routine, span.address, span.address + span.size, inquiry->skid,
			blame->causes))
		amount_add(&inquiry->inferred, leaf->amount);
	if (blame->causes->len > 1)
		amount_add(&inquiry->shared, leaf->amount);
	inquiry->has_wide_buckets |= span.size > 1;
	return blame->causes->len ? NULL : UNKNOWN_CODE;
}

/* This cannot prove that the binary is the one that ran, but it shows most others up. */
static bool check_counted(struct code_reader *reader, const struct leaf *leaves, size_t count,
			  GError **error)
{
	for (size_t i = 0; i < count; i++) {
		struct code_span span = { .address = leaves[i].location->offset, .size = 1 };

		if (leaves[i].location->kind == LOCATION_BUCKET && enter_function(reader, &span) &&
		    routine_find(reader->routine, span.address) ==
			    routine_find(reader->routine, span.address + 1))
			return error_fail(
				error,
				"%s is another build than the one that ran: no instruction "
				"starts at 0x%" PRIx64 "; run it under callgrind again",
				reader->mapping->path, span.address);
	}
	return true;
}

/* Returns whether its code was read. An error is only for the user's information. */
static bool visit_mapping(struct inquiry *inquiry, const struct leaf *leaves, size_t count,
			  blame_fn visit, void *data, GError **error)
{
	const struct mapping *mapping = leaves->location->mapping;
	g_auto(CodeReader) reader = { inquiry, mapping, .functions = g_ptr_array_new() };
	g_autoptr(GPtrArray) causes = g_ptr_array_new();
	const char *excuse = excuse_mapping(mapping);

	if (!excuse && !(open_reader(&reader, error) &&
			 (!mapping->unidentified || check_counted(&reader, leaves, count, error))))
		excuse = UNREADABLE;
	for (size_t i = 0; i < count; i++) {
		struct blame blame = { leaves[i].amount, mapping, excuse, reader.binary,
				       .causes = causes };

		progress_update("Reading %s: %zu%%", mapping->name, 100 * i / count);
		blame.excuse = excuse ?: trace_leaf(&reader, &leaves[i], &blame);
		visit(&blame, data);
	}
	return !excuse;
}

bool inquiry_run(struct inquiry *inquiry, blame_fn visit, void *data, GError **error)
{
	struct blame waiting = { .excuse = "[waiting]" };
	g_autoptr(GArray) leaves = gather_leaves(inquiry, &waiting.amount);
	int64_t most_refused = -1;
	bool has_read = false;

	if (waiting.amount.weight)
		visit(&waiting, data);
	for (unsigned int first = 0, count; first < leaves->len; first += count) {
		const struct leaf *run = &g_array_index(leaves, struct leaf, first);
		const struct mapping *mapping = run->location->mapping;
		g_autoptr(GError) cause = NULL;
		struct amount amount = {};
		const char *text;

		for (count = 0;
		     first + count < leaves->len && run[count].location->mapping == mapping;
		     count++)
			amount_add(&amount, run[count].amount);
		has_read |= visit_mapping(inquiry, run, count, visit, data, &cause);
		if (!cause)
			continue;
		amount_add(&inquiry->unreadable, amount);
		text = document_printf(inquiry->document, "cannot read the code of %s: %s",
				       mapping->name, cause->message);
		if (inquiry_minds(inquiry, amount))
			document_warn(inquiry->document, "%s", text);
		if (amount.weight > most_refused) {
			most_refused = amount.weight;
			inquiry->refusal = text;
		}
	}
	progress_clear();
	return has_read || !inquiry->refusal || error_fail(error, "%s", inquiry->refusal);
}

const char *inquiry_percent(const struct inquiry *inquiry, struct amount amount)
{
	g_autoptr(GString) text = g_string_new(NULL);

	display_percent(text, 100 * (double)amount.weight / (double)(inquiry->whole.weight ?: 1));
	return document_printf(inquiry->document, "%s", text->str);
}

bool inquiry_minds(const struct inquiry *inquiry, struct amount amount)
{
	return amount.weight > inquiry->whole.weight / WARN_OF_ONE_IN;
}

void inquiry_describe(const struct inquiry *inquiry)
{
	static const char *const charged_to[] = {
		[SKID_INSTRUCTION] = "the instruction before each tick",
		[SKID_NONE] = "the instruction at each tick",
		[SKID_BLOCK] = "the block before each tick; the CPU was emulated",
	};
	const struct selection *selection = inquiry->selection;
	bool is_exact = !strcmp(selection->profile->kind, PROFILE_KIND_EXACT);
	struct document *document = inquiry->document;

	document_add_text(document, "basis", NULL, is_exact ? "exact" : "sampled");
	if (is_exact) {
		document_add_text(document, NULL, "Basis",
				  document_printf(document, "exact counts of %s",
						  selection->measure.noun));
		document_warn(document, "unverified: the file does not say which builds ran, so "
					"this is right only if they have not changed since");
		return;
	}
	document_add_text(document, NULL, "Basis",
			  document_printf(document, "share of %s, charged to %s",
					  profile_measures_time(selection->profile) ?
						  "time" :
						  selection->profile->event,
					  charged_to[inquiry->skid]));
	if (inquiry_minds(inquiry, inquiry->inferred))
		document_add_text(
			document, NULL, "Inferred",
			document_printf(document, "%s went to the slowest of a few candidates%s",
					inquiry_percent(inquiry, inquiry->inferred),
					inquiry->has_wide_buckets ? "; see record --bucket 1" :
								    ""));
}
