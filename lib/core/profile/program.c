// SPDX-License-Identifier: MIT
#include "profile/program.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* What speaks for a file being a process's program, in rising order. */
enum evidence {
	EVIDENCE_NONE,
	EVIDENCE_NO_LIBRARY,
	EVIDENCE_HAS_ENTRY, /* a complete stack starts in it */
	EVIDENCE_SAME_NAME,
};

/* All processes of one name. */
struct process {
	const char *name;
	double weight;
	bool has_user_code;
	const struct mapping *program;
	enum evidence evidence;
};

bool mapping_may_be_program(const struct mapping *mapping)
{
	return (mapping->kind == MAPPING_FILE || mapping->kind == MAPPING_UNKNOWN) &&
	       mapping->name[0] != '[' && !g_str_has_suffix(mapping->name, ".so") &&
	       !strstr(mapping->name, ".so.");
}

static enum evidence evidence_at(const struct stack *stack, uint32_t level, const char *process)
{
	const struct mapping *mapping = stack->locations[level]->mapping;

	if (!mapping_may_be_program(mapping))
		return EVIDENCE_NONE;
	/* The kernel cuts a process's name short. */
	if (*process && g_str_has_prefix(mapping->name, process))
		return EVIDENCE_SAME_NAME;
	return stack->end == STACK_COMPLETE && level == stack->depth - 1 ? EVIDENCE_HAS_ENTRY :
									   EVIDENCE_NO_LIBRARY;
}

static void study_stack(struct process *process, const struct stack *stack)
{
	for (uint32_t i = 0; i < stack->depth && process->evidence < EVIDENCE_SAME_NAME; i++) {
		const struct mapping *mapping = stack->locations[i]->mapping;
		enum evidence evidence = evidence_at(stack, i, process->name);

		process->has_user_code |= mapping->kind == MAPPING_FILE ||
					  mapping->kind == MAPPING_UNKNOWN ||
					  mapping->kind == MAPPING_ANON;
		if (evidence > process->evidence) {
			process->evidence = evidence;
			process->program = mapping;
		}
	}
}

/* Until its exec, a command that is being recorded is a copy of this program. */
static bool is_of_target(const struct sample *sample, const char *name, uint32_t pid)
{
	const struct label *label = label_set_find(sample->labels, LABEL_PID);

	return label && label->number == pid && strcmp(name, program_invocation_short_name) != 0;
}

/* Among the names that process @pid had or, if that is 0, among all that ran user code. */
static struct process heaviest_process(const struct profile *profile, uint32_t pid)
{
	g_autoptr(GHashTable) by_name = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	struct process none = { .name = "" }, *heaviest = &none;

	for (unsigned int i = 0; i < profile->samples->len; i++) {
		const struct sample *sample = profile->samples->pdata[i];
		const struct label *label = label_set_find(sample->labels, LABEL_PROCESS);
		const char *name = label && label->text ? label->text : none.name;
		struct process *process = g_hash_table_lookup(by_name, name);

		if (pid && !is_of_target(sample, name, pid))
			continue;
		if (!process) {
			process = g_memdup2(&(struct process){ .name = name }, sizeof(*process));
			g_hash_table_insert(by_name, (void *)name, process);
		}
		process->weight += (double)sample->values[profile->default_value];
		study_stack(process, sample->stack);
		if ((pid || process->has_user_code) &&
		    (heaviest == &none || process->weight > heaviest->weight))
			heaviest = process;
	}
	return *heaviest;
}

static const char *program_of(const struct process *process)
{
	return process->program ? process->program->path : process->name;
}

void profile_set_program(struct profile *profile, uint32_t pid, const char *started)
{
	struct process process = heaviest_process(profile, pid);
	g_autofree char *name = started ? g_path_get_basename(started) : NULL;
	g_autofree char *real = started ? realpath(started, NULL) : NULL;

	if (started && process.evidence < EVIDENCE_HAS_ENTRY &&
	    g_str_has_prefix(name, process.name))
		profile->program = profile_string(profile, real ?: started);
	else
		profile->program = profile_string(profile, program_of(&process));
}

const char *profile_main_program(const struct profile *profile)
{
	struct process process;

	if (*profile->program)
		return profile->program;
	process = heaviest_process(profile, 0);
	return program_of(&process);
}
