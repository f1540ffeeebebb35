// SPDX-License-Identifier: MIT
#include "listing/listing.h"

#include <string.h>

#include "formats/brief_name.h"
#include "formats/display.h"
#include "profile/call_costs.h"
#include "views/code.h"

#define DEFAULT_FUNCTIONS 5
#define DEFAULT_HOT_PERCENT 5
#define MAX_REFUSALS 5

static int compare_subjects(const void *left, const void *right, void *data)
{
	const struct frame *a = *(struct frame *const *)left, *b = *(struct frame *const *)right;
	const struct tally *tallies = data, *x = &tallies[a->index], *y = &tallies[b->index];

	if (x->self.weight != y->self.weight)
		return x->self.weight > y->self.weight ? -1 : 1;
	if (x->total.weight != y->total.weight)
		return x->total.weight > y->total.weight ? -1 : 1;
	return strcmp(a->name, b->name);
}

static bool find_subjects(struct listing *listing, GError **error)
{
	const struct selection *selection = listing->selection;
	const char *pattern = selection->options->argument;
	g_autoptr(GPtrArray) frames = pattern ? selection_find_frames(selection, pattern) :
						g_ptr_array_ref(selection->frames);

	for (unsigned int i = 0; i < frames->len; i++) {
		struct frame *frame = frames->pdata[i];
		const struct tally *tally = &listing->tallies[frame->index];

		if (!frame->function || frame->module->detail != MODULE_SHOW || !tally->last)
			continue;
		if (pattern ||
		    (frame->listed && (tally->self.value || selection->options->functions)))
			g_ptr_array_add(listing->subjects, frame);
	}
	g_ptr_array_sort_with_data(listing->subjects, compare_subjects, (void *)listing->tallies);
	if (pattern && !listing->subjects->len)
		return error_fail(error,
				  "no function with %s matches '%s'; 'profctl report functions' "
				  "lists them",
				  selection->measure.noun, pattern);
	return true;
}

struct listing *listing_new(struct selection *selection, struct document *document, GError **error)
{
	const struct report_options *options = selection->options;
	g_autoptr(Listing) listing = g_new(struct listing, 1);

	*listing = (struct listing){
		.selection = selection,
		.options = &options->listing,
		.document = document,
		.builds = builds_new(options->listing.debug_paths, error),
		.files = source_files_new(options->listing.source_maps),
		.tallies = code_tally_frames(selection),
		.calls = call_costs_select(selection->profile, selection->samples,
					   selection->measure.weight_index, 2),
		.subjects = g_ptr_array_new(),
		.room = options->top ?: DEFAULT_FUNCTIONS,
		.refusals = g_ptr_array_new(),
		.warnings = g_hash_table_new(NULL, NULL),
	};
	return listing->builds && find_subjects(listing, error) ? g_steal_pointer(&listing) : NULL;
}

void listing_free(struct listing *listing)
{
	if (!listing)
		return;
	builds_free(listing->builds);
	source_files_free(listing->files);
	g_ptr_array_unref(listing->calls);
	g_ptr_array_unref(listing->subjects);
	g_ptr_array_unref(listing->refusals);
	g_hash_table_unref(listing->warnings);
	g_free(listing);
}

static const struct frame *outermost_frame(const struct selection *selection,
					   const struct location *location)
{
	struct frames own = selection_location(selection, location);

	return own.frames[own.depth - 1];
}

void listing_add_up(const struct listing *listing, listing_visit_fn visit, void *data)
{
	const struct selection *selection = listing->selection;

	for (unsigned int i = 0; i < selection->samples->len; i++) {
		const struct sample *sample = selection->samples->pdata[i];
		uint32_t depth = listing->calls->len ? 1 : sample->stack->depth;

		for (uint32_t level = 0; level < depth; level++)
			visit(sample, level, data);
	}
	for (unsigned int i = 0; i < listing->calls->len; i++) {
		const struct sample *call = listing->calls->pdata[i];
		struct location *const *ends = call->stack->locations;

		/* What a function's call of itself costs is in its own places already. */
		if (outermost_frame(selection, ends[0]) != outermost_frame(selection, ends[1]))
			visit(call, 1, data);
	}
}

void listing_check_build(struct listing *listing, const struct mapping *mapping)
{
	if (mapping->unidentified && *mapping->path)
		listing_warn(
			listing,
			"unverified: the file does not say which build of %s ran, so this is right only if that and its source have not changed since",
			mapping->name);
}

bool listing_has_room(struct listing *listing)
{
	listing->omitted += !listing->room;
	return listing->room;
}

void listing_count(struct listing *listing, const struct frame *frame, const GError *error)
{
	if (!error) {
		listing->listed++;
		listing->room--;
	} else if (listing->refusals->len < MAX_REFUSALS) {
		g_ptr_array_add(listing->refusals,
				(char *)document_printf(listing->document, "cannot list %s: %s",
							frame->name, error->message));
	}
}

