// SPDX-License-Identifier: MIT
/* Folded stacks: "outer;inner COUNT", a line for each stack. */
#include <math.h>
#include <string.h>

#include "import/frame_text.h"
#include "import/importers.h"
#include "import/text.h"
#include "profile/wire.h"

#define LINES_TO_GUESS_BY 20
#define MAX_COLUMNS 2

struct folded_line {
	char *text;
	unsigned int number;
};

/* What only all lines together tell. */
struct folded_shape {
	unsigned int columns; /* two in the output of difffolded.pl */
	double scale; /* makes whole numbers of the counts */
};

struct folded_reader {
	struct intake *intake;
	struct folded_shape shape;
	GHashTable *locations; /* by the text of a frame */
	struct mapping *kernel;
};

/* Reads the number that ends at @end, and returns where the text before it ends, or NULL. */
static char *take_count(const char *line, char *end, double *count)
{
	char *start = end, *parsed;

	while (start > line && !strchr(TEXT_BLANKS, start[-1]))
		start--;
	if (!(g_ascii_isdigit(*start) || *start == '.') ||
	    start + strspn(start, G_CSET_DIGITS ".eE+-") != end)
		return NULL;
	*count = g_ascii_strtod(start, &parsed);
	if (parsed != end)
		return NULL;
	while (start > line && strchr(TEXT_BLANKS, start[-1]))
		start--;
	return start;
}

/* Returns how many counts the line ends with. A number alone is the count of an empty stack. */
static unsigned int find_counts(char *line, double *counts)
{
	char *end = take_count(line, line + strlen(line), &counts[0]);

	if (!end)
		return 0;
	end = end > line ? take_count(line, end, &counts[1]) : NULL;
	return end && end > line ? 2 : 1;
}

static char *take_stack_line(struct text_lines *lines)
{
	double counts[MAX_COLUMNS];
	char *line;

	/* A frame may start with the sign of a comment. */
	do
		line = text_take_line(lines);
	while (line && *line == '#' && (line[1] == ' ' || !find_counts(line, counts)));
	return line;
}

/* The format has no mark. A damaged line among sound ones is for the reader to point out. */
static bool recognises_folded(const uint8_t *head, size_t size)
{
	g_autofree char *text = text_of_head(head, size);
	struct text_lines lines = { .rest = text };
	unsigned int seen = 0, counted = 0, named = 0;
	double counts[MAX_COLUMNS];
	char *line;

	while (text && seen < LINES_TO_GUESS_BY && (line = take_stack_line(&lines))) {
		/* The head may end within the very first line. */
		if (!seen++ && lines.lacks_end && size == STREAM_HEAD_SIZE)
			return strchr(line, ';');
		if (!find_counts(line, counts))
			continue;
		/* In a sentence, a blank would follow. */
		if (strchr(line, ';') && strchr(line, ';')[1] != ' ')
			return true;
		counted++;
		named += line[strspn(line, G_CSET_DIGITS TEXT_BLANKS ".")] != '\0';
	}
	return named && counted == seen;
}

static double scale_for(double count)
{
	if (count == floor(count))
		return 1;
	return fabs(count * 1e3 - round(count * 1e3)) < 1e-4 && count >= 1e-3 ? 1e3 : 1e6;
}

static GArray *survey_lines(char *text, struct folded_shape *shape, GError **error)
{
	g_autoptr(GArray) found = g_array_new(false, false, sizeof(struct folded_line));
	struct text_lines lines = { .rest = text };
	double scales[MAX_COLUMNS] = { 1, 1 };
	struct folded_line line;

	shape->columns = MAX_COLUMNS;
	while ((line.text = take_stack_line(&lines))) {
		double counts[MAX_COLUMNS];
		unsigned int columns = find_counts(line.text, counts);

		if (!columns && lines.lacks_end && found->len) {
			wire_cut_short(error);
			return NULL;
		}
		if (!columns) {
			text_bad_line(error, lines.number, line.text,
				      "does not end in a blank and a count such as 12 or 0.5");
			return NULL;
		}
		if (found->len == WIRE_MAX_SAMPLES) {
			wire_too_large(error, WIRE_MAX_SAMPLES, "stacks");
			return NULL;
		}
		shape->columns = MIN(shape->columns, columns);
		for (unsigned int i = 0; i < columns; i++)
			scales[i] = MAX(scales[i], scale_for(counts[i]));
		line.number = lines.number;
		g_array_append_val(found, line);
	}
	shape->scale = MAX(scales[0], scales[shape->columns - 1]);
	return g_steal_pointer(&found);
}

