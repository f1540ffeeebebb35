// SPDX-License-Identifier: MIT
/* record --jvm: its options, and the JVM's threads and collections. */
#include "collect/jvm.h"

#include <string.h>

#include "base/option.h"
#include "collect/calls.h"
#include "collect/timeline.h"
#include "jvm/format.h"
#include "profile/tracing.h"

/* Not for the agent, which logs calls whenever there is a timeline and exec is not light. */
#define WANTS_TIMELINE (1U << 31)

static const struct {
	const char *word;
	unsigned int features;
	const char *value;
	const char *view;
} words[] = {
	{ "exec", JVM_EXEC, VALUE_CALL_TIME, "calls" },
	{ "exec:light", JVM_EXEC | JVM_EXEC_LIGHT, VALUE_CALL_TIME, "calls" },
	{ "exec:full", JVM_EXEC | WANTS_TIMELINE, VALUE_CALL_TIME, "calls" },
	/* It leaves the program its speed, so reports still show ticks by default. */
	{ "gc", JVM_GC, NULL, "jvm-gc" },
	{ "alloc", JVM_ALLOC, VALUE_JVM_ALLOC_SPACE, "jvm-alloc" },
	{ "fields", JVM_FIELDS, VALUE_JVM_LIVE_SPACE, "jvm-fields" },
};

BLIND_SPOT(embedded, "--jvm did not get into the JVM that is embedded in ",
	   ". Start it with JAVA_TOOL_OPTIONS=-agentlib:profctl in its environment.");

static bool asked, saw_jvm;
static unsigned int features;
static const char *first_value, *first_view;
static char **classes;

static bool parse_word(const char *word, GError **error)
{
	for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
		if (g_ascii_strcasecmp(word, words[i].word))
			continue;
		features |= words[i].features;
		if (!first_value) {
			first_value = words[i].value;
			first_view = words[i].view;
		}
		return true;
	}
	return error_usage(error,
			   "--jvm: '%s' is none of exec, exec:light, exec:full, gc, alloc and "
			   "fields; a command goes after --",
			   word);
}

static gboolean parse_features(const char *option, const char *value, void *data, GError **error)
{
	g_auto(GStrv) list = g_strsplit(value ?: "", ",", 0);

	asked = true;
	for (char **word = list; *word; word++) {
		if (!parse_word(g_strstrip(*word), error))
			return false;
	}
	return true;
}

static const GOptionEntry options[] = {
	{ "jvm", 0, G_OPTION_FLAG_OPTIONAL_ARG | OPTION_LIST, G_OPTION_ARG_CALLBACK, parse_features,
	  "Name Java's compiled methods and threads, and trace what is listed",
	  "exec,gc,alloc,fields" },
	{ "jvm-classes", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &classes,
	  "Trace the methods of only these classes or packages; -PATTERN leaves out",
	  "PATTERN,..." },
	G_OPTION_ENTRY_NULL,
};

static bool set_classes(struct launch *launch, GError **error)
{
	g_autofree char *given = classes ? g_strjoinv(",", classes) : NULL;
	g_auto(GStrv) patterns = g_strsplit(given ?: "", ",", 0);
	g_autofree char *list = NULL;

	if (classes && !(features & JVM_EXEC))
		return error_usage(error, "--jvm-classes filters traced methods; add --jvm=exec");
	for (char **pattern = patterns; *pattern; pattern++) {
		g_strdelimit(g_strstrip(*pattern), "/", '.');
		if (!**pattern || !strcmp(*pattern, "-"))
			return error_usage(error, "--jvm-classes: '%s' has an empty pattern",
					   given);
	}
	list = g_strjoinv(",", patterns);
	launch_setenv(launch, JVM_CLASSES_VARIABLE, list);
	return true;
}

static bool begin_visit(pid_t pid, GError **error)
{
	g_autofree char *library = launch_locate("jvm-visitor", error);

	return library && jvm_visit_begin(pid, library, features, error);
}

static const struct visitor visitor = { begin_visit, jvm_visit_end };

static bool prepare(struct launch *launch, GError **error)
{
	g_autofree char *number = g_strdup_printf("%u", features & ~WANTS_TIMELINE);

	if (!asked && !classes)
		return true;
	if (features & JVM_EXEC_LIGHT && features & WANTS_TIMELINE)
		return error_usage(error, "--jvm: choose one of exec:light and exec:full");
	if (!set_classes(launch, error))
		return false;
	if (features & WANTS_TIMELINE)
		trace_request();
	if (features & JVM_EXEC)
		launch_enable(launch, "--jvm=exec", first_value, first_view);
	else
		launch_enable_visits(launch, "--jvm", first_value, first_view, &visitor);
	launch_setenv(launch, JVM_FEATURES_VARIABLE, number);
	if (launch_preload(launch, "jvm", error))
		return true;
	g_prefix_error(error, "--jvm needs the agent, which is built only where a JDK is found: ");
	return false;
}

