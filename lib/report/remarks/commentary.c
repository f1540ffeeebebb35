// SPDX-License-Identifier: MIT
#include "remarks/commentary.h"

#include <sys/stat.h>

#include "remarks/choice.h"

/* Opening DWARF takes about a millisecond for each MiB. */
#define MAX_ASIDE_MIB 8

struct known_function {
	struct body *body;
	bool is_judged;
	struct verdicts *verdicts;
	const char *lack;
};

struct commentary {
	struct listing *listing;
	bool is_aside;
	struct record_search *search;
	struct chooser *chooser;
	GPtrArray *units;
	GHashTable *functions; /* by the binary's struct range */
	/* For an aside: the mappings that are worth opening, and the functions that were asked about. */
	GHashTable *opened;
	GHashTable *looked_near;
};

static void function_free(void *data)
{
	struct known_function *function = data;

	verdicts_free(function->verdicts);
	body_free(function->body);
	g_free(function);
}

struct commentary *commentary_new(struct listing *listing, bool is_aside)
{
	struct commentary *commentary = g_new(struct commentary, 1);

	*commentary = (struct commentary){
		.listing = listing,
		.is_aside = is_aside,
		.search = record_search_new(listing->options->record_paths, listing->files),
		.chooser = chooser_new(listing->files),
		.units = units_new(),
		.functions = g_hash_table_new_full(NULL, NULL, NULL, function_free),
		.opened = g_hash_table_new(NULL, NULL),
		.looked_near = g_hash_table_new(NULL, NULL),
	};
	return commentary;
}

void commentary_free(struct commentary *commentary)
{
	if (!commentary)
		return;
	g_hash_table_unref(commentary->functions);
	g_hash_table_unref(commentary->opened);
	g_hash_table_unref(commentary->looked_near);
	g_ptr_array_unref(commentary->units);
	chooser_free(commentary->chooser);
	record_search_free(commentary->search);
	g_free(commentary);
}

/* As in a listing, a bucket stands for the last instruction that starts in it. */
static bool address_of(struct binary *binary, const struct location *location, uint64_t *address)
{
	uint64_t offset = location->offset - (location->kind == LOCATION_RETURN);
	struct code_span span = { .address = offset };

	if (location->kind == LOCATION_BUCKET)
		offset += MAX(location->mapping->bucket, 1) - 1;
	if (location->function_size)
		offset = MIN(offset, location->function_offset + location->function_size - 1);
	if (location->kind == LOCATION_TOTAL ||
	    (!location->mapping->unidentified && !binary_span_at_offset(binary, offset, 1, &span)))
		return false;
	*address = span.address;
	return true;
}

static struct known_function *function_at(struct commentary *commentary, struct binary *binary,
					  uint64_t address)
{
	const struct range *range = body_locate(binary, address);
	struct known_function *function = g_hash_table_lookup(commentary->functions, range);

	if (range && !function) {
		function = g_new0(struct known_function, 1);
		function->body = body_new(binary, range);
		g_hash_table_insert(commentary->functions, (void *)range, function);
	}
	return function;
}

static void check_source_date(struct listing *listing, const struct record *record,
			      const char *path)
{
	const struct source_file *file = path ? source_files_get(listing->files, path) : NULL;

	if (file && file->modified_ns > record->modified_ns)
		listing_warn(listing,
			     "the optimisation record %s is older than its source %s, so its "
			     "remarks may be out of date; build and record again",
			     record->path, file->path);
}

static void check_dates(struct listing *listing, const struct mapping *mapping,
			const struct known_unit *unit, const struct verdicts *verdicts)
{
	const struct record *record = verdicts->record;
	uint64_t built = 0;

	check_source_date(listing, record, unit->origin->unit.file);
	check_source_date(listing, record, verdicts->body->file);
	for (unsigned int i = 0; i < verdicts->all->len; i++) {
		const struct verdict *verdict = verdicts->all->pdata[i];

		if (verdict->missed && verdict->function)
			check_source_date(listing, record, verdict->at.file);
	}
	if (builds_date(listing->builds, mapping, &built, NULL) && built &&
	    record->modified_ns > built)
		listing_warn(listing,
			     "the optimisation record %s is newer than %s, so it may be of another "
			     "build",
			     record->path, mapping->name);
	listing_check_build(listing, mapping);
}

static void judge(struct commentary *commentary, const struct mapping *mapping,
		  struct known_unit *unit, struct known_function *function)
{
	struct listing *listing = commentary->listing;
	g_autoptr(GError) error = NULL;
	const struct record *record = chooser_pick(commentary->chooser, unit->origin,
						   function->body, &error);

