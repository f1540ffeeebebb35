// SPDX-License-Identifier: MIT
/* V8's .cpuprofile, as Node and Chrome write it: a tree of calls, and the node of each sample. */
#include <inttypes.h>
#include <string.h>

#include "base/divisor.h"
#include "import/intake.h"
#include "import/importers.h"
#include "import/json_file.h"
#include "profile/wire.h"

#define NS_PER_MICROSECOND 1e3
/* Steps of this part of a circle spread evenly over it, however few are taken. */
#define GOLDEN_SECTION 0.618

/* The samples of a node that fell in one line. */
struct line_ticks {
	uint64_t end; /* how many fell in this line and in those before it */
	uint32_t line;
	const struct stack *stack; /* once it has been needed */
};

struct node {
	const json_t *json;
	struct node *parent;
	struct location *location; /* once it has been needed */
	uint64_t ticks;
	GArray *lines; /* struct line_ticks; the last has the line 0, and all that is left */
	uint64_t place; /* among the ticks of @lines, of the sample before */
	uint64_t step;
};

struct timed_node {
	int64_t time_ns;
	struct node *node;
};

struct cpuprofile {
	struct intake *intake;
	GHashTable *nodes; /* by id */
	uint64_t taken;
	uint64_t idle;
	double sum_of_weights;
	double sum_of_squares;
};

static void node_free(void *data)
{
	struct node *node = data;

	if (node->lines)
		g_array_unref(node->lines);
	g_free(node);
}

static struct node *find_node(const struct cpuprofile *reader, const json_t *id)
{
	return g_hash_table_lookup(reader->nodes, GSIZE_TO_POINTER(json_file_index(id)));
}

/* A node names its children or, in what Chrome takes from a trace, its parent. */
static bool link_node(const struct cpuprofile *reader, struct node *node)
{
	const json_t *children = json_object_get(node->json, "children");
	const json_t *parent = json_object_get(node->json, "parent");

	for (size_t i = 0; i < json_array_size(children); i++) {
		struct node *child = find_node(reader, json_array_get(children, i));

		if (!child || (child->parent && child->parent != node))
			return false;
		child->parent = node;
	}
	if (!json_is_number(parent))
		return true;
	node->parent = find_node(reader, parent);
	return node->parent;
}

static bool read_nodes(struct cpuprofile *reader, const json_t *nodes, GError **error)
{
	if (!json_is_array(nodes))
		return wire_damaged(error, "it has no nodes");
	for (size_t i = 0; i < json_array_size(nodes); i++) {
		const json_t *json = json_array_get(nodes, i), *id = json_object_get(json, "id");

		if (json_file_index(id) < 0 || find_node(reader, id) ||
		    !json_is_object(json_object_get(json, "callFrame")))
			return wire_damaged(error,
					    "nodes[%zu] lacks a callFrame or an id of its own", i);
		g_hash_table_insert(reader->nodes, GSIZE_TO_POINTER(json_file_index(id)),
				    g_memdup2(&(struct node){ .json = json }, sizeof(struct node)));
	}
	for (size_t i = 0; i < json_array_size(nodes); i++) {
		if (!link_node(reader,
			       find_node(reader, json_object_get(json_array_get(nodes, i), "id"))))
			return wire_damaged(error, "nodes[%zu] does not fit into the tree", i);
	}
	return true;
}

static bool is_named(const struct node *node, const char *name)
{
	const json_t *frame = json_object_get(node->json, "callFrame");

	return !strcmp(json_file_text(frame, "functionName"), name) &&
	       !*json_file_text(frame, "url");
}

/* Names are those that our own recordings give. V8 counts a function's first line from 0. */
static struct location *locate(struct intake *intake, const struct node *node, uint32_t line)
{
	const json_t *frame = json_object_get(node->json, "callFrame");
	const char *url = json_file_text(frame, "url");
	g_autofree char *path = g_filename_from_uri(url, NULL, NULL), *anonymous = NULL;
	struct function like = {
		.name = json_file_text(frame, "functionName"),
		.file = path ?: url,
		.start_line = json_file_index(json_object_get(frame, "lineNumber")) + 1,
	};
	bool is_engine = !*url && *like.name == '(';

	if (!*like.name && like.start_line)
		like.name = anonymous = g_strdup_printf("(anonymous:%u)", like.start_line);
	else if (!*like.name)
		like.name = "(anonymous)";
	return intake_locate(intake, intake_language(intake, is_engine ? "v8" : "javascript"),
			     &like, line);
}

