// SPDX-License-Identifier: MIT
/*
 * gmon.out, as gprof reads it: a histogram of one module's addresses. It has no call arcs, since
 * those are counts of calls, which sampling does not know.
 */
#include <endian.h>
#include <math.h>
#include <string.h>
#include <sys/gmon_out.h>

#include "base/clock.h"
#include "exports/one_module.h"
#include "formats/display.h"
#include "formats/formats.h"
#include "listing/builds.h"

/* Code without ticks gets no record, so the file stays small however large the module is. */
#define BINS_PER_RECORD 1024
/* gprof counts addresses in units of two bytes. */
#define LEAST_BIN_WIDTH 2
/* It adds up the records of a range in an int. */
#define MAX_BIN_COUNT INT32_MAX

struct bin {
	uint64_t number; /* its address, over the width */
	double weight;
};

struct histogram {
	GArray *bins; /* by number; one may recur */
	uint64_t width;
	size_t address_size;
	uint32_t rate; /* counts per unit of @dimension */
	const char *dimension;
	double count_weight; /* what one count stands for */
};

static int compare_bins(const void *left, const void *right)
{
	const struct bin *a = left, *b = right;

	return (a->number > b->number) - (a->number < b->number);
}

/* Where rates were mixed, a count is a tick of their mean, so that the times come out right. */
static void choose_scale(struct histogram *histogram, const struct selection *selection)
{
	const struct profile *profile = selection->profile;
	double period = (double)(profile->period ?: profile->mean_period ?: 1);

	histogram->count_weight = period;
	if (profile_measures_time(profile)) {
		histogram->rate = (uint32_t)fmax(round(NS_PER_SECOND / period), 1);
		histogram->dimension = "seconds";
	} else {
		histogram->rate = 1;
		histogram->dimension = "ticks";
	}
}

/* Returns the ticks that have no address. */
static int64_t fill_bins(struct histogram *histogram, const struct selection *selection,
			 const struct module *module)
{
	const GPtrArray *mappings = selection->profile->mappings;
	int64_t left_out = 0;

	for (unsigned int i = 0; i < mappings->len; i++) {
		const struct mapping *mapping = mappings->pdata[i];

		if (selection_module(selection, mapping) == module)
			histogram->width = MAX(histogram->width, mapping->bucket);
	}
	for (unsigned int i = 0; i < selection->samples->len; i++) {
		const struct sample *sample = selection->samples->pdata[i];
		const struct location *location = sample->stack->locations[0];
		struct amount amount = selection_amount(selection, sample);
		struct bin bin = { location->address / histogram->width, (double)amount.weight };

		if (selection_module(selection, location->mapping) != module)
			continue;
		if (location->address && location->kind != LOCATION_TOTAL)
			g_array_append_val(histogram->bins, bin);
		else
			left_out += amount.value;
	}
	g_array_sort(histogram->bins, compare_bins);
	return left_out;
}

/* Every processor that profctl runs on is little-endian. */
static void put_number(uint64_t number, size_t size, FILE *stream)
{
	uint64_t bytes = htole64(number);

	fwrite(&bytes, size, 1, stream);
}

/* A count has 16 bits, and gprof adds up records of one range. So it takes as many as it needs. */
static void write_range(const struct histogram *histogram, uint64_t first_bin, uint32_t *counts,
			FILE *stream)
{
	struct gmon_hist_hdr header = { .dimen_abbrev = *histogram->dimension };
	bool more;

	g_strlcpy(header.dimen, histogram->dimension, sizeof(header.dimen));
	do {
		more = false;
		fputc(GMON_TAG_TIME_HIST, stream);
		put_number(first_bin * histogram->width, histogram->address_size, stream);
		put_number((first_bin + BINS_PER_RECORD) * histogram->width,
			   histogram->address_size, stream);
		put_number(BINS_PER_RECORD, sizeof(header.hist_size), stream);
		put_number(histogram->rate, sizeof(header.prof_rate), stream);
		fwrite(header.dimen, sizeof(header.dimen), 1, stream);
		fputc(header.dimen_abbrev, stream);
		for (size_t i = 0; i < BINS_PER_RECORD; i++) {
			uint16_t part = MIN(counts[i], UINT16_MAX);

			put_number(part, sizeof(part), stream);
			counts[i] -= part;
			more |= counts[i] != 0;
		}
	} while (more);
}

