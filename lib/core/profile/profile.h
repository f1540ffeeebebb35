/* SPDX-License-Identifier: MIT */
/*
 * The profile: what every collector writes and every view reads.
 *
 *	sample -> stack -> location -> mapping
 *	       -> labels            -> lines -> function
 *
 * The profile owns every object and string that is reached from it, until profile_free(). The
 * calls below copy their arguments; a string assigned to a field must come from profile_string().
 * Objects are interned: asking twice for the same one gives the same pointer, and equal samples
 * add up. Each has an @index, its place in the profile's array. No string is NULL, though in a
 * template NULL stands for "". A profile has no locks.
 *
 * Idle ticks are in the ledger only. The samples hold all others, misses and drops included, so
 * every share in a report is a share of the ticks that were not idle.
 */
#ifndef PROFILE_PROFILE_H
#define PROFILE_PROFILE_H

#include <stdint.h>

#include <linux/profctl.h>

#include "base/error.h"

#define PROFILE_MAX_VALUES 32

/* Kinds of profile. Only profiles of one kind and event can be merged or compared. */
#define PROFILE_KIND_TICKS "ticks"
#define PROFILE_KIND_EVENTS "events" /* from inside a program, with no ticks beside them */
#define PROFILE_KIND_EXACT "exact counts" /* of every event, as a simulator has them */

/* What the engines of ours call themselves. The module adds its release. */
#define PROFILE_ENGINE_MODULE "profctl.ko"
#define PROFILE_ENGINE_PERF "perf_event_open"

/* The events that are measured in nanoseconds. Any other, such as "cycles", is a count. */
#define PROFILE_EVENT_CPU_TIME "cpu-time"
#define PROFILE_EVENT_OFF_CPU_TIME "off-cpu-time"
#define PROFILE_EVENT_WALL_TIME "wall-time"

/* The comments say what offsets are counted from. The numbers are saved in files. */
enum mapping_kind {
	MAPPING_UNKNOWN = 0, /* from another tool's file */
	MAPPING_FILE = PROFCTL_MODULE_FILE, /* the start of the file */
	MAPPING_KERNEL = PROFCTL_MODULE_KERNEL, /* _stext */
	MAPPING_KMOD = PROFCTL_MODULE_KMOD, /* the start of its text, or of its init text */
	MAPPING_KERNEL_JIT =
		PROFCTL_MODULE_KERNEL_JIT, /* the start of the function @path, if any */
	MAPPING_VDSO = PROFCTL_MODULE_VDSO, /* the start of the image */
	MAPPING_ANON = PROFCTL_MODULE_ANON, /* address 0 of process @pid */
	MAPPING_RANGE = PROFCTL_MODULE_RANGE, /* @low */
	MAPPING_MISS = 64, /* no code: these two carry the ledger's misses and drops */
	MAPPING_DROPPED = 65,
	MAPPING_SCRIPT =
		66, /* no offsets: the frames of the language @path, known by their lines */
};

/* The best source of names that was found for a mapping, in rising order. Saved in files. */
enum mapping_names {
	NAMES_NONE = 0,
	NAMES_RANGES = 1, /* function bounds from .eh_frame */
	NAMES_EXPORTED = 2, /* and the dynamic symbols: a stripped file */
	NAMES_SYMBOLS = 3, /* a whole symbol table, the kernel's symbols or a perf map */
	NAMES_LINES = 4, /* debug information: lines and inline frames */
};

/* A code module. The fields from @kind to @init_text are its identity; the rest may be changed. */
struct mapping {
	uint32_t index;
	enum mapping_kind kind;
	/* A file's path, a name in the kernel, the process name for anonymous code, or "". */
	const char *path;
	const char *build_id; /* lower-case hexadecimal, or "" */
	uint32_t bucket; /* width in bytes; 0 if only totals were kept, or it is not known */
	uint32_t pid; /* MAPPING_ANON */
	uint64_t low; /* MAPPING_RANGE */
	uint64_t length; /* bytes in the file or the range, or 0 */
	/* Tells apart what is otherwise alike: without a build ID, a file's modification time. */
	uint64_t generation;
	bool compat; /* the vDSO of 32-bit programs */
	bool init_text; /* the init text of a kernel module */

