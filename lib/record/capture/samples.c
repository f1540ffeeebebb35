// SPDX-License-Identifier: MIT
/* From the module's tree of nodes to the samples of a profile. */
#include "capture/capture.h"

#include <string.h>
#include <sys/utsname.h>

#include "capture/mappings.h"
#include "libprofctl/options.h"
#include "profile/timers.h"

/* A process and a thread give two each; then CPU, time, tag and region. */
#define MAX_LABELS 8

struct builder {
	const struct dump *dump;
	struct profile *profile;
	struct mappings *mappings;
	/* By node number, so that what many paths share is looked up once. */
	struct location **locations;
	const struct stack **stacks;
	GPtrArray *frames;
};

static const struct profctl_node *node_at(const struct builder *builder, uint32_t number)
{
	return builder->dump->nodes->pdata[number - 1];
}

static bool is_leaf_frame(const struct profctl_node *node)
{
	return node->kind == PROFCTL_NODE_BUCKET || node->kind == PROFCTL_NODE_TOTAL;
}

static bool frame_kind(const struct profctl_node *node, enum location_kind *kind)
{
	switch (node->kind) {
	case PROFCTL_NODE_RETURN:
		*kind = LOCATION_RETURN;
		return true;
	case PROFCTL_NODE_INTERRUPTED:
		*kind = LOCATION_INTERRUPTED;
		return true;
	case PROFCTL_NODE_BUCKET:
		*kind = LOCATION_BUCKET;
		return true;
	case PROFCTL_NODE_TOTAL:
		*kind = LOCATION_TOTAL;
		return true;
	default:
		return false;
	}
}

static enum stack_end stack_end_of(const struct profctl_node *node)
{
	if (node->id == PROFCTL_STACK_COMPLETE)
		return STACK_COMPLETE;
	return node->id == PROFCTL_STACK_CUT ? STACK_CUT : STACK_BROKEN;
}

static bool add_frame(struct builder *builder, uint32_t number, GError **error)
{
	const struct profctl_node *node = node_at(builder, number);
	struct location **location = &builder->locations[number];
	enum location_kind kind;

	if (!frame_kind(node, &kind))
		return true;
	if (!*location) {
		struct mapping *mapping = mappings_get(builder->mappings, node->id);

		if (!mapping)
			return dump_fail(error, "a node is in an unknown code module");
		*location = profile_location(builder->profile, mapping, kind,
					     kind == LOCATION_TOTAL ? 0 : node->value);
	}
	g_ptr_array_add(builder->frames, *location);
	return true;
}

static const struct stack *build_stack(struct builder *builder, uint32_t leaf, GError **error)
{
	enum stack_end end = builder->dump->status.flags & PROFCTL_STACKS ? STACK_LOST : STACK_NONE;

	g_ptr_array_set_size(builder->frames, 0);
	for (uint32_t number = leaf; number; number = node_at(builder, number)->parent) {
		if (node_at(builder, number)->kind == PROFCTL_NODE_STACK)
			end = stack_end_of(node_at(builder, number));
		else if (!add_frame(builder, number, error))
			return NULL;
	}
	return profile_stack(builder->profile, (struct location **)builder->frames->pdata,
			     builder->frames->len, end);
}

static size_t task_labels(const struct builder *builder, const struct profctl_node *node,
			  const char *id_key, const char *name_key, struct label *labels)
{
	char comm[sizeof(node->comm) + 1] = "";

	memcpy(comm, node->comm, sizeof(node->comm));
	labels[0] = (struct label){ .key = id_key, .number = node->id };
	labels[1] = (struct label){ .key = name_key,
				    .text = profile_string(builder->profile, comm) };
	return 2;
}

/* Returns how many labels the node stands for. */
static size_t node_labels(const struct builder *builder, const struct profctl_node *node,
			  struct label *labels)
{
	uint64_t start = builder->dump->status.start_ns;

	switch (node->kind) {
	case PROFCTL_NODE_PROCESS:
		return task_labels(builder, node, LABEL_PID, LABEL_PROCESS, labels);
	case PROFCTL_NODE_THREAD:
		return task_labels(builder, node, LABEL_TID, LABEL_THREAD, labels);
	case PROFCTL_NODE_CPU:
		*labels = (struct label){ .key = LABEL_CPU, .number = node->id };
		return 1;
	case PROFCTL_NODE_TIME:
		/* The first slice may have begun before the session was turned on. */
		*labels = (struct label){ .key = LABEL_TIME,
					  .number = (int64_t)(MAX(node->value, start) - start) };
		return 1;
	case PROFCTL_NODE_REGION:
		*labels = (struct label){ .key = LABEL_REGION, .number = (int64_t)node->value };
		return 1;
	case PROFCTL_NODE_TAG:
		*labels = (struct label){ .key = LABEL_TAG, .number = (int64_t)node->value };
		return 1;
	default:
		return 0;
	}
}

static bool add_sample(struct builder *builder, uint32_t last, GError **error)
{
	struct label labels[MAX_LABELS + 2];
	uint32_t leaf = last;
	size_t count = 0;

	while (!is_leaf_frame(node_at(builder, leaf))) {
		count += node_labels(builder, node_at(builder, leaf), labels + count);
		if (count > MAX_LABELS)
			return dump_fail(error, "a tick has too many labels");
		leaf = node_at(builder, leaf)->parent;
		if (!leaf)
			return dump_fail(error, "a tick has no place");
	}
	if (!builder->stacks[leaf])
		builder->stacks[leaf] = build_stack(builder, leaf, error);
	if (!builder->stacks[leaf])
		return false;
	profile_add_ticks(builder->profile, builder->stacks[leaf],
			  count ? profile_labels(builder->profile, labels, count) : NULL,
			  node_at(builder, last)->ticks);
	return true;
}