static bool write_histogram(const struct histogram *histogram, FILE *stream, GError **error)
{
	const struct bin *bin = (const void *)histogram->bins->data;
	const struct bin *end = bin + histogram->bins->len;
	struct gmon_hdr header = { .version = { GMON_VERSION } };
	double owed = 0; /* what rounding has left over */

	memcpy(header.cookie, GMON_MAGIC, sizeof(header.cookie));
	fwrite(&header, sizeof(header), 1, stream);
	while (bin < end) {
		uint64_t first = bin->number - bin->number % BINS_PER_RECORD;
		uint32_t counts[BINS_PER_RECORD] = {};

		for (; bin < end && bin->number - first < BINS_PER_RECORD; bin++) {
			double exact = bin->weight / histogram->count_weight + owed;
			double count = fmax(round(exact), 0);

			if (count + counts[bin->number - first] > MAX_BIN_COUNT)
				return error_fail(error,
						  "gprof cannot count over %d ticks at one "
						  "address; use the callgrind format",
						  MAX_BIN_COUNT);
			counts[bin->number - first] += (uint32_t)count;
			owed = exact - count;
		}
		write_range(histogram, first, counts, stream);
	}
	return true;
}

/* gprof takes any binary on trust, so this is the one chance to say that it is the wrong one. */
static bool inspect_binary(struct histogram *histogram, const struct selection *selection,
			   const struct module *module, struct document *notes, GError **error)
{
	g_autoptr(Builds) builds = builds_new(selection->options->listing.debug_paths, error);
	g_autoptr(GError) absence = NULL;
	struct binary *binary;

	if (!builds)
		return false;
	binary = builds_find(builds, module->mapping, &absence);
	if (!binary)
		document_warn(notes, "gprof needs the binary that ran, here taken to be 64-bit: %s",
			      absence->message);
	else if (gelf_getclass(binary_file(binary)->elf) == ELFCLASS32)
		histogram->address_size = sizeof(uint32_t);
	return true;
}

bool gmon_write(struct selection *selection, const struct output *output, GError **error)
{
	g_autoptr(GArray) bins = g_array_new(false, false, sizeof(struct bin));
	struct histogram histogram = { bins, LEAST_BIN_WIDTH, .address_size = sizeof(uint64_t) };
	g_autoptr(Document) notes = document_new("");
	const struct module *module;
	int64_t left_out;

	if (!selection->measure.ticks)
		return error_fail(error, "gmon.out holds ticks, not %s; use the callgrind format",
				  selection->measure.noun);
	module = one_module_choose(selection, notes, error);
	if (!module)
		return false;
	if (module->several_builds)
		return error_fail(error,
				  "the profile has several builds of %s, and gmon.out is for "
				  "one; export the recordings one by one",
				  module->name);
	choose_scale(&histogram, selection);
	left_out = fill_bins(&histogram, selection, module);
	if (!bins->len)
		return error_fail(error,
				  "no ticks in %s have an address; choose another module with "
				  "--module, or run profctl symbolize",
				  module->name);
	if (left_out)
		document_warn(notes, "%s ticks of %s have no address, and are left out",
			      display_number(notes, COLUMN_COUNT, left_out), module->name);
	if (!inspect_binary(&histogram, selection, module, notes, error))
		return false;
	report_pass_on_warnings(notes, selection->options);
	return write_histogram(&histogram, output->stream, error);
}
