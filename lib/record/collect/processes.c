// SPDX-License-Identifier: MIT
/* The processes whose events are not all there, and those that have none, with the cause. */
#include <errno.h>
#include <string.h>

#include "arch/cpu.h"
#include "collect/journal.h"

#define MAX_WARNINGS 100

#define UNSEEN(name, cause) GAP(name, "no events can be seen in ", ". " cause)

GAP(unfinished, "",
    " crashed, was killed or had not ended. What was collected until then is here.");
GAP(full, "there was no room for some events of ",
    ". Set TMPDIR to a folder with more space, or raise ulimit -f, -n or -v.");
GAP(damaged, "some events of ",
    " were overwritten, perhaps through a stray pointer, and are left out.");

UNSEEN(is_static, "Nothing can be loaded into a program that is statically linked; link it "
		  "dynamically.");
UNSEEN(is_static_go, "Nothing can be loaded into a Go program that is statically linked, and Go "
		     "does not go through libc in any case.");
UNSEEN(uses_musl, "The collectors cannot be loaded into a program that uses musl; build it with "
		  "glibc.");
UNSEEN(is_foreign, "The collectors can be loaded only into programs for " ARCH_NAME ".");
UNSEEN(is_privileged,
       "Nothing can be loaded into a program that gains privileges, by "
       "set-user-ID, set-group-ID or file capabilities; record a copy without them.");
UNSEEN(lacks_environment, "It takes LD_PRELOAD and " JOURNAL_FOLDER_VARIABLE ", and they were "
			  "removed from the environment; pass them on, or put profctl record after "
			  "what clears it.");
UNSEEN(lacks_libraries, "The collectors' libraries were out of reach, as after a chroot or a "
			"change of user; make profctl's folder readable there.");
UNSEEN(lacks_folder, "The folder for events was out of reach, as after a chroot or with a private "
		     "/tmp; set TMPDIR to one that can be reached from there.");
UNSEEN(is_unexplained, "The collectors did not start there: the program may have failed to "
		       "load, or be statically linked or set-user-ID.");

struct starts {
	struct losses *losses;
	/* From a pid to the header of the last journal that the preloaded library made for it. */
	GHashTable *latest;
	/* From a program's path to the loss that its file explains, or NULL. */
	GHashTable *causes;
	bool has_unseen;
};

static void check_journal(struct journal_reader *journal, const struct outcome *outcome)
{
	const struct journal_header *header = reader_header(journal);
	g_autofree char *name = g_strdup_printf("%s (process %u)", header->process, header->pid);
	/* Some runtimes exit by a system call of their own. */
	bool is_known_to_have_exited = header->pid == outcome->pid && outcome->exited;

	if (header->state == JOURNAL_RUNNING && header->flags & JOURNAL_SEES_END &&
	    !is_known_to_have_exited)
		reader_lacks(journal, &unfinished, name);
	if (header->refused)
		reader_lacks(journal, &full, name);
	if (journal->is_damaged)
		reader_lacks(journal, &damaged, name);
}

static GHashTable *index_latest(GPtrArray *journals)
{
	GHashTable *latest = g_hash_table_new(NULL, NULL);

	for (unsigned int i = 0; i < journals->len; i++) {
		const struct journal_header *header = reader_header(journals->pdata[i]);

		if (header->flags & JOURNAL_SEES_END)
			g_hash_table_insert(latest, GUINT_TO_POINTER(header->pid), (void *)header);
	}
	return latest;
}

static const struct loss *ask_collectors(const char *program)
{
	for (const struct collector *const *each = collectors; *each; each++) {
		const struct loss *loss = NULL;

		if ((*each)->blame && (*each)->is_wanted())
			loss = (*each)->blame(program);
		if (loss)
			return loss;
	}
	return &is_unexplained;
}

/* NULL too if the program is gone, or is not found from record's own folder and PATH. */
static const struct loss *blame_file(const char *program)
{
	g_autoptr(ElfFile) file = object_open_program(program);
	g_autofree char *linker = file ? object_linker(file) : NULL;

	if (!file)
		return NULL;
	if (!object_is_native(file))
		return &is_foreign;
	if (!linker)
		return object_is_go(file) ? &is_static_go : &is_static;
	if (strstr(linker, "/ld-musl-"))
		return &uses_musl;
	return object_is_privileged(file) ? &is_privileged : NULL;
}

