// SPDX-License-Identifier: MIT
#include "views/views.h"

#include "heap/format.h"
#include "io/format.h"
#include "locks/format.h"
#include "mpi/format.h"
#include "profile/tracing.h"
#include "races/format.h"
#include "views/head.h"
#include "views/races.h"

/* The first is the default. */
static const struct view views[] = {
	{ "overview", "The ledger, and the hottest modules and functions", overview_build,
	  .head = HEAD_FULL, .is_stacks = true },
	{ "summary", "The ten hottest functions", summary_build, .head = HEAD_BRIEF },
	{ "ledger", "Where every tick went, and what detail was lost", .head = HEAD_LEDGER },
	{ "modules", "Executables, libraries, the kernel and its modules", .build = modules_build },
	{ "functions", "Ticks in each function, and in all it calls", .build = functions_build },
	{ "lines", "Source lines", .build = lines_build },
	{ "pcs", "Offsets in the code", .build = pcs_build, .of_machine_code = true },
	{ "ticks", "A table of offsets for each module", ticks_build, .head = HEAD_FULL,
	  .of_machine_code = true },
	{ "timeline", "The load over time, and what was hottest when", .build = timeline_build },
	{ "waits", "What threads wait for, if recorded with --wall or --off-cpu",
	  .build = waits_build },
	{ "memory", "Cache lines, pages, mappings and false sharing, with --data", memory_build,
	  .argument = "[TABLE]", .optional = true },
	{ "stats", "Times, peak memory, faults, switches and I/O of each process",
	  .build = stats_build },
	{ "programs", "Processes added up by name, and their number", .build = programs_build },
	{ "processes", "Processes, with their command lines", .build = processes_build },
	{ "threads", "Threads, if recorded with --by thread or --wall", .build = threads_build },
	{ "cpus", "CPUs, if recorded with --by cpu", .build = cpus_build },
	{ "tags", "What tick hooks returned, if recorded with --hooks", .build = tags_build },
	{ "labels", "The values of a label such as unit, or of every label", labels_build,
	  .argument = "[LABEL]", .optional = true },
	{ "callers", "Who calls a function, and what it calls", callers_build,
	  .argument = "FUNCTION" },
	{ "callees", "What a function calls", callees_build, .argument = "FUNCTION" },
	{ "tree", "The call tree, from the entry down or --bottom-up", .build = tree_build,
	  .is_stacks = true },
	{ "timers", "The program's own timers, as a tree for each thread", timers_build,
	  .of_timers = true, .is_stacks = true },
	{ "imbalance", "Timers across threads and processes; functions across ranks",
	  imbalance_build, .of_timers = true },
	{ "regions", "Ticks inside each timer", .build = regions_build },
	{ "source", "The source of a function, or of the hottest, with ticks", source_build,
	  .argument = "[FUNCTION]", .optional = true },
	{ "disasm", "The same for machine code", disasm_build, .argument = "[FUNCTION]",
	  .optional = true, .of_machine_code = true },
	{ "remarks", "Hot loops and calls that the compiler did not optimise",
	  .build = remarks_build, .of_machine_code = true },
	{ "instructions", "The mix of instructions, by class and mnemonic", instructions_build,
	  .of_machine_code = true },
	{ "data", "The types and fields that the time goes to", data_build,
	  .of_machine_code = true },
	{ "layout", "A struct's fields, holes and cache lines, with ticks", layout_build,
	  .argument = "TYPE", .of_machine_code = true },
	{ "order", "A module's functions, hottest first, for lld or gold", order_build,
	  .write_text = order_write, .of_machine_code = true },
	{ "heap", "Allocations and their peak, if recorded with --heap", heap_build,
	  .value = HEAP_ALLOCATED, .is_stacks = true },
	{ "leaks", "What was still allocated at exit, with --heap", leaks_build, .value = HEAP_LIVE,
	  .is_stacks = true },
	{ "io", "Calls, bytes and time by file and stack, with --io", io_build, .value = IO_TIME,
	  .is_stacks = true },
	{ "descriptors", "The same by descriptor", descriptors_build, .value = IO_TIME },
	{ "locks", "Waits, and cycles in the order of locks, with --locks", locks_build,
	  .value = LOCK_TIME, .is_stacks = true },
	{ "races", "Data races with both stacks, if recorded with --races", races_build,
	  .value = RACE_ACCESSES, .is_stacks = true },
	{ "mpi", "Calls, traffic and who waited for whom, with --mpi", mpi_build,
	  .value = VALUE_MPI_TIME, .is_stacks = true, .has_page = true },
	{ "calls", "Counts and times, if recorded with --calls or --jvm=exec", call_counts_build,
	  .value = VALUE_CALL_TIME, .is_stacks = true },
	{ "jvm-threads", "Java threads, if recorded with --jvm", jvm_threads_build,
	  .value = VALUE_JVM_THREADS },
	{ "jvm-gc", "Garbage collections, with --jvm=gc", jvm_gc_build,
	  .value = VALUE_JVM_GC_TIME },
	{ "jvm-alloc", "Objects allocated and freed, with --jvm=alloc", jvm_alloc_build,
	  .value = VALUE_JVM_ALLOC_SPACE, .is_stacks = true },
	{ "jvm-live", "Live objects at exit, with --jvm=fields", jvm_live_build,
	  .value = VALUE_JVM_LIVE_SPACE, .is_stacks = true },
	{ "jvm-fields", "The same, and the fields and arrays that hold them", jvm_fields_build,
	  .value = VALUE_JVM_LIVE_SPACE },
};

const struct view *view_find(const char *name, GError **error)
{
	g_autoptr(GString) names = g_string_new(NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(views); i++) {
		if (!name || !g_ascii_strcasecmp(name, views[i].name))
			return &views[i];
		g_string_append_printf(names, "%s%s", i ? ", " : "", views[i].name);
	}
	error_usage(error, "unknown view '%s'; choose one of %s", name, names->str);
	return NULL;
}

char *view_summaries(void)
{
	GString *text = g_string_new(NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(views); i++) {
		g_autofree char *usage = g_strjoin(" ", views[i].name, views[i].argument, NULL);

		g_string_append_printf(text, "  %-18s %s\n", usage, views[i].summary);
	}
	return g_string_free(text, false);
}

struct document *view_build(const struct view *view, struct selection *selection, GError **error)
{
	g_autoptr(Document) document = document_new(view->name);

	head_build(selection, document, selection->options->brief ? HEAD_BRIEF : view->head);
	if (view->build && !view->build(selection, document, error))
		return NULL;
	return g_steal_pointer(&document);
}