	bool stale; /* the file changed after it ran, so it is no source of names */
	/*
	 * Another tool's file gave only its path, so nothing tells which build ran, or where in the
	 * file its code is: offsets are ELF addresses. With a @bucket of 1 each starts an
	 * instruction.
	 */
	bool unidentified;
	enum mapping_names names;
	/* What reports call it: "libc.so.6", "[kernel]", "[ext4]". Set by profile_mapping(). */
	const char *name;
	const char *stand_in; /* what they call its unnamed code: @name in square brackets */
	/* Its build ID, or else the rest of what identifies the code. See mapping_same_build(). */
	const char *build;
};

/* All fields are its identity. */
struct function {
	uint32_t index;
	const char *name; /* demangled */
	const char *linkage_name; /* as in the symbol table; "" if it is the same as @name */
	const char *file;
	uint32_t start_line;
	bool unnamed; /* only its bounds are known, and @name is "fn@0xOFFSET" */
	bool straddles; /* stands for a bucket across functions, and @name is "first|second" */
};

struct line {
	const struct function *function;
	const char *file; /* where @number is; "" in a template means the function's file */
	uint32_t number; /* 0 if not known */
};

/* Saved in files. */
enum location_kind {
	LOCATION_BUCKET = 0, /* where ticks fell: mapping->bucket bytes from @offset on */
	LOCATION_RETURN = 1, /* a return address, so the call is at @offset - 1 */
	LOCATION_INTERRUPTED = 2, /* the exact place where a signal or the kernel took over */
	LOCATION_TOTAL = 3, /* somewhere in the mapping; @offset is 0 */
};

/* @mapping, @kind and @offset are its identity. The rest may be filled in or replaced later. */
struct location {
	uint32_t index;
	enum location_kind kind;
	struct mapping *mapping;
	uint64_t offset;

	uint64_t address; /* the ELF virtual address of @offset, or 0 if not known */
	uint64_t function_offset; /* where the outermost function starts, counted as @offset is */
	uint64_t function_size; /* 0 if its bounds are not known */
	/* Innermost first: each is inlined into the next. None if nothing is known. */
	const struct line *lines;
	uint32_t nr_lines;
	bool is_machinery; /* of a runtime; see "profile/scripts.h" */
};

/* Why a stack goes no further out. Saved in files. */
enum stack_end {
	STACK_NONE = 0, /* no stacks were recorded: there is just the one location */
	STACK_COMPLETE = 1, /* it reaches the thread's entry */
	STACK_CUT = 2, /* deeper than the session's depth */
	STACK_BROKEN = 3, /* the next caller could not be found */
	STACK_LOST = 4, /* there was no room for the callers */
	STACK_UNKNOWN = 5, /* from another tool's file */
};

struct stack {
	uint32_t index;
	enum stack_end end;
	uint32_t depth; /* at least 1 */
	struct location *locations[]; /* innermost first */
};

/* The labels that views know. Any other key is kept too. */
#define LABEL_PID "pid" /* number */
#define LABEL_PROCESS "process" /* text */
#define LABEL_COMMAND "command" /* text: the process's arguments, quoted as for a shell */
#define LABEL_CONTAINER "container" /* text */
#define LABEL_UNIT "unit" /* text: of systemd */
#define LABEL_TID "tid" /* number */
#define LABEL_THREAD "thread" /* text */
#define LABEL_CPU "cpu" /* number */
#define LABEL_TIME "time" /* nanoseconds from the profile's start to the start of the slice */
#define LABEL_TAG "tag" /* number: what a tick hook returned */