static const struct loss *find_cause(struct starts *starts, const char *program, uint32_t obstacle)
{
	void *cause;

	/* There the path may mean another file. */
	if (obstacle == JOURNAL_NO_LIBRARIES)
		return &lacks_libraries;
	if (!g_hash_table_lookup_extended(starts->causes, program, NULL, &cause)) {
		cause = (void *)blame_file(program);
		g_hash_table_insert(starts->causes, (void *)program, cause);
	}
	if (cause)
		return cause;
	if (obstacle == JOURNAL_NO_ENVIRONMENT)
		return &lacks_environment;
	return obstacle == JOURNAL_NO_FOLDER ? &lacks_folder : ask_collectors(program);
}

static void check_start(struct starts *starts, const struct journal_exec *exec, const char *name,
			const char *file)
{
	const struct journal_header *header = g_hash_table_lookup(starts->latest,
								  GUINT_TO_POINTER(exec->pid));

	if (!exec->pid || (header && header->start_ns >= exec->time_ns))
		return;
	losses_add(starts->losses, find_cause(starts, *file ? file : name, exec->obstacle), name);
	starts->has_unseen = true;
}

static void check_starts(struct starts *starts, struct journal_reader *journal)
{
	const struct journal_record *record = NULL;

	while ((record = reader_next(journal, record, JOURNAL_EXEC,
				     offsetof(struct journal_exec, file)))) {
		struct journal_exec exec = {};

		memcpy(&exec, record, MIN(record->size, sizeof(exec)));
		check_start(starts, &exec, reader_text(journal, exec.path),
			    reader_text(journal, exec.file));
	}
}

static void check_descendants(struct journal_reader *journal, struct profile *profile)
{
	const struct journal_spares *spares = reader_next(journal, NULL, JOURNAL_SPARES,
							  sizeof(*spares));

	if (!spares || !spares->lost)
		return;
	profile_add_note(profile, NOTE_WARNING, NOTE_TOPIC_INCOMPLETE,
			 "The profile is incomplete: %u of the processes that %s forked could not "
			 "create a file in TMPDIR (%s), as in a chroot, and %s.",
			 spares->lost, reader_header(journal)->process,
			 g_strerror((int)MIN(spares->cause, EHWPOISON)),
			 !spares->count ? "ulimit -f or the file system allows no spare journals" :
			 spares->taken > spares->count ? "all its spare journals were taken" :
							 "could not map a spare journal");
}

static void pass_on_warnings(struct journal_reader *journal, struct profile *profile)
{
	const struct journal_text *warning;
	unsigned int count = 0;

	reader_for_each(journal, warning, JOURNAL_WARNING) {
		size_t room = warning->record.size - sizeof(*warning);

		if (count++ < MAX_WARNINGS)
			profile_add_note(profile, NOTE_WARNING, NULL, "%.*s", (int)room,
					 warning->text);
	}
}

static void suggest_alternatives(struct profile *profile)
{
	for (const struct collector *const *each = collectors; *each; each++) {
		if ((*each)->alternative && (*each)->is_wanted())
			profile_add_note(profile, NOTE_HINT, NULL, "%s", (*each)->alternative);
	}
}

void collect_check_processes(GPtrArray *journals, const struct outcome *outcome,
			     struct losses *losses, struct profile *profile)
{
	g_autoptr(GHashTable) latest = index_latest(journals);
	g_autoptr(GHashTable) causes = g_hash_table_new(g_str_hash, g_str_equal);
	struct starts starts = { .losses = losses, .latest = latest, .causes = causes };

	if (outcome->preloaded)
		check_start(&starts, &(struct journal_exec){ .pid = outcome->pid },
			    outcome->program, "");
	for (unsigned int i = 0; i < journals->len; i++) {
		struct journal_reader *journal = journals->pdata[i];

		check_journal(journal, outcome);
		check_descendants(journal, profile);
		check_starts(&starts, journal);
		pass_on_warnings(journal, profile);
	}
	if (starts.has_unseen)
		suggest_alternatives(profile);
}
