// SPDX-License-Identifier: MIT
#include "capture/descriptions.h"

#include <string.h>

#include "base/quote.h"
#include "target/cgroup_names.h"
#include "target/proc.h"

static const char *const keys[DESCRIPTION_MAX_LABELS] = { LABEL_COMMAND, LABEL_CONTAINER,
							  LABEL_UNIT };

/* The profile's strings, one for each key; "" where there is none. */
struct texts {
	const char *of[DESCRIPTION_MAX_LABELS];
};

/* All the processes that have had one number and name. */
struct namesakes {
	uint32_t pid;
	char comm[PROFCTL_COMM_SIZE];
	struct texts texts;
};

struct descriptions {
	GHashTable *namesakes;
};

static guint hash_namesakes(const void *key)
{
	return ((const struct namesakes *)key)->pid;
}

static gboolean are_namesakes(const void *left, const void *right)
{
	const struct namesakes *a = left, *b = right;

	return a->pid == b->pid && !strncmp(a->comm, b->comm, sizeof(a->comm));
}

/* The module cannot fault the arguments in, nor follow a title beyond them, but /proc does. */
static char *ask_process(const struct profctl_description *info)
{
	g_autoptr(GBytes) words = NULL;
	struct proc_stat stat;

	if (!proc_read_stat((pid_t)info->pid, PROC_WHOLE, &stat) ||
	    info->start_ns - stat.start_ns >= PROC_TIME_STEP_NS ||
	    strncmp(stat.comm, info->comm, sizeof(info->comm)) != 0)
		return NULL;
	words = proc_read_arguments((pid_t)info->pid);
	if (!g_bytes_get_size(words) || g_bytes_get_size(words) > PROFCTL_MAX_ARGUMENTS_SIZE)
		return NULL;
	return quote_arguments(g_bytes_get_data(words, NULL), g_bytes_get_size(words));
}

static char *command_of(const struct profctl_description *info, const char *arguments)
{
	bool is_cut = info->flags & PROFCTL_DESCRIPTION_CUT;
	g_autofree char *words = NULL;

	if (!info->arguments_size || (is_cut && info->arguments_size < PROFCTL_MAX_ARGUMENTS_SIZE))
		words = ask_process(info);
	if (words)
		return g_steal_pointer(&words);
	words = quote_arguments(arguments, info->arguments_size);
	return g_strconcat(words, *words && is_cut ? "..." : "", NULL);
}

static struct texts read_texts(struct profile *profile, const struct profctl_description *info,
			       bool keeps_commands)
{
	const char *bytes = (const char *)info + info->size;
	g_autofree char *cgroup = g_strndup(bytes, info->cgroup_size);
	g_autofree char *command = keeps_commands ? command_of(info, bytes + info->cgroup_size) :
						    NULL;
	g_autofree char *container = cgroup_container(cgroup);
	g_autofree char *unit = cgroup_unit(cgroup);

	return (struct texts){ { profile_string(profile, command ?: ""),
				 profile_string(profile, container ?: ""),
				 profile_string(profile, unit ?: "") } };
}

static void add(GHashTable *all, const struct profctl_description *info, struct texts texts)
{
	struct namesakes like = { .pid = info->pid, .texts = texts }, *known;

	memcpy(like.comm, info->comm, sizeof(like.comm));
	known = g_hash_table_lookup(all, &like);
	if (!known) {
		g_hash_table_add(all, g_memdup2(&like, sizeof(like)));
		return;
	}
	for (size_t i = 0; i < DESCRIPTION_MAX_LABELS; i++) {
		if (strcmp(known->texts.of[i], texts.of[i]) != 0)
			known->texts.of[i] = "";
	}
}

struct descriptions *descriptions_new(struct profile *profile, const struct dump *dump)
{
	struct descriptions *descriptions = g_new(struct descriptions, 1);

	descriptions->namesakes = g_hash_table_new_full(hash_namesakes, are_namesakes, g_free,
							NULL);
	for (unsigned int i = 0; dump->descriptions && i < dump->descriptions->len; i++) {
		const struct profctl_description *info = dump->descriptions->pdata[i];

		add(descriptions->namesakes, info,
		    read_texts(profile, info, dump->status.flags & PROFCTL_ARGUMENTS));
	}
	return descriptions;
}

void descriptions_free(struct descriptions *descriptions)
{
	g_hash_table_unref(descriptions->namesakes);
	g_free(descriptions);
}

size_t descriptions_labels(const struct descriptions *descriptions,
			   const struct profctl_node *process, struct label *labels)
{
	struct namesakes like = { .pid = process->id };
	const struct namesakes *known;
	size_t count = 0;

	memcpy(like.comm, process->comm, sizeof(like.comm));
	known = g_hash_table_lookup(descriptions->namesakes, &like);
	for (size_t i = 0; known && i < DESCRIPTION_MAX_LABELS; i++) {
		if (*known->texts.of[i])
			labels[count++] = (struct label){ .key = keys[i],
							  .text = known->texts.of[i] };
	}
	return count;
}

size_t descriptions_copy_labels(const struct label_set *set, struct label *labels)
{
	size_t count = 0;

	for (size_t i = 0; i < DESCRIPTION_MAX_LABELS; i++) {
		const struct label *label = label_set_find(set, keys[i]);

		if (label)
			labels[count++] = *label;
	}
	return count;
}
