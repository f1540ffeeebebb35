// SPDX-License-Identifier: MIT
/* record --calls, and the call trees of --jvm=exec: a sample for each node. */
#include "collect/calls.h"

#include "collect/timeline.h"
#include "libprofctl/tracer.h"
#include "profile/tracing.h"

/* A root, and above the deepest level a CALLS_DEEPER with its children. */
#define MAX_LEVELS (CALLS_TREE_DEPTH + 2)

static enum {
	LEVEL_UNASKED,
	LEVEL_DEFAULT,
	LEVEL_LIGHT,
	LEVEL_FULL
} level;

static bool saw_calls, saw_code, saw_instrumented;

BLIND_SPOT(own_hooks, "--calls does not see the calls that go to the __cyg_profile_func_enter of ",
	   ". Leave that function and __cyg_profile_func_exit undefined.");

static gboolean parse_level(const char *option, const char *value, void *data, GError **error)
{
	if (!value)
		level = LEVEL_DEFAULT;
	else if (!g_ascii_strcasecmp(value, "light"))
		level = LEVEL_LIGHT;
	else if (!g_ascii_strcasecmp(value, "full"))
		level = LEVEL_FULL;
	else
		return error_usage(
			error, "--calls: '%s' is neither light nor full; a command goes after --",
			value);
	return true;
}

static const GOptionEntry options[] = {
	{ "calls", 0, G_OPTION_FLAG_OPTIONAL_ARG, G_OPTION_ARG_CALLBACK, parse_level,
	  "Count and time the calls of code built with -finstrument-functions", "light|full" },
	G_OPTION_ENTRY_NULL,
};

static bool prepare(struct launch *launch, GError **error)
{
	if (level == LEVEL_FULL)
		trace_request();
	if (level != LEVEL_UNASKED)
		launch_enable(launch, "--calls", VALUE_CALL_TIME, "calls");
	else if (!trace_path())
		return true;
	launch_setenv(launch, TRACER_VARIABLE, level == LEVEL_LIGHT ? "light" : CALLS_LEVEL_FULL);
	return launch_preload(launch, "calls", error);
}

struct location *calls_method_location(struct journal_reader *journal, struct profile *profile,
				       uint32_t ref, uint32_t line)
{
	const struct calls_method *method = reader_at(journal, ref, CALLS_METHOD, sizeof(*method));

	if (!method || !method->name)
		return calls_named_location(profile, MODULE_JAVA, "[unknown]", NULL, 0);
	return calls_named_location(profile, MODULE_JAVA, reader_text(journal, method->name),
				    reader_text(journal, method->file), line);
}

struct location *calls_named_location(struct profile *profile, const char *module, const char *name,
				      const char *file, uint32_t line)
{
	struct mapping *mapping = profile_mapping(profile, &(struct mapping){ .path = module });
	const struct function *function =
		profile_function(profile, &(struct function){ .name = name, .file = file });

	mapping->names = MAX(mapping->names, line ? NAMES_LINES : NAMES_SYMBOLS);
	return profile_named_location(profile, mapping, LOCATION_TOTAL, 0,
				      &(struct line){ function, .number = line }, 1);
}

struct location *calls_node_location(struct journal_reader *journal, struct profile *profile,
				     const struct calls_node *node)
{
	uint32_t what = node->key.what;

	switch (node->key.kind) {
	case CALLS_JAVA:
		return calls_method_location(journal, profile, what, 0);
	case CALLS_BLOCK:
		return calls_named_location(profile, "[timer]", reader_text(journal, what), NULL,
					    0);
	case CALLS_MARK:
		return calls_named_location(profile, "[mark]", reader_text(journal, what), NULL, 0);
	case CALLS_DEEPER:
		return calls_named_location(profile, "[deeper]", "[deeper calls]", NULL, 0);
	default:
		return reader_location(journal, what);
	}
}

static const struct calls_method *method_of(struct journal_reader *journal,
					    const struct calls_node *node)
{
	if (node->key.kind != CALLS_JAVA)
		return NULL;
	return reader_at(journal, node->key.what, CALLS_METHOD, sizeof(struct calls_method));
}

const char *calls_node_modifiers(struct journal_reader *journal, const struct calls_node *node)
{
	const struct calls_method *method = method_of(journal, node);

	return method ? reader_text(journal, method->modifiers) : "";
}

/* A node that has been read. A root has no location. */
struct branch {
	const struct branch *parent;
	const struct calls_track *track;
	struct location *location;
	unsigned int depth;
};