const struct stack *jvm_subject(struct profile *profile, const char *name)
{
	struct location *location = calls_named_location(profile, "[jvm]", name, NULL, 0);

	return profile_stack(profile, &location, 1, STACK_NONE);
}

static void add_thread(struct journal_reader *journal, struct profile *profile,
		       const struct jvm_thread *thread)
{
	static const struct value_type type = { VALUE_JVM_THREADS, "count" };
	const char *name = reader_text(journal, thread->name);
	const struct label labels[] = {
		{ LABEL_THREAD, .text = name },
		{ LABEL_GROUP, .text = reader_text(journal, thread->group) },
		{ LABEL_PRIORITY, .number = thread->priority, .unit = "priority" },
		{ LABEL_DAEMON, .text = thread->is_daemon ? "yes" : "no" },
		{ LABEL_TID, .number = thread->tid },
	};

	reader_add(journal, jvm_subject(profile, "[thread]"),
		   reader_labels(journal, 0, labels, G_N_ELEMENTS(labels) - !thread->tid), &type,
		   (int64_t[]){ 1 }, 1);
	if (profile->timeline)
		trace_name_thread(journal, thread->tid, name);
}

static void add_collection(struct journal_reader *journal, struct profile *profile,
			   const struct jvm_collection *collection)
{
	static const struct value_type type = { VALUE_JVM_GC_TIME, "nanoseconds" };
	uint64_t origin_ns = reader_header(journal)->start_ns;
	const struct label labels[] = {
		{ LABEL_GC_START, .number = (int64_t)(collection->start_ns - origin_ns),
		  .unit = "nanoseconds" },
		{ LABEL_GC_END, .number = (int64_t)(collection->end_ns - origin_ns),
		  .unit = "nanoseconds" },
	};

	reader_add(journal, jvm_subject(profile, "[collection]"),
		   reader_labels(journal, 0, labels, G_N_ELEMENTS(labels)), &type,
		   (int64_t[]){ (int64_t)(collection->end_ns - collection->start_ns) }, 1);
	if (profile->timeline)
		trace_add(trace_row(journal, TIMELINE_GC, 0, "Garbage collection"),
			  calls_named_subject(profile, "[jvm]", "GC"), collection->start_ns,
			  collection->end_ns);
}

/* The JDK's launcher has the agent's options. If that is not loaded, no JVM was started. */
static void check_for_embedded(struct journal_reader *journal)
{
	const struct journal_object *object;

	reader_for_each(journal, object, JOURNAL_OBJECT) {
		const char *path = reader_text(journal, object->key.path);

		if (g_str_has_suffix(path, "/libjli.so"))
			return;
		if (g_str_has_suffix(path, "/libjvm.so")) {
			reader_lacks(journal, &embedded, reader_header(journal)->process);
			saw_jvm = true;
		}
	}
}

static void read_journal(struct journal_reader *journal, struct profile *profile)
{
	const struct jvm_machine *machine = reader_next(journal, NULL, JVM_MACHINE,
							sizeof(*machine));
	const struct jvm_collection *collection;
	const struct jvm_thread *thread;

	if (!machine && asked)
		check_for_embedded(journal);
	if (!machine)
		return;
	saw_jvm = true;
	jvm_name_ticks(journal, profile);
	reader_for_each(journal, thread, JVM_THREAD) {
		if (thread->name)
			add_thread(journal, profile, thread);
	}
	reader_for_each(journal, collection, JVM_COLLECTION) {
		if (collection->end_ns > collection->start_ns)
			add_collection(journal, profile, collection);
	}
	jvm_read_allocations(journal, profile);
	if (machine->heap_walked)
		jvm_read_live_objects(journal, profile);
	else if (features & JVM_FIELDS)
		profile_add_note(profile, NOTE_WARNING, NOTE_TOPIC_INCOMPLETE,
				 "The live objects of process %u are not known: they are counted "
				 "as the JVM shuts down, and it did not get that far.",
				 reader_header(journal)->pid);
}

static bool finish(struct profile *profile, GError **error)
{
	if (asked && !saw_jvm)
		profile_add_note(profile, NOTE_WARNING, NULL,
				 "No JVM was started. A program that embeds one, rather than run "
				 "java, needs JAVA_TOOL_OPTIONS=-agentlib:profctl.");
	return true;
}

const struct collector jvm_collector = { .options = options,
					 .prepare = prepare,
					 .read = read_journal,
					 .finish = finish };