	function->is_judged = true;
	if (record && body_decode(function->body, &error)) {
		function->verdicts = verdicts_new(function->body, record,
						  record_function_of(record, function->body));
		unit->record = unit->record ?: record;
		check_dates(listing, mapping, unit, function->verdicts);
	} else if (error) {
		function->lack = document_printf(listing->document, "%s", error->message);
		if (commentary->is_aside)
			listing_warn(listing, "%s", function->lack);
	} else {
		function->lack = unit_explain_lack(unit, listing->document);
	}
}

/* An installed library has no records, and its debug file may have to be fetched and inflated. */
static bool may_have_records(const struct commentary *commentary, const struct mapping *mapping)
{
	const struct listing *listing = commentary->listing;

	return mapping->kind == MAPPING_FILE &&
	       (selection_module(listing->selection, mapping)->owner == OWNER_USER ||
		(listing->options->record_paths && mapping->names == NAMES_LINES));
}

static bool is_quick_to_open(const struct commentary *commentary, const struct mapping *mapping)
{
	struct binary *binary = NULL;
	struct stat status;

	if (!stat(mapping->path, &status) && status.st_size <= MAX_ASIDE_MIB << 20)
		binary = builds_find(commentary->listing->builds, mapping, NULL);
	return binary && elf_file_has_dwarf(binary_file(binary));
}

static bool is_worth_opening(struct commentary *commentary, const struct location *location)
{
	const struct line *outermost = location->nr_lines ?
					       &location->lines[location->nr_lines - 1] :
					       NULL;
	const struct mapping *mapping = location->mapping;

	if (!commentary->is_aside || g_hash_table_contains(commentary->opened, mapping))
		return true;
	if (!outermost || !g_hash_table_add(commentary->looked_near, (void *)outermost->function))
		return false;
	return (is_quick_to_open(commentary, mapping) ||
		record_search_has_any(commentary->search, mapping->path, outermost->file)) &&
	       g_hash_table_add(commentary->opened, (void *)mapping);
}

static const char *explain_no_lines(struct document *document, const struct mapping *mapping)
{
	return document_printf(document,
			       "%s has code without debug information; build with -g "
			       "-fsave-optimization-record",
			       mapping->name);
}

struct spot commentary_find(struct commentary *commentary, const struct location *location)
{
	struct document *document = commentary->listing->document;
	const struct mapping *mapping = location->mapping;
	g_autoptr(GError) error = NULL;
	struct known_function *function;
	struct known_unit *unit;
	struct spot spot = {};
	struct binary *binary;
	uint64_t address;

	if (!may_have_records(commentary, mapping) || !is_worth_opening(commentary, location))
		return spot;
	binary = builds_find(commentary->listing->builds, mapping, &error);
	if (!binary)
		return (struct spot){ .lack = document_printf(document, "%s", error->message) };
	if (!address_of(binary, location, &address))
		return spot;
	unit = units_find(commentary->units, commentary->search, binary, address);
	if (!unit)
		return (struct spot){ .lack = explain_no_lines(document, mapping) };
	spot.unit = unit;
	function = unit->origin->candidates->len ? function_at(commentary, binary, address) : NULL;
	if (!function) {
		spot.lack = unit_explain_lack(unit, document);
		return spot;
	}
	if (!function->is_judged)
		judge(commentary, mapping, unit, function);
	spot.lack = function->lack;
	spot.verdicts = function->verdicts;
	if (spot.verdicts) {
		spot.body = function->body;
		spot.instruction = instruction_index(spot.body->instructions, address);
	}
	return spot;
}

struct spot commentary_find_code(struct commentary *commentary, const struct location *location)
{
	struct binary *binary = builds_find(commentary->listing->builds, location->mapping, NULL);
	struct known_function *function = NULL;
	uint64_t address;

	if (binary && address_of(binary, location, &address))
		function = function_at(commentary, binary, address);
	if (!function || !body_decode(function->body, NULL))
		return (struct spot){};
	return (struct spot){ function->body,
			      .instruction = instruction_index(function->body->instructions,
							       address) };
}

void commentary_describe_units(const struct commentary *commentary, unsigned int most)
{
	struct document *document = commentary->listing->document;

	units_add_facts(commentary->units, document, !commentary->is_aside, most);
	if (commentary->units->len && !commentary->listing->for_page)
		units_add_table(commentary->units, document);
}
