// SPDX-License-Identifier: MIT
/* --races, and in which programs a race would have been heard of. */
#include "collect/collector.h"

#include <string.h>

#include "collect/races_reports.h"

#define UNCHECKED(name, cause) GAP(name, "no races can be seen in ", ". " cause)

UNCHECKED(is_stripped, "ThreadSanitizer is linked into it, and is found only by the program's "
		       "symbols; do not strip it.");
UNCHECKED(has_own_hooks, "Neither __tsan_on_report() nor __tsan::OnReport() is free there; leave "
			 "out the program's own, or link without --icf=all.");
UNCHECKED(is_protected, "The system does not let it change its own code, which --races takes; run "
			"it without MemoryDenyWriteExecute= or the like.");
UNCHECKED(is_silenced, "TSAN_OPTIONS turns reports off; take report_bugs out of it.");
UNCHECKED(is_only_linked, "It is linked with ThreadSanitizer, but none of its code is checked; "
			  "compile it with -fsanitize=thread too.");
UNCHECKED(did_not_start,
	  "It ended before main(), as it does if ThreadSanitizer finds an \"unexpected memory "
	  "mapping\"; put 'setarch -R' before the command, and lift any ulimit -v.");
BLIND_SPOT(is_plain, "Races were not looked for in ",
	   ", which ran threads but was not built with -fsanitize=thread.");

static const struct value_type types[] = { { RACE_ACCESSES, "count" },
					   { RACE_STACKS, "count" },
					   { RACE_CHECKS, "count" },
					   { RACE_SUPPRESSED, "count" } };

static gboolean wanted;

/* From the first journal of a recording until finish(). */
static struct races_code *code;
static bool has_checks;

static const GOptionEntry options[] = {
	{ "races", 0, 0, G_OPTION_ARG_NONE, &wanted,
	  "Record the data races of programs built with -fsanitize=thread", NULL },
	G_OPTION_ENTRY_NULL,
};

static bool is_wanted(void)
{
	return wanted;
}

/* Their hooks would take the place of the program's frame in a report, or never be called. */
static bool check_rivals(GError **error)
{
	static const struct collector *const rivals[] = { &heap_collector, &io_collector,
							  &locks_collector };

	for (size_t i = 0; i < G_N_ELEMENTS(rivals); i++) {
		if (rivals[i]->is_wanted())
			return error_usage(
				error,
				"--races cannot go with --%s, as ThreadSanitizer stands in "
				"for the same functions; record that on a build without it",
				rivals[i]->options->long_name);
	}
	return true;
}

static bool prepare(struct launch *launch, GError **error)
{
	if (!wanted)
		return true;
	launch_enable(launch, "--races", RACE_ACCESSES, "races");
	launch_expect(launch, types, G_N_ELEMENTS(types));
	return check_rivals(error) && launch_preload(launch, "races", error) &&
	       launch_preload(launch, "races-attach", error);
}

static void add_count(struct journal_reader *journal, const char *value, int64_t count)
{
	reader_add(journal, reader_stack(journal, 0), reader_labels(journal, 0, NULL, 0),
		   &(struct value_type){ value, "count" }, &count, 1);
}

/* Of an option that is given twice, the last counts. */
static bool turns_reports_off(const char *tsan_options)
{
	const char *last = g_strrstr(tsan_options, "report_bugs=");

	return last && g_regex_match_simple("^\\w+=['\"]?(0|no|false)", last, G_REGEX_RAW, 0);
}

/* A process that ended before it had listed its files gets the benefit of the doubt. */
static bool has_checked_code(struct journal_reader *journal)
{
	const struct journal_object *object;
	bool has_objects = false;

	reader_for_each(journal, object, JOURNAL_OBJECT) {
		if (races_code_may_be_checked(code, reader_text(journal, object->key.path)))
			return true;
		has_objects = true;
	}
	return !has_objects;
}

static const struct loss *find_obstacle(struct journal_reader *journal,
					const struct race_runtime *runtime)
{
	switch (runtime->state) {
	case RACE_RUNTIME_HEARD:
		if (turns_reports_off(reader_text(journal, runtime->options)))
			return &is_silenced;
		return has_checked_code(journal) ? NULL : &is_only_linked;
	case RACE_RUNTIME_TAKEN:
		return &has_own_hooks;
	case RACE_RUNTIME_PROTECTED:
		return &is_protected;
	default:
		return &is_stripped;
	}
}

/* The system's own programs, such as ninja, have threads too. A forked child lists no program. */
static bool is_threaded_user_program(struct journal_reader *journal)
{
	const struct journal_header *header = reader_header(journal);
	const struct journal_object *object;

	if (header->state != JOURNAL_EXITED || header->flags & JOURNAL_ONE_THREAD)
		return false;
	reader_for_each(journal, object, JOURNAL_OBJECT) {
		if (object->key.role == JOURNAL_OBJECT_PROGRAM)
			return !g_str_has_prefix(reader_text(journal, object->key.path), "/usr/");
	}
	return false;
}

static void read_runtime(struct journal_reader *journal)
{
	const struct race_runtime *runtime = reader_next(journal, NULL, JOURNAL_RACE_RUNTIME,
							 sizeof(*runtime));
	const struct loss *obstacle = runtime ? find_obstacle(journal, runtime) : NULL;

	if (!runtime && wanted && is_threaded_user_program(journal))
		obstacle = &is_plain;
	if (obstacle) {
		reader_lacks(journal, obstacle, reader_header(journal)->process);
	} else if (runtime) {
		add_count(journal, RACE_CHECKS, 1);
		has_checks = true;
	}
}

static void read_journal(struct journal_reader *journal, struct profile *profile)
{
	const struct race_suppressed *suppressed;
	const struct race_report *report;

	code = code ?: races_code_new();
	read_runtime(journal);
	reader_for_each(journal, report, JOURNAL_RACE_REPORT) {
		races_add_report(journal, profile, code, report);
		has_checks = true;
	}
	reader_for_each(journal, suppressed, JOURNAL_RACE_SUPPRESSED)
		add_count(journal, RACE_SUPPRESSED, suppressed->reports);
}

static bool finish(struct profile *profile, GError **error)
{
	bool is_blind = wanted && !has_checks;

	g_clear_pointer(&code, races_code_free);
	has_checks = false;
	if (!is_blind)
		return true;
	profile_add_note(
		profile, NOTE_WARNING, NOTE_TOPIC_INCOMPLETE,
		"The profile is incomplete: it has a command in which no program was checked for races.");
	return error_fail(error, "no program was checked for races; " RACES_HOW_TO_BUILD);
}

static const struct loss *blame(const char *program)
{
	g_autoptr(ElfFile) file = object_open_program(program);

	return file && races_code_has_sanitizer(file) ? &did_not_start : NULL;
}

const struct collector races_collector = { .options = options,
					   .prepare = prepare,
					   .read = read_journal,
					   .finish = finish,
					   .is_wanted = is_wanted,
					   .blame = blame };