struct label {
	const char *key;
	const char *text; /* NULL, here too, for a number */
	int64_t number;
	const char *unit; /* of a number; the keys above need none */
};

struct label_set {
	uint32_t index;
	uint32_t count;
	struct label labels[]; /* sorted by key */
};

struct sample {
	const struct stack *stack;
	const struct label_set *labels; /* never NULL, but it may be empty */
	int64_t values[]; /* one for each of the profile's value types */
};

/* In pprof's terms, such as "cpu" in "nanoseconds" or "alloc_space" in "bytes". */
struct value_type {
	const char *name;
	const char *unit;
};

/* A line of the ledger, named as the field of struct profctl_ledger is. */
struct counter {
	const char *name;
	uint64_t value;
};

/* Saved in files. */
enum note_kind {
	NOTE_WARNING = 0, /* the figures may mislead */
	NOTE_HINT = 1, /* how to get more */
};

/* The topic of notes about missing names, which are void once names have been looked for again. */
#define NOTE_TOPIC_NAMES "names"

/* The topic of notes about events that were lost. */
#define NOTE_TOPIC_INCOMPLETE "incomplete"

/* The topic of notes that say why there are no samples, which a merge may make void. */
#define NOTE_TOPIC_EMPTY "empty"

struct note {
	enum note_kind kind;
	const char *topic;
	const char *text;
};

struct profile {
	const char *kind; /* PROFILE_KIND_*, or "" for another tool's file that holds no ticks */
	const char *event; /* what a tick stands for */
	/* Nanoseconds or events a tick. 0 if not known, or after a merge of different periods. */
	uint64_t period;
	/* After such a merge, the mean of the periods, each weighted by its recording's total. */
	uint64_t mean_period;
	/* With PROFILE_KIND_TICKS, ticks, their nanoseconds or events, and then any others. */
	struct value_type value_types[PROFILE_MAX_VALUES];
	uint32_t nr_values;
	uint32_t default_value; /* the one that other tools show first */

	/* The collector sets those of these that it knows. */
	const char *engine; /* what took the samples, such as "profctl.ko 1.0.0" */
	const char *scope; /* "system", "process 1234", "cgroup /system.slice" */
	const char *command;
	const char *program; /* the path of the target's executable; see "profile/program.h" */
	const char *host;
	const char *kernel_release;
	uint64_t start_ns; /* since the Unix epoch */
	uint64_t duration_ns; /* for how long it was on */
	uint64_t slice_ns; /* width of a LABEL_TIME slice */
	uint32_t max_depth; /* where stacks are cut */
	uint32_t recordings; /* how many were merged into this one; 1 at first */

	GArray *ledger; /* struct counter; empty if there is none, as in other tools' files */
	GArray *notes; /* struct note */
	GArray *stats; /* see "profile/stats.h"; empty if none were taken */

	/* To be read only. */
	GPtrArray *mappings;
	GPtrArray *functions;
	GPtrArray *locations;
	GPtrArray *stacks;
	GPtrArray *label_sets;
	GPtrArray *samples;
	GPtrArray *call_costs; /* see "profile/call_costs.h" */
	GPtrArray *timer_trees; /* see "profile/timers.h" */
	GPtrArray *ranks; /* see "profile/ranks.h" */
	struct timeline *timeline; /* see "profile/timeline.h"; NULL if none was recorded */

	struct profile_store *store;
};

/* A profile of ticks, each of which stands for @period nanoseconds or events. */
struct profile *profile_new_ticks(const char *event, uint64_t period);

/* A profile of any other kind, with up to PROFILE_MAX_VALUES values. Saved, it needs one. */
struct profile *profile_new(const char *kind, const struct value_type *types, size_t nr_types);

/* NULL is fine. */
void profile_free(struct profile *profile);

typedef struct profile Profile;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

/* The index of the value with this name, in either case, or -1. */
int profile_find_value(const struct profile *profile, const char *name);