static const struct stack *stack_of(struct cpuprofile *reader, struct node *leaf, uint32_t line,
				    GError **error)
{
	struct intake *intake = reader->intake;
	unsigned int depth = 1;

	for (struct node *node = leaf->parent; node; node = node->parent) {
		if (depth > g_hash_table_size(reader->nodes)) {
			wire_damaged(error, "a node is its own caller");
			return NULL;
		}
		depth += node->parent || !is_named(node, "(root)");
	}
	g_ptr_array_set_size(intake->path, (int)depth);
	intake->path->pdata[--depth] = locate(intake, leaf, line);
	for (struct node *node = leaf->parent; depth; node = node->parent) {
		if (!node->location)
			node->location = locate(intake, node, 0);
		intake->path->pdata[--depth] = node->location;
	}
	/* V8 keeps only the innermost frames of a deep stack, and does not say so. */
	return intake_stack(intake, STACK_UNKNOWN, error);
}

static uint64_t ticks_of_lines(const struct node *node)
{
	return g_array_index(node->lines, struct line_ticks, node->lines->len - 1).end;
}

static void read_lines(struct node *node)
{
	const json_t *positions = json_object_get(node->json, "positionTicks");
	struct line_ticks line = {};

	node->lines = g_array_new(false, false, sizeof(line));
	for (size_t i = 0; i < json_array_size(positions); i++) {
		const json_t *position = json_array_get(positions, i);

		line.line = MAX(json_file_index(json_object_get(position, "line")), 0);
		line.end += MAX(json_file_index(json_object_get(position, "ticks")), 0);
		g_array_append_val(node->lines, line);
	}
	line = (struct line_ticks){ .end = MAX(line.end, node->ticks) };
	g_array_append_val(node->lines, line);
	node->step = (uint64_t)(GOLDEN_SECTION * (double)line.end);
	while (common_divisor(node->step, line.end) > 1)
		node->step++;
}

/*
 * The file says how many of a node's samples fell in each line, but not which. A step that has no
 * divisor in common with their number gives each line just so many, spread evenly over time.
 */
static struct line_ticks *deal_line(struct node *node)
{
	unsigned int low = 0, high;

	if (!node->lines)
		read_lines(node);
	node->place = (node->place + node->step) % ticks_of_lines(node);
	for (high = node->lines->len - 1; low < high;) {
		unsigned int middle = low + (high - low) / 2;

		if (g_array_index(node->lines, struct line_ticks, middle).end > node->place)
			high = middle;
		else
			low = middle + 1;
	}
	return &g_array_index(node->lines, struct line_ticks, low);
}

/* @values are ticks and their nanoseconds. */
static bool add_ticks(struct cpuprofile *reader, struct node *node, struct line_ticks *line,
		      const struct label_set *labels, const int64_t *values, GError **error)
{
	reader->taken += values[0];
	if (is_named(node, "(idle)")) {
		reader->idle += values[0];
		return true;
	}
	if (!line->stack)
		line->stack = stack_of(reader, node, line->line, error);
	return line->stack && intake_add(reader->intake, line->stack, labels, values, error);
}

/* The tick is in the slice where it starts, but its time may reach into later ones. */
static bool add_sample(struct cpuprofile *reader, struct node *node, int64_t from, int64_t to,
		       GError **error)
{
	struct line_ticks *line = deal_line(node);
	int64_t values[] = { 1, 0 };

	if (!is_named(node, "(idle)")) {
		reader->sum_of_weights += (double)(to - from);
		reader->sum_of_squares += (double)(to - from) * (double)(to - from);
	}
	do {
		struct label time;

		values[1] = intake_take_slice(reader->intake, &from, to, &time);
		if (!add_ticks(reader, node, line,
			       profile_labels(reader->intake->profile, &time, 1), values, error))
			return false;
		values[0] = 0;
	} while (from < to);
	return true;
}