static struct intake *new_intake(struct folded_shape shape)
{
	const char *unit = shape.scale == 1   ? "count" :
			   shape.scale == 1e3 ? "thousandths" :
						"millionths";
	const struct value_type both[] = { { "before", unit }, { "after", unit } };
	struct profile *profile;

	if (shape.columns == 1 && shape.scale == 1)
		return intake_new_counted();
	if (shape.columns == 1)
		return intake_new(
			profile_new("", &(struct value_type){ INTAKE_EVENT_COUNTS, unit }, 1));
	profile = profile_new("", both, G_N_ELEMENTS(both));
	profile->default_value = 1;
	profile_add_note(profile, NOTE_HINT, NULL,
			 "each stack has two counts, which --value before and --value after show");
	return intake_new(profile);
}

/* py-spy quotes a command line, but leaves the semicolons in it. */
static char *take_frame(char **rest)
{
	char *frame = *rest, *quote = NULL;

	if (g_str_has_prefix(frame, "process ") &&
	    g_str_has_prefix(frame + strcspn(frame, ":;"), ":\""))
		quote = strstr(strchr(frame, '"') + 1, "\";") ?: strrchr(frame, '"');
	*rest = strchr(quote ?: frame, ';');
	if (*rest)
		*(*rest)++ = '\0';
	return frame;
}

static struct location *move_to_module(struct intake *intake, const struct location *location,
				       struct mapping *mapping)
{
	mapping->names = MAX(mapping->names, NAMES_SYMBOLS);
	return profile_named_location(intake->profile, mapping, LOCATION_TOTAL, 0, location->lines,
				      location->nr_lines);
}

static void push_frame(struct folded_reader *reader, char *frame, bool in_kernel)
{
	struct location *location = g_hash_table_lookup(reader->locations, frame);
	struct intake *intake = reader->intake;
	GPtrArray *path = intake->path;

	if (!location) {
		location = frame_text_locate(intake, frame);
		g_hash_table_insert(reader->locations, frame, location);
	}
	if (in_kernel)
		location = move_to_module(intake, location, reader->kernel);
	else if (path->len && g_str_has_suffix(frame, "_[i]"))
		location = move_to_module(intake, location,
					  ((struct location *)path->pdata[path->len - 1])->mapping);
	g_ptr_array_add(path, location);
}

/* bcc puts "-" before the kernel's frames, and "--" before the stack of a waker, upside down. */
static void read_frames(struct folded_reader *reader, char *rest, struct task_labels *task)
{
	struct intake *intake = reader->intake;
	bool in_kernel = false, in_waker = false;

	g_ptr_array_set_size(intake->path, 0);
	while (rest && intake->path->len <= WIRE_MAX_DEPTH) {
		char *frame = take_frame(&rest);

		in_waker |= !strcmp(frame, "--");
		if (!strcmp(frame, "-"))
			in_kernel = true;
		else if (*frame &&
			 (intake->path->len || !frame_text_take_task(intake, frame, task)))
			push_frame(reader, frame, in_kernel && !in_waker);
	}
}

static bool read_line(struct folded_reader *reader, const struct folded_line *line, GError **error)
{
	char *end = line->text + strlen(line->text);
	int64_t values[MAX_COLUMNS] = {};
	struct task_labels task = {};
	const struct stack *stack;

	for (unsigned int i = reader->shape.columns; i--;) {
		double count = 0;

		end = take_count(line->text, end, &count);
		if (!intake_scale(count, reader->shape.scale, &values[i]))
			return text_bad_line(error, line->number, line->text,
					     "has a count that is too large");
	}
	if (reader->shape.columns == 1)
		values[1] = values[0];
	*end = '\0';
	read_frames(reader, line->text, &task);
	stack = intake_stack(reader->intake, STACK_UNKNOWN, error);
	return stack && intake_add(reader->intake, stack,
				   task_labels_intern(reader->intake, &task, NULL), values, error);
}

static struct profile *read_folded(struct stream *stream, GError **error)
{
	g_autoptr(GHashTable) locations = g_hash_table_new(g_str_hash, g_str_equal);
	g_autofree char *text = text_read(stream, WIRE_MAX_SIZE, error);
	struct folded_reader reader = { .locations = locations };
	g_autoptr(GArray) lines = text ? survey_lines(text, &reader.shape, error) : NULL;
	g_autoptr(Intake) intake = NULL;

	if (!lines)
		return NULL;
	reader.intake = intake = new_intake(reader.shape);
	reader.kernel = intake_module(intake, "[kernel]");
	for (unsigned int i = 0; i < lines->len; i++) {
		if (!read_line(&reader, &g_array_index(lines, struct folded_line, i), error))
			return NULL;
	}
	return intake_finish(intake, error);
}

const struct importer folded_importer = { recognises_folded, read_folded };