bool listing_finish(struct listing *listing, GError **error)
{
	const GPtrArray *refusals = listing->refusals;
	const struct selection *selection = listing->selection;

	if (!listing->listed && refusals->len)
		return error_fail(error, "%s", (char *)refusals->pdata[0]);
	if (!listing->listed)
		return error_fail(error, "there is nothing to list, as %s",
				  selection->unmatched->len ?
					  (char *)selection->unmatched->pdata[0] :
					  "no samples are in a known function");
	for (unsigned int i = 0; i < refusals->len; i++)
		listing_warn(listing, "%s", (char *)refusals->pdata[i]);
	if (listing->omitted)
		document_hint(listing->document, "these are the hottest %u; --top N lists more",
			      listing->listed);
	return true;
}

void listing_warn(struct listing *listing, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	if (g_hash_table_add(listing->warnings,
			     (char *)document_printf(listing->document, "%s", text)))
		document_warn(listing->document, "%s", text);
}

void listing_check_source(struct listing *listing, const struct source_file *file, uint32_t last,
			  const struct mapping *mapping, uint64_t built_ns)
{
	const struct profile *profile = listing->selection->profile;
	/* After a merge, the start is that of the first recording only. */
	uint64_t recorded_ns = profile->recordings == 1 ? profile->start_ns : 0;

	listing_check_build(listing, mapping);
	if (file->error)
		listing_warn(listing, "%s", file->error->message);
	else if (built_ns && file->modified_ns > built_ns)
		listing_warn(listing, "%s is newer than the binary %s, so its lines may have moved",
			     file->path, mapping->name);
	else if (recorded_ns && file->modified_ns > recorded_ns + profile->duration_ns)
		listing_warn(listing, "%s is newer than the recording, so its lines may have moved",
			     file->path);
	else if (last > file->lines->len)
		listing_warn(listing, "%s has only %u lines, so %s was not built from it",
			     file->path, file->lines->len, mapping->name);
}

static void describe_amount(GString *title, const struct listing *listing, struct amount amount)
{
	const struct selection *selection = listing->selection;

	g_string_append_printf(title, "%s (",
			       display_number(listing->document, selection->measure.type,
					      amount.value));
	display_percent(title, selection_share(selection, amount).real);
	g_string_append_c(title, ')');
}

struct table *listing_add_table(struct listing *listing, const struct frame *frame,
				const struct tally *whole, const char *place)
{
	const struct selection *selection = listing->selection;
	bool calls = whole->total.weight != whole->self.weight;
	g_autofree char *brief = listing->for_page ? brief_name_of(frame->name, frame).text : NULL;
	g_autoptr(GString) title = g_string_new(NULL);
	struct table *table;

	g_string_printf(title, "%s in %s, %s: self ", brief ?: frame->name, frame->module->name,
			place);
	describe_amount(title, listing, whole->self);
	if (calls) {
		g_string_append(title, ", total ");
		describe_amount(title, listing, whole->total);
	}
	table = document_add_table(listing->document, listing->document->name, title->str);
	table->in_csv = true;
	table->fixed = true;
	table_add_amount(table, selection, "self", "Self", AMOUNT_UNSEEN);
	table_add_amount(table, selection, "total", "Total", AMOUNT_UNSEEN);
	table_add_column(table, "function_percent", NULL, COLUMN_PERCENT);
	table_add_column(table, "hot", NULL, COLUMN_COUNT);
	/* People see no zeros, so that the ticks stand out. */
	table_add_column(table, NULL, "", COLUMN_TEXT);
	table_add_column(table, NULL, "Self", selection->measure.type);
	table_add_column(table, NULL, "Total", selection->measure.type)->dispensable =
		DROP_SECOND_VALUE;
	table_add_column(table, NULL, "Share", COLUMN_PERCENT);
	table_add_bar(table, selection);
	return table;
}

static struct cell cell_if(bool present, struct cell cell)
{
	return present ? cell : (struct cell){};
}

struct row *listing_add_row(struct listing *listing, struct table *table, const struct tally *tally,
			    const struct tally *whole)
{
	const struct listing_options *options = listing->options;
	struct row *row = table_add_row(table);
	bool calls = whole->total.weight != whole->self.weight;
	double percent;

	if (!tally) {
		while (table_column(table, table->next_cell)->type != COLUMN_BAR)
			table_put_nothing(table);
		table_put_nothing(table);
		return row;
	}
	percent = 100 * (double)tally->total.weight / (double)(whole->total.weight ?: 1);
	row->strong = tally->total.weight &&
		      percent >= (options->has_hot ? options->hot_percent : DEFAULT_HOT_PERCENT);
	table_put_amount(table, listing->selection, tally->self);
	table_put_amount(table, listing->selection, tally->total);
	table_put_real(table, percent);
	table_put_number(table, row->strong);
	table_put_text(table, row->strong ? ">" : NULL);
	table_put(table, cell_if(tally->self.value, cell_number(tally->self.value)));
	table_put(table, cell_if(calls && tally->total.value, cell_number(tally->total.value)));
	table_put(table, cell_if(tally->total.value, cell_real(percent)));
	table_put(table, cell_if(tally->total.value, cell_real(percent / 100)));
	return row;
}

void listing_add_frame(struct table *table)
{
	table_add_column(table, "module", NULL, COLUMN_TEXT);
	table_add_column(table, "function", NULL, COLUMN_TEXT);
}