static struct branch *new_branch(struct journal_reader *journal, struct profile *profile,
				 GHashTable *branches, const struct calls_node *node)
{
	struct branch branch = {
		.parent = g_hash_table_lookup(branches, GUINT_TO_POINTER(node->key.parent)),
	};

	if (node->key.kind == CALLS_ROOT) {
		branch.parent = NULL;
		branch.track = reader_at(journal, node->key.what, CALLS_TRACK,
					 sizeof(*branch.track));
	} else if (branch.parent && branch.parent->depth < MAX_LEVELS) {
		branch.track = branch.parent->track;
		branch.depth = branch.parent->depth + 1;
		branch.location = calls_node_location(journal, profile, node);
	}
	return branch.track ? g_memdup2(&branch, sizeof(branch)) : NULL;
}

static const struct stack *stack_of(struct profile *profile, const struct branch *branch)
{
	struct location *locations[MAX_LEVELS];
	size_t depth = 0;

	for (; branch->parent; branch = branch->parent)
		locations[depth++] = branch->location;
	return profile_stack(profile, locations, depth, STACK_COMPLETE);
}

static const struct label_set *labels_of(struct journal_reader *journal,
					 const struct calls_node *node, uint32_t thread)
{
	const struct calls_method *method = method_of(journal, node);
	struct label labels[2] = { { .key = LABEL_CLASS }, { .key = LABEL_MODIFIERS } };

	if (!method)
		return reader_labels(journal, thread, NULL, 0);
	labels[0].text = reader_text(journal, method->class_name);
	labels[1].text = reader_text(journal, method->modifiers);
	return reader_labels(journal, thread, labels, *labels[1].text ? 2 : 1);
}

static void add_sample(struct journal_reader *journal, struct profile *profile,
		       const struct calls_node *node, const struct branch *branch, uint64_t open_ns)
{
	static const struct value_type types[] = { { VALUE_CALLS, "count" },
						   { VALUE_CALL_TIME, "nanoseconds" } };
	const struct calls_track *track = branch->track;
	uint64_t self_ns = node->self_ns + open_ns;

	if (!node->calls && !self_ns)
		return;
	saw_calls = true;
	reader_add(journal, stack_of(profile, branch), labels_of(journal, node, track->thread),
		   types, (int64_t[]){ node->calls, (int64_t)self_ns }, G_N_ELEMENTS(types));
}

/* By node: the time that threads had spent in it, and not yet charged, when the process ended. */
static GHashTable *find_open_times(struct journal_reader *journal)
{
	GHashTable *times = g_hash_table_new(NULL, NULL);
	uint64_t end_ns = reader_header(journal)->end_ns;
	const struct calls_track *track;

	reader_for_each(journal, track, CALLS_TRACK) {
		void *node = GUINT_TO_POINTER(track->current);
		size_t sum = GPOINTER_TO_SIZE(g_hash_table_lookup(times, node));

		if (end_ns > track->since_ns)
			g_hash_table_insert(times, node,
					    GSIZE_TO_POINTER(sum + end_ns - track->since_ns));
	}
	return times;
}

static void read_journal(struct journal_reader *journal, struct profile *profile)
{
	g_autoptr(GHashTable) open_times = find_open_times(journal);
	g_autoptr(GHashTable) branches = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	const struct calls_node *node;

	reader_for_each(journal, node, CALLS_NODE) {
		struct branch *branch = new_branch(journal, profile, branches, node);
		void *ref = GUINT_TO_POINTER(reader_ref(journal, node));

		/* A process that dies while it makes a root leaves that one without a track. */
		if (!branch && node->calls)
			reader_damaged(journal);
		if (!branch)
			continue;
		g_hash_table_insert(branches, ref, branch);
		if (branch->parent)
			add_sample(journal, profile, node, branch,
				   GPOINTER_TO_SIZE(g_hash_table_lookup(open_times, ref)));
	}
	if (profile->timeline)
		calls_fill_timeline(journal, profile);
}

static bool is_wanted(void)
{
	return level != LEVEL_UNASKED;
}

static const struct loss *examine(const struct object *object)
{
	unsigned int found = object_find_functions(
		object->file, (const char *[]){ "__cyg_profile_func_enter", NULL });

	saw_code = true;
	saw_instrumented |= found;
	/* The preloaded hooks come before those that a library exports. */
	if (found & SYMBOL_EXPORTED && object->role != JOURNAL_OBJECT_PROGRAM)
		return NULL;
	return found & SYMBOL_DEFINED ? &own_hooks : NULL;
}

static bool finish(struct profile *profile, GError **error)
{
	if (!is_wanted() || saw_calls)
		return true;
	profile_add_note(profile, NOTE_WARNING, NULL, "No calls were seen%s",
			 saw_code && !saw_instrumented ?
				 ": no code was built with -finstrument-functions. Build it so, "
				 "or leave out --calls for a profile of ticks." :
				 ".");
	return true;
}

const struct collector calls_collector = { .options = options,
					   .prepare = prepare,
					   .read = read_journal,
					   .finish = finish,
					   .is_wanted = is_wanted,
					   .examine = examine };