/*
 * The same, but a value that the profile lacks is added, as 0 in the samples so far; they move.
 * -1 if there is no room. The profile must have no call costs.
 */
int profile_add_value_type(struct profile *profile, const struct value_type *type);

/* The profile's one copy of @text, which may be any bytes. */
const char *profile_string(struct profile *profile, const char *text);

/* These find or add an object like the template, whose @index is ignored. */
struct mapping *profile_mapping(struct profile *profile, const struct mapping *like);
const struct function *profile_function(struct profile *profile, const struct function *like);

struct location *profile_location(struct profile *profile, struct mapping *mapping,
				  enum location_kind kind, uint64_t offset);

/* Replaces the lines of a location. Functions that no line uses any more are not saved. */
void profile_set_lines(struct profile *profile, struct location *location, const struct line *lines,
		       size_t nr_lines);

/*
 * The location that has these lines as well. For readers and merges, in which one place can go by
 * several names: JIT code of two runs, or the address 0 of a tool that knows no addresses.
 */
struct location *profile_named_location(struct profile *profile, struct mapping *mapping,
					enum location_kind kind, uint64_t offset,
					const struct line *lines, size_t nr_lines);

/* @locations are innermost first, and at least one. */
const struct stack *profile_stack(struct profile *profile, struct location *const *locations,
				  size_t depth, enum stack_end end);

/* @labels may be in any order. */
const struct label_set *profile_labels(struct profile *profile, const struct label *labels,
				       size_t count);

/* Turns a label of @set from a number into a text, which no set may have for another number. */
void profile_name_label(struct profile *profile, const struct label_set *set, const char *key,
			const char *text);

/* Adds to the sample with this stack and these labels, which may be NULL for none. */
void profile_add(struct profile *profile, const struct stack *stack, const struct label_set *labels,
		 const int64_t *values);

typedef void (*sample_add_fn)(struct profile *profile, const struct stack *stack,
			      const struct label_set *labels, const int64_t *values);

/* As profile_add(), for a profile from profile_new_ticks(). */
void profile_add_ticks(struct profile *profile, const struct stack *stack,
		       const struct label_set *labels, uint64_t ticks);

/* The location "[miss]" or "[dropped]". */
struct location *profile_nowhere(struct profile *profile, enum mapping_kind kind);

/* Adds all counters to the ledger, and samples there for the misses and drops that have none. */
void profile_add_ledger(struct profile *profile, const struct profctl_ledger *ledger);

/* Adds to one counter of the ledger, which need not be one of the kernel's. */
void profile_add_counter(struct profile *profile, const char *name, uint64_t value);

bool profile_has_counter(const struct profile *profile, const char *name);

/* 0 if the ledger has no such counter. */
uint64_t profile_counter(const struct profile *profile, const char *name);

/*
 * A sentence for the head of reports; a repeat is ignored. @topic may be NULL. Reports work out
 * for themselves what the ledger and the stale mappings call for, so those need no note.
 */
void profile_add_note(struct profile *profile, enum note_kind kind, const char *topic,
		      const char *format, ...) G_GNUC_PRINTF(4, 5);
void profile_remove_notes(struct profile *profile, const char *topic);

/* Whether a tick stands for nanoseconds, rather than for a number of events. */
bool profile_measures_time(const struct profile *profile);

/* Whether it names another tool as its source, to which our options are no remedy. */
bool profile_is_imported(const struct profile *profile);

/* How long after its start it ends, which is more than its duration if it has gaps. */
uint64_t profile_length_ns(const struct profile *profile);

/* Whether an offset means the same code in both. They may be of different profiles. */
bool mapping_same_build(const struct mapping *a, const struct mapping *b);

/* NULL if the set has no such key. */
const struct label *label_set_find(const struct label_set *set, const char *key);

/* NULL and 0 if the set has no such key, or has it with the other kind of value. */
const char *label_set_text(const struct label_set *set, const char *key);
int64_t label_set_number(const struct label_set *set, const char *key);

#endif