static bool add_samples(struct profile *profile, const struct dump *dump, struct mappings *mappings,
			GError **error)
{
	g_autofree struct location **locations = g_new0(struct location *, dump->nodes->len + 1);
	g_autofree const struct stack **stacks = g_new0(const struct stack *, dump->nodes->len + 1);
	g_autoptr(GPtrArray) frames = g_ptr_array_new();
	struct builder builder = { dump, profile, mappings, locations, stacks, frames };

	for (uint32_t number = 1; number <= dump->nodes->len; number++) {
		if (node_at(&builder, number)->ticks && !add_sample(&builder, number, error))
			return false;
	}
	return true;
}

char *capture_quote_command(char *const *argv)
{
	GString *line = g_string_new(NULL);

	for (char *const *word = argv; *word; word++) {
		bool is_plain = **word && !strpbrk(*word, " \t\n'\"\\$`&|;<>()*?[]{}#~!");
		g_autofree char *typed = is_plain ? g_strdup(*word) : g_shell_quote(*word);

		g_string_append_printf(line, "%s%s", word == argv ? "" : " ", typed);
	}
	return g_string_free(line, FALSE);
}

static char *command_of(uint32_t pid)
{
	g_autofree char *path = g_strdup_printf("/proc/%u/cmdline", pid);
	g_autoptr(GPtrArray) argv = g_ptr_array_new();
	g_autofree char *words = NULL;
	size_t length;

	if (!g_file_get_contents(path, &words, &length, NULL))
		length = 0;
	for (size_t offset = 0; offset < length; offset += strlen(words + offset) + 1)
		g_ptr_array_add(argv, words + offset);
	g_ptr_array_add(argv, NULL);
	return capture_quote_command((char **)argv->pdata);
}

static void describe_scope(struct profile *profile, const struct profctl_status *status)
{
	g_autofree char *command = NULL;
	g_autofree char *scope = NULL;

	if (!(status->flags & PROFCTL_USER)) {
		profile->scope = profile_string(profile, status->flags & PROFCTL_CGROUP ? "cgroup" :
											  "system");
		return;
	}
	scope = g_strdup_printf("process %u", status->pid);
	profile->scope = profile_string(profile, scope);
	/* Once the target is gone, its number may be another's. */
	if (status->state & PROFCTL_STATE_TARGET_EXITED)
		return;
	command = command_of(status->pid);
	profile->command = profile_string(profile, command);
}

static void describe(struct profile *profile, const struct profctl_status *status)
{
	struct utsname machine;

	describe_scope(profile, status);
	if (!uname(&machine)) {
		profile->host = profile_string(profile, machine.nodename);
		profile->kernel_release = profile_string(profile, machine.release);
	}
	profile->start_ns = status->start_realtime_ns;
	profile->duration_ns = status->on_ns;
	profile->slice_ns = status->slice_ns;
	profile->max_depth = status->depth;
}

static void explain_empty_tables(struct profile *profile, const struct profctl_status *status)
{
	if (!status->start_ns)
		profile_add_note(profile, NOTE_HINT, NULL,
				 "The session was not on; start it with 'profctl on'.");
	else if (!status->ledger.taken && status->event == PROFCTL_EVENT_CPU_TIME)
		profile_add_note(
			profile, NOTE_HINT, NULL,
			"The target hardly ran, if at all. Record for longer, or see where "
			"it waits with --off-cpu.");
	else if (status->ledger.miss && !status->ledger.user && !status->ledger.kernel)
		profile_add_note(profile, NOTE_WARNING, NULL,
				 "No tick fell in the measured code. Record without --only, and "
				 "'profctl report modules' lists the names that it takes.");
}

static void add_notes(struct profile *profile, const struct dump *dump)
{
	explain_empty_tables(profile, &dump->status);
	if (!(dump->status.flags & PROFCTL_USEKP))
		profile_add_note(profile, NOTE_HINT, NULL,
				 "With --no-tables only the ledger is kept.");
	for (size_t i = 0; i < dump->modules->len; i++) {
		const struct code_module *module = dump->modules->pdata[i];

		if (module->info.flags & PROFCTL_MODULE_TABLE_REFUSED)
			profile_add_note(profile, NOTE_WARNING, NULL,
					 "Stacks end in %s, whose unwind table found no room; "
					 "raise --memory.",
					 *module->name ? module->name : "the vDSO");
	}
}

static const char *event_of(const struct profctl_status *status)
{
	if (status->event == PROFCTL_EVENT_OFF_CPU_TIME)
		return PROFILE_EVENT_OFF_CPU_TIME;
	return profctl_event_name(status->event) ?: "events";
}

struct profile *capture_profile(const struct dump *dump, const struct code_source *source,
				GError **error)
{
	g_autoptr(Profile) profile = profile_new_ticks(event_of(&dump->status),
						       dump->status.period);
	g_autoptr(Mappings) mappings = mappings_new(profile, dump, source);

	if (!dump->status.id) {
		dump_fail(error, "it has no status");
		return NULL;
	}
	if (!add_samples(profile, dump, mappings, error))
		return NULL;
	describe(profile, &dump->status);
	add_notes(profile, dump);
	mappings_name(mappings);
	profile_add_ledger(profile, &dump->status.ledger);
	return g_steal_pointer(&profile);
}