static int compare_times(const void *left, const void *right)
{
	const struct timed_node *a = left, *b = right;

	return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

/* V8 takes samples on two threads, so some are out of order, and their deltas are negative. */
static GArray *order_samples(struct cpuprofile *reader, const json_t *samples, const json_t *deltas,
			     GError **error)
{
	g_autoptr(GArray) ordered = g_array_new(false, false, sizeof(struct timed_node));
	double time = 0;

	for (size_t i = 0; i < json_array_size(samples); i++) {
		struct timed_node sample = { .node = find_node(reader,
							       json_array_get(samples, i)) };
		const json_t *delta = json_array_get(deltas, i);

		time += json_number_value(delta);
		if (!sample.node) {
			wire_damaged(error, "samples[%zu] is of a node that is not there", i);
			return NULL;
		}
		if (!json_is_number(delta) ||
		    !intake_scale(MAX(time, 0), NS_PER_MICROSECOND, &sample.time_ns)) {
			wire_damaged(error, "timeDeltas[%zu] is missing or too large", i);
			return NULL;
		}
		sample.node->ticks++;
		g_array_append_val(ordered, sample);
	}
	g_array_sort(ordered, compare_times);
	return g_steal_pointer(&ordered);
}

/* A sample lasts until the next. */
static bool read_samples(struct cpuprofile *reader, const json_t *samples, const json_t *deltas,
			 GError **error)
{
	g_autoptr(GArray) ordered = order_samples(reader, samples, deltas, error);
	struct profile *profile = reader->intake->profile;
	const struct timed_node *sample, *last;
	int64_t end_ns;

	if (!ordered)
		return false;
	last = &g_array_index(ordered, struct timed_node, ordered->len - 1);
	end_ns = MAX((int64_t)profile->duration_ns, last->time_ns);
	intake_set_duration(reader->intake, end_ns);
	for (sample = (struct timed_node *)ordered->data; sample <= last; sample++) {
		if (!add_sample(reader, sample->node, sample->time_ns,
				sample < last ? sample[1].time_ns : end_ns, error))
			return false;
	}
	if (reader->sum_of_weights > 0)
		profile->mean_period = (uint64_t)(reader->sum_of_squares / reader->sum_of_weights);
	return true;
}

static bool read_node_hits(struct cpuprofile *reader, struct node *node, GError **error)
{
	int64_t period = (int64_t)reader->intake->profile->period;
	uint64_t done = 0;

	read_lines(node);
	for (unsigned int i = 0; i < node->lines->len; i++) {
		struct line_ticks *line = &g_array_index(node->lines, struct line_ticks, i);
		int64_t ticks = (int64_t)(MIN(line->end, node->ticks) - done);

		done += ticks;
		if (ticks && !add_ticks(reader, node, line, NULL,
					(int64_t[]){ ticks, ticks * period }, error))
			return false;
	}
	return true;
}

/* Without samples, each node has only their number, and they share the duration equally. */
static bool read_hits(struct cpuprofile *reader, const json_t *nodes, GError **error)
{
	g_autoptr(GPtrArray) hit = g_ptr_array_new();
	struct profile *profile = reader->intake->profile;
	uint64_t hits = 0;

	for (size_t i = 0; i < json_array_size(nodes); i++) {
		const json_t *json = json_array_get(nodes, i);
		struct node *node = find_node(reader, json_object_get(json, "id"));

		node->ticks = MAX(json_file_index(json_object_get(json, "hitCount")), 0);
		hits += node->ticks;
		if (node->ticks)
			g_ptr_array_add(hit, node);
	}
	if (hits > profile->duration_ns)
		return wire_damaged(error, "it has %" PRIu64 " hits in no time", hits);
	profile->period = hits ? profile->duration_ns / hits : 0;
	for (unsigned int i = 0; i < hit->len; i++) {
		if (!read_node_hits(reader, hit->pdata[i], error))
			return false;
	}
	return true;
}

static bool read_body(struct cpuprofile *reader, const json_t *body, GError **error)
{
	const json_t *start = json_object_get(body, "startTime");
	const json_t *end = json_object_get(body, "endTime");
	const json_t *samples = json_object_get(body, "samples");
	const json_t *deltas = json_object_get(body, "timeDeltas");
	const json_t *nodes = json_object_get(body, "nodes");
	int64_t duration_ns;

	if (!json_is_number(start) || !json_is_number(end) ||
	    !intake_scale(json_number_value(end) - json_number_value(start), NS_PER_MICROSECOND,
			  &duration_ns))
		return wire_damaged(error, "it lacks a startTime, or an endTime after that");
	reader->intake->profile->duration_ns = duration_ns;
	if (!read_nodes(reader, nodes, error))
		return false;
	if (json_array_size(samples) && deltas)
		return read_samples(reader, samples, deltas, error);
	return read_hits(reader, nodes, error);
}

static struct profile *read_cpuprofile(struct stream *stream, GError **error)
{
	g_autoptr(GHashTable) nodes = g_hash_table_new_full(NULL, NULL, NULL, node_free);
	g_autoptr(json_t) root = json_file_read(stream, error);
	g_autoptr(Intake) intake = intake_new_timed();
	struct cpuprofile reader = { .intake = intake, .nodes = nodes };
	struct profile *profile = intake->profile;

	/* The inspector's answer to Profiler.stop has it as a member. */
	if (!root || !read_body(&reader, json_object_get(root, "profile") ?: root, error))
		return NULL;
	profile->engine = profile_string(profile, "V8");
	profile_add_counter(profile, "taken", reader.taken);
	profile_add_counter(profile, "user", reader.taken - reader.idle);
	profile_add_counter(profile, "idle", reader.idle);
	profile_add_note(
		profile, NOTE_HINT, NULL,
		"V8 samples by the clock, so user ticks include the kernel's and those of calls that block");
	return intake_finish(intake, error);
}

static bool recognises_cpuprofile(const uint8_t *head, size_t size)
{
	return json_file_has(head, size,
			     "\"nodes\"\\s*:\\s*\\[\\s*\\{[^{}]*\"callFrame\"|\"timeDeltas\"\\s*:");
}

const struct importer cpuprofile_importer = { recognises_cpuprofile, read_cpuprofile };
