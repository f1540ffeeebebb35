// SPDX-License-Identifier: MIT
/* Reads recordings that follow one another, and no more of them than a span of time needs. */
#include "base/clock.h"
#include "input/folder.h"
#include "input/input.h"
#include "profile/merge.h"

/* Later than this, a start is not a real one, and sums of times could overflow. */
#define MAX_START_NS (INT64_MAX / 2)

struct piece {
	char *path;
	struct period period; /* until it is read, the end is the latest that it can be */
	struct profile *profile; /* NULL until then */
	bool is_in_folder; /* so a watch may delete it at any time */
};

static void clear_piece(void *data)
{
	struct piece *piece = data;

	g_free(piece->path);
	profile_free(piece->profile);
}

static bool read_piece(struct piece *piece, GError **error)
{
	if (piece->profile)
		return true;
	piece->profile = input_read(piece->path, error);
	if (!piece->profile)
		return false;
	if (!piece->profile->start_ns || piece->profile->start_ns > MAX_START_NS)
		return error_fail(
			error,
			"%s does not say when it was recorded, so it has no place in time "
			"beside others; report it alone",
			piece->path);
	piece->period.start = (int64_t)piece->profile->start_ns;
	piece->period.end = piece->period.start + (int64_t)profile_length_ns(piece->profile);
	return true;
}

static bool add_folder(GArray *pieces, const char *folder, GError **error)
{
	g_autoptr(GArray) starts = folder_list(folder, NULL, NULL, error);

	if (!starts)
		return false;
	for (unsigned int i = 0; i < starts->len; i++) {
		int64_t start_ms = g_array_index(starts, int64_t, i);
		int64_t end_ms = i + 1 < starts->len ? g_array_index(starts, int64_t, i + 1) :
						       INT64_MAX;
		struct piece piece = {
			folder_path_of(folder, start_ms, ""),
			{ MIN(start_ms, MAX_START_NS / NS_PER_MS) * NS_PER_MS,
			  MIN(end_ms, MAX_START_NS / NS_PER_MS) * NS_PER_MS },
			.is_in_folder = true,
		};

		g_array_append_val(pieces, piece);
	}
	return starts->len || error_fail(error,
					 "the folder %s has no profile from 'profctl watch'; name "
					 "the files to report. A folder from 'perf record "
					 "--threads' is not read",
					 folder);
}

static bool add_file(GArray *pieces, const char *path, GError **error)
{
	struct piece piece = { .path = g_strdup(path) };

	g_array_append_val(pieces, piece);
	return read_piece(&g_array_index(pieces, struct piece, pieces->len - 1), error);
}

static int compare_starts(const void *left, const void *right)
{
	const struct piece *a = left, *b = right;

	return (a->period.start > b->period.start) - (a->period.start < b->period.start);
}

static bool is_open_ended(const struct piece *piece)
{
	return !piece->profile && piece->period.end >= MAX_START_NS / NS_PER_MS * NS_PER_MS;
}

/* Only the last file of a folder knows where that ends. */
static bool find_whole(GArray *pieces, bool needs_end, struct period *whole, GError **error)
{
	*whole = (struct period){ .start = g_array_index(pieces, struct piece, 0).period.start };
	for (unsigned int i = 0; i < pieces->len; i++) {
		struct piece *piece = &g_array_index(pieces, struct piece, i);

		if (needs_end && is_open_ended(piece) && !read_piece(piece, error))
			return false;
		whole->end = MAX(whole->end, is_open_ended(piece) ? piece->period.start + 1 :
								    piece->period.end);
	}
	return true;
}

static bool place_span(GArray *pieces, const struct span *span, struct period *place,
		       GError **error)
{
	struct period whole;

	if (!span_has(span, MOMENT_BEFORE_END) && find_whole(pieces, false, &whole, NULL) &&
	    span_place(span, whole, place, NULL))
		return true;
	return find_whole(pieces, true, &whole, error) && span_place(span, whole, place, error);
}

static bool overlaps(struct period a, struct period b)
{
	return a.start < b.end && b.start < a.end;
}

static int compare_widths(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

/* Adds the width of the piece's slices to @widths, if it is taken. */
static bool take_piece(struct sequence *sequence, struct piece *piece, struct period place,
		       GArray *widths, GError **error)
{
	g_autoptr(Profile) profile = NULL;
	uint64_t width;

	if (!overlaps(piece->period, place) ||
	    (piece->is_in_folder && !g_file_test(piece->path, G_FILE_TEST_EXISTS)))
		return true;
	if (!read_piece(piece, error))
		return false;
	profile = g_steal_pointer(&piece->profile);
	if (piece->period.end <= place.start)
		return true;
	width = profile->slice_ns ?: profile->duration_ns;
	g_array_append_val(widths, width);
	if (sequence_add(sequence, profile, error))
		return true;
	g_prefix_error(error, "cannot merge %s with the profiles before it: ", piece->path);
	return false;
}

static struct profile *take_pieces(GArray *pieces, struct period place, GError **error)
{
	g_autoptr(GArray) widths = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	struct sequence sequence = {};

	for (unsigned int i = 0; i < pieces->len; i++) {
		if (!take_piece(&sequence, &g_array_index(pieces, struct piece, i), place, widths,
				error)) {
			profile_free(sequence.profile);
			return NULL;
		}
	}
	if (!sequence.profile) {
		error_fail(error, "nothing was recorded in that span; 'profctl report timeline' "
				  "shows when anything was");
		return NULL;
	}
	/* The median, since the last interval of each watch is a short one. */
	g_array_sort(widths, compare_widths);
	sequence.profile->slice_ns = g_array_index(widths, uint64_t, widths->len / 2);
	return sequence.profile;
}

struct profile *input_read_series(char *const *paths, struct span *span, GError **error)
{
	g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(struct piece));
	struct period place;

	g_array_set_clear_func(pieces, clear_piece);
	for (; *paths; paths++) {
		if (!(g_file_test(*paths, G_FILE_TEST_IS_DIR) ? add_folder :
								add_file)(pieces, *paths, error))
			return NULL;
	}
	g_array_sort(pieces, compare_starts);
	if (!place_span(pieces, span, &place, error))
		return NULL;
	if (span->from.kind)
		span->from = (struct moment){ MOMENT_DATE, place.start };
	if (span->to.kind)
		span->to = (struct moment){ MOMENT_DATE, place.end };
	return take_pieces(pieces, place, error);
}
