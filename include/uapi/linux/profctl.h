/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * The interface of profctl.ko: ioctls on /dev/profctl and a generic netlink family.
 *
 * Every argument struct starts with its own size and may grow at the end. The module accepts a
 * longer struct than it knows if the excess is zero (else E2BIG), and writes back no more than
 * the caller's size. Reserved fields must be zero and unknown flags are EINVAL. Layouts are the
 * same for 32-bit callers.
 */
#ifndef _UAPI_LINUX_PROFCTL_H
#define _UAPI_LINUX_PROFCTL_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define PROFCTL_DEVICE_NAME "profctl"

/* Changes only if the interface breaks. Additions are announced by feature bits. */
#define PROFCTL_ABI_VERSION 1

#define PROFCTL_NAME_SIZE 32
#define PROFCTL_COMM_SIZE 16
#define PROFCTL_BUILD_ID_SIZE 32
#define PROFCTL_SYMBOL_SIZE 512
#define PROFCTL_EVENT_NAME_SIZE 96

#define PROFCTL_DEFAULT_RATE 999
#define PROFCTL_MAX_RATE 20000
#define PROFCTL_DEFAULT_BUCKET 4
#define PROFCTL_MAX_BUCKET (1U << 30)
#define PROFCTL_MIN_MEMORY (64ULL << 10)
#define PROFCTL_DEFAULT_MEMORY (12ULL << 20)
#define PROFCTL_DEFAULT_STACKS_MEMORY (128ULL << 20)
/* With CAP_PERFMON, those two defaults rise by this much for each online CPU beyond two. */
#define PROFCTL_MEMORY_PER_CPU (256ULL << 10)
#define PROFCTL_STACKS_MEMORY_PER_CPU (12ULL << 20)
#define PROFCTL_HISTORY_MEMORY_FACTOR 2 /* with history, they start from this many times as much */
#define PROFCTL_DATA_MEMORY_FACTOR 2 /* and so they do with PROFCTL_DATA */
#define PROFCTL_MAX_MEMORY (4ULL << 30)
#define PROFCTL_DEFAULT_DEPTH 512
#define PROFCTL_MAX_DEPTH 4096
#define PROFCTL_WAKER_DEPTH 8
#define PROFCTL_MIN_SLICE_NS 1000000ULL
#define PROFCTL_DEFAULT_SLICE_NS 100000000ULL
#define PROFCTL_MAX_HISTORY_NS (7 * 24 * 3600 * 1000000000ULL)
#define PROFCTL_MIN_HISTORY_SLICE_NS 100000000ULL
#define PROFCTL_HISTORY_SLICES 600 /* by default, a slice is this part of it, in whole seconds */
#define PROFCTL_MIN_HARDWARE_PERIOD 1000
#define PROFCTL_MAX_PERIOD (1ULL << 40)
#define PROFCTL_MAX_RANGES 64
#define PROFCTL_MAX_ONLY_SIZE 16384
#define PROFCTL_MAX_CPUS_SIZE 1024
#define PROFCTL_MAX_TARGETS 1024
#define PROFCTL_MAX_NAMES_SIZE 1024
#define PROFCTL_MAX_PINS 4096
#define PROFCTL_MAX_ARGUMENTS_SIZE 3800
#define PROFCTL_MAX_CGROUP_SIZE 1024
#define PROFCTL_MAX_TABLE_SIZE (256U << 20)

/* Over all sessions with CAP_PERFMON, and again over all without: EUSERS beyond. */
#define PROFCTL_MAX_SESSIONS 16
#define PROFCTL_MAX_TOTAL_RATE 40000

/* Over the sessions of one user without CAP_PERFMON: EDQUOT beyond. */
#define PROFCTL_USER_MAX_SESSIONS 4
#define PROFCTL_USER_MAX_RATE 10000
#define PROFCTL_USER_MAX_MEMORY (512ULL << 20)

/* profctl_init.flags */
#define PROFCTL_SYSTEM 0 /* everything on every CPU */
#define PROFCTL_USER (1U << 0) /* a process, its threads and its later children */
#define PROFCTL_USEDD (1U << 1) /* call the registered tick hooks */
#define PROFCTL_USEKP (1U << 2) /* keep tick tables */
#define PROFCTL_VERBOSE (1U << 3) /* buckets inside kernel code; needs USEKP */
#define PROFCTL_STACKS (1U << 4) /* count whole stacks; needs USEKP */
#define PROFCTL_BOUND (1U << 5) /* the session dies with this open file */
#define PROFCTL_NO_PIN (1U << 6) /* hold no reference to any file */
#define PROFCTL_CGROUP (1U << 7) /* system scope narrowed to the cgroup in @cgroup_fd */
#define PROFCTL_BY_THREAD (1U << 8) /* labels; each needs USEKP */
#define PROFCTL_BY_CPU (1U << 9)
#define PROFCTL_BY_TIME (1U << 10)
#define PROFCTL_RECIPES (1U << 11) /* anonymous code wants a table too; needs STACKS */
#define PROFCTL_DESCRIBE (1U << 12) /* describe each process that has ticks; needs USEKP */
#define PROFCTL_ARGUMENTS (1U << 13) /* with its command line; needs DESCRIBE */
/* Label ticks with the address of their data; needs STACKS, and CPU time or a hardware event. */
#define PROFCTL_DATA (1U << 14)

/* What a tick stands for. The three clocks tick at a rate, the others after a number of events. */
enum profctl_event {
	PROFCTL_EVENT_CPU_TIME = 0,
	PROFCTL_EVENT_OFF_CPU_TIME = 1,
	PROFCTL_EVENT_CYCLES = 2,
	PROFCTL_EVENT_INSTRUCTIONS = 3,
	PROFCTL_EVENT_CACHE_MISSES = 4,
	PROFCTL_EVENT_BRANCH_MISSES = 5,
	PROFCTL_EVENT_PAGE_FAULTS = 6,
	PROFCTL_EVENT_CONTEXT_SWITCHES = 7,
	PROFCTL_EVENT_WALL_TIME = 8, /* all of each thread's time, in any state */
	PROFCTL_EVENT_PMU = 9, /* any other event of the CPU's PMU; see struct profctl_pmu_event */
};

/* What a thread spends wall time on. Off-CPU time is that of the last. */
enum profctl_thread_state {
	PROFCTL_THREAD_RUNNING = 1,
	PROFCTL_THREAD_RUNNABLE = 2, /* waiting for a CPU */
	PROFCTL_THREAD_BLOCKED = 3,
};

#define PROFCTL_FEATURE_STACKS (1ULL << 0)
#define PROFCTL_FEATURE_HOOKS (1ULL << 1)
#define PROFCTL_FEATURE_COUNTERS (1ULL << 2)
#define PROFCTL_FEATURE_OFF_CPU (1ULL << 3)
#define PROFCTL_FEATURE_CGROUP (1ULL << 4)
#define PROFCTL_FEATURE_REGIONS (1ULL << 5)
#define PROFCTL_FEATURE_SPARE_MEMORY (1ULL << 6) /* see PROFCTL_STATE_SHORT_OF_MEMORY */
#define PROFCTL_FEATURE_COPIES (1ULL << 7) /* pins keep no mount busy; see PROFCTL_MODULE_COPIED */
#define PROFCTL_FEATURE_JIT_NAMES (1ULL << 8) /* see PROFCTL_MODULE_KERNEL_JIT */
#define PROFCTL_FEATURE_MOVED_TEXT (1ULL << 9) /* a copy of text counts as its file */
#define PROFCTL_FEATURE_TARGETS (1ULL << 10) /* profctl_init.targets and .names */
#define PROFCTL_FEATURE_WALL_TIME (1ULL << 11) /* also SETTLE, and the nodes of waits */
#define PROFCTL_FEATURE_RECIPES (1ULL << 12)
#define PROFCTL_FEATURE_HISTORY (1ULL << 13) /* also, a full session folds its coldest detail */
#define PROFCTL_FEATURE_DESCRIPTIONS (1ULL << 14)
#define PROFCTL_FEATURE_DATA (1ULL << 15)
#define PROFCTL_FEATURE_PMU (1ULL << 16) /* also the ledger's counted and unsampled */

/**
 * struct profctl_version - result of PROFCTL_IOC_VERSION
 * @size: size of this struct
 * @abi: PROFCTL_ABI_VERSION of the module
 * @features: PROFCTL_FEATURE_* bits
 * @release: the module's release, such as "1.0.0"
 */
struct profctl_version {
	__u32 size;
	__u32 abi;
	__aligned_u64 features;
	char release[PROFCTL_NAME_SIZE];
};

/**
 * struct profctl_range - raw addresses that are counted as a code module of their own
 * @low: first address
 * @high: the address after the last; ranges may not overlap or span user and kernel space
 * @bucket: bucket width, a power of two, or 0 for the session's
 * @reserved: zero
 */
struct profctl_range {
	__aligned_u64 low;
	__aligned_u64 high;
	__u32 bucket;
	__u32 reserved;
};

/* profctl_target.flags: with the descendants that it has already. */
#define PROFCTL_TARGET_TREE (1U << 0)

/**
 * struct profctl_target - one of the processes that a process scope starts with
 * @pid: a process in the caller's PID namespace
 * @flags: PROFCTL_TARGET_*
 */
struct profctl_target {
	__u32 pid;
	__u32 flags;
};

/**
 * struct profctl_pmu_event - what PROFCTL_EVENT_PMU counts; all zero with any other event
 * @type: as in struct perf_event_attr. It must lead to a PMU of the CPU's own.
 * @reserved: zero
 * @config: that struct's config, config1 and config2
 * @name: what dumps are to call it: NUL-padded printable ASCII without spaces, and not empty
 */
struct profctl_pmu_event {
	__u32 type;
	__u32 reserved;
	__aligned_u64 config[3];
	char name[PROFCTL_EVENT_NAME_SIZE];
};

/**
 * struct profctl_init - argument of PROFCTL_IOC_INIT; zero means the default in every number
 * @size: size of this struct
 * @flags: PROFCTL_USER and the flags that follow it
 * @name: NUL-padded letters, digits, '.', '_' and '-'; may be empty with PROFCTL_BOUND. Each
 *	user has their own names.
 * @pid: with PROFCTL_USER, a process in the caller's PID namespace, or 0 for the caller. To rule
 *	out a recycled number, open a pidfd first and check afterwards that its process still exists.
 * @cgroup_fd: with PROFCTL_CGROUP, a cgroup2 directory
 * @reserved: zero
 * @event: enum profctl_event
 * @rate: ticks a second, for the clocks only
 * @bucket: bucket width in bytes, a power of two
 * @period: events a tick, for the other events only
 * @memory: the budget in bytes
 * @slice_ns: width of a time slice, with PROFCTL_BY_TIME or @history_ns
 * @depth: most frames in a stack, with PROFCTL_STACKS
 * @nr_ranges: number of elements at @ranges
 * @ranges: pointer to an array of struct profctl_range
 * @only: pointer to NUL-terminated names, one after another. Ticks outside @ranges and these code
 *	modules are misses. A name matches a whole path, or a file name up to its end, a '.' or a
 *	'-'. The special names are "kernel", "vdso" and "anon", with or without square brackets.
 * @cpus: pointer to a bitmap of the CPUs to sample (CPU n is bit n % 8 of byte n / 8), in system
 *	scope only
 * @only_size: bytes at @only, or 0 for all code modules
 * @cpus_size: bytes at @cpus, or 0 for all CPUs
 * @targets: with PROFCTL_USER, pointer to an array of struct profctl_target
 * @names: with PROFCTL_USER, pointer to NUL-terminated patterns, one after another. Any process but
 *	the caller joins the scope if it has a name that matches one, or takes one later. '*' and '?'
 *	are wildcards. A name that fills PROFCTL_COMM_SIZE also matches by a pattern's start.
 * @nr_targets: number of elements at @targets
 * @names_size: bytes at @names. Unless this and @nr_targets are 0, they replace @pid, which is 0.
 * @history_ns: for how long the ticks of each slice are kept apart, or 0 for not at all. It needs
 *	PROFCTL_USEKP, and takes the place of PROFCTL_BY_TIME.
 * @pmu_event: with PROFCTL_EVENT_PMU
 */
struct profctl_init {
	__u32 size;
	__u32 flags;
	char name[PROFCTL_NAME_SIZE];
	__u32 pid;
	__s32 cgroup_fd;
	__u32 reserved;
	__u32 event;
	__u32 rate;
	__u32 bucket;
	__aligned_u64 period;
	__aligned_u64 memory;
	__aligned_u64 slice_ns;
	__u32 depth;
	__u32 nr_ranges;
	__aligned_u64 ranges;
	__aligned_u64 only;
	__aligned_u64 cpus;
	__u32 only_size;
	__u32 cpus_size;
	__aligned_u64 targets;
	__aligned_u64 names;
	__u32 nr_targets;
	__u32 names_size;
	__aligned_u64 history_ns;
	struct profctl_pmu_event pmu_event;
};

/**
 * struct profctl_attach - argument of PROFCTL_IOC_ATTACH; give @id or @name
 * @size: size of this struct
 * @id: a session's number. With CAP_SYS_ADMIN it may be another user's.
 * @name: the name of one of the caller's sessions
 */
struct profctl_attach {
	__u32 size;
	__u32 id;
	char name[PROFCTL_NAME_SIZE];
};

/**
 * struct profctl_ledger - where every tick went
 * @taken: ticks, counted apart from the next five, whose sum it equals in a dump
 * @user: in user code
 * @kernel: in kernel code, interrupt work on the idle task included
 * @idle: in the idle loop
 * @miss: outside the measured code modules and ranges, or unresolvable
 * @dropped: no room
 * @interrupts: samples; a late one weighs several ticks
 * @deferred: ticks that a worker finished
 * @lost_labels: ticks counted without some of their labels, for lack of room
 * @lost_stacks: ticks counted without their stack, for lack of room
 * @lost_buckets: ticks counted only in their code module's total, for lack of room
 * @lost_processes: children that were not followed, for lack of room
 * @lost_waits: waits that were not timed, for lack of room
 * @denied_processes: processes no longer followed because they gained privilege
 * @running: with wall time: ticks of threads in that state
 * @runnable: the same
 * @blocked: the same. With @idle, these three add up to @taken.
 * @thread_ns: with wall time: how long the threads in scope existed, by the clock and not by ticks
 * @counted: with a hardware event: how many the PMU counted in scope, by its counters and not by ticks
 * @unsampled: with a hardware event: ticks that were not taken, and are not in @taken, because perf
 *	had throttled a counter or given it to another event. It is estimated from the rest of the time.
 */
struct profctl_ledger {
	__aligned_u64 taken;
	__aligned_u64 user;
	__aligned_u64 kernel;
	__aligned_u64 idle;
	__aligned_u64 miss;
	__aligned_u64 dropped;
	__aligned_u64 interrupts;
	__aligned_u64 deferred;
	__aligned_u64 lost_labels;
	__aligned_u64 lost_stacks;
	__aligned_u64 lost_buckets;
	__aligned_u64 lost_processes;
	__aligned_u64 lost_waits;
	__aligned_u64 denied_processes;
	__aligned_u64 running;
	__aligned_u64 runnable;
	__aligned_u64 blocked;
	__aligned_u64 thread_ns;
	__aligned_u64 counted;
	__aligned_u64 unsampled;
};

/* profctl_status.state */
#define PROFCTL_STATE_ON (1U << 0)
#define PROFCTL_STATE_TARGET_EXITED (1U << 1) /* the target and all its children are gone */
#define PROFCTL_STATE_NEARLY_FULL (1U << 2) /* detail is being lost, or soon will be */
/* The machine or the cgroup had less to spare than the budget, at INIT or when the session grew. */
#define PROFCTL_STATE_SHORT_OF_MEMORY (1U << 3)
#define PROFCTL_STATE_MORE_TARGETS (1U << 4) /* INIT gave a tree, names or several processes */
#define PROFCTL_STATE_SHORT_HISTORY (1U << 5) /* slices have made way before their time was up */
#define PROFCTL_STATE_SHARED_PMU (1U << 6) /* its event has had to wait for a counter */

/**
 * struct profctl_status - a session's settings and counts
 * @size: size of this struct
 * @id: the session's number, never 0
 * @name: as given to INIT
 * @flags: as given to INIT
 * @state: PROFCTL_STATE_* bits
 * @uid: the owner, in the caller's user namespace
 * @pid: the first target in the owner's PID namespace, or 0 if INIT gave none by number
 * @event: enum profctl_event
 * @rate: ticks a second, or 0 if @event is no clock
 * @bucket: bucket width in bytes
 * @depth: most frames in a stack, or 0 without stacks
 * @period: nanoseconds or events a tick
 * @slice_ns: width of a time slice, or 0
 * @memory: the budget in bytes, which is less than INIT asked for if that could not be spared
 * @memory_used: bytes allocated, of the budget
 * @unwind_memory: bytes of unwind tables, of @memory_used
 * @start_ns: CLOCK_MONOTONIC at the first ON that the counts cover, or 0
 * @start_realtime_ns: the same moment since the Unix epoch
 * @on_ns: how long the session was on while these counts were taken
 * @nodes: nodes in use
 * @max_nodes: room for nodes
 * @modules: code modules known
 * @pins: files and directories that are pinned
 * @ledger: the counts. Outside a dump it is read while it changes, so @ledger.taken may be ahead.
 * @history_ns: as given to INIT
 * @held_ns: how far back the slices reach, from now or from the last OFF; at most @history_ns
 * @whole_ns: how much of that, from its end, has not had any detail folded
 * @pmu_event: as given to INIT
 */
struct profctl_status {
	__u32 size;
	__u32 id;
	char name[PROFCTL_NAME_SIZE];
	__u32 flags;
	__u32 state;
	__u32 uid;
	__u32 pid;
	__u32 event;
	__u32 rate;
	__u32 bucket;
	__u32 depth;
	__aligned_u64 period;
	__aligned_u64 slice_ns;
	__aligned_u64 memory;
	__aligned_u64 memory_used;
	__aligned_u64 unwind_memory;
	__aligned_u64 start_ns;
	__aligned_u64 start_realtime_ns;
	__aligned_u64 on_ns;
	__u32 nodes;
	__u32 max_nodes;
	__u32 modules;
	__u32 pins;
	struct profctl_ledger ledger;
	__aligned_u64 history_ns;
	__aligned_u64 held_ns;
	__aligned_u64 whole_ns;
	struct profctl_pmu_event pmu_event;
};

/* profctl_dump.flags: list the code modules and nothing else. Works during another's snapshot. */
#define PROFCTL_DUMP_MODULES (1U << 0)
#define PROFCTL_DUMP_HISTORY (1U << 1) /* add the slices, if the session keeps any */

/**
 * struct profctl_dump - argument of PROFCTL_IOC_DUMP
 * @size: size of this struct
 * @flags: PROFCTL_DUMP_*
 * @buffer: pointer to where the records go
 * @capacity: bytes at @buffer
 * @length: out: bytes of records. If it exceeds @capacity the call fails with ENOSPC.
 *
 * A dump is one STATUS record, then MODULE, EXCERPT, DESCRIPTION, NODE and SLICE records.
 */
struct profctl_dump {
	__u32 size;
	__u32 flags;
	__aligned_u64 buffer;
	__aligned_u64 capacity;
	__aligned_u64 length;
};

enum profctl_record_type {
	PROFCTL_RECORD_STATUS = 1, /* struct profctl_status */
	PROFCTL_RECORD_MODULE = 2, /* struct profctl_module, then its name */
	PROFCTL_RECORD_NODE = 3, /* struct profctl_node */
	PROFCTL_RECORD_EXCERPT = 4, /* struct profctl_excerpt, then its bytes */
	PROFCTL_RECORD_SLICE = 5, /* struct profctl_slice, then its counts */
	PROFCTL_RECORD_DESCRIPTION = 6, /* struct profctl_description, then its texts */
};

/**
 * struct profctl_record - what comes before each record; readers skip types they do not know
 * @type: enum profctl_record_type
 * @length: bytes to the next record, this header included; a multiple of 8
 */
struct profctl_record {
	__u32 type;
	__u32 length;
};

/* The comments say what offsets are counted from. */
enum profctl_module_kind {
	PROFCTL_MODULE_FILE = 1, /* the start of the file */
	PROFCTL_MODULE_KERNEL = 2, /* _stext */
	PROFCTL_MODULE_KMOD = 3, /* the start of the kernel module's text, or of its init text */
	/*
	 * Code that the kernel generated. One that has a name is a single function, such as a BPF
	 * program or trampoline, and offsets are from its start. The rest has totals only.
	 */
	PROFCTL_MODULE_KERNEL_JIT = 4,
	PROFCTL_MODULE_VDSO = 5, /* the start of the image */
	PROFCTL_MODULE_ANON = 6, /* address 0 of one process */
	PROFCTL_MODULE_RANGE = 7, /* the range's low address */
};

/* profctl_module.flags */
#define PROFCTL_MODULE_PINNED (1U << 0) /* PROFCTL_IOC_OPEN_MODULE can reach it */
#define PROFCTL_MODULE_WANTS_TABLE (1U << 1) /* stacks are waiting for its unwind table */
#define PROFCTL_MODULE_TABLE_REFUSED (1U << 2) /* the budget had no room for its unwind table */
#define PROFCTL_MODULE_COMPAT (1U << 3) /* the vDSO of 32-bit programs */
#define PROFCTL_MODULE_INIT_TEXT (1U << 4) /* the init text of a kernel module */
#define PROFCTL_MODULE_UNLOADED (1U << 5) /* kernel text that is gone; its symbols were kept */
#define PROFCTL_MODULE_CHANGED (1U << 6) /* a pinned file that may have been written since */
#define PROFCTL_MODULE_COPIED (1U << 7) /* deleted or unmounted; the pin leads to a copy */
#define PROFCTL_MODULE_LET_GO (1U << 8) /* deleted or unmounted, and no copy could be kept */
#define PROFCTL_MODULE_OPERANDS_REFUSED (1U << 9) /* its operands had no room */

/**
 * struct profctl_module - a code module, as it was when first seen
 * @size: size of this struct. A NUL-terminated name follows at this offset: a file's path in its
 *	own mount namespace, a kernel module's name, the symbol of generated kernel code, the process
 *	name for anonymous memory, or "".
 * @id: never 0, and not soon reused. One file has several if its inode changed between ticks.
 * @kind: enum profctl_module_kind
 * @flags: PROFCTL_MODULE_* bits
 * @bucket: bucket width in bytes, or 0 if only totals are kept
 * @build_id_size: bytes used in @build_id, or 0 if it has none or it could not be read
 * @build_id: the GNU build ID
 * @low: a range's first address
 * @length: bytes in the file, the range, a kernel module's text or a generated function
 * @inode: a file's inode number
 * @mtime_ns: a file's modification time since the Unix epoch
 * @ctime_ns: a file's change time; for anonymous memory, when its process started
 * @pid: anonymous memory's process in the owner's PID namespace
 * @inner_pid: the same process in its own PID namespace
 * @uid: that process's effective user, in the caller's user namespace
 * @reserved: zero
 */
struct profctl_module {
	__u32 size;
	__u32 id;
	__u32 kind;
	__u32 flags;
	__u32 bucket;
	__u32 build_id_size;
	__u8 build_id[PROFCTL_BUILD_ID_SIZE];
	__aligned_u64 low;
	__aligned_u64 length;
	__aligned_u64 inode;
	__aligned_u64 mtime_ns;
	__aligned_u64 ctime_ns;
	__u32 pid;
	__u32 inner_pid;
	__u32 uid;
	__u32 reserved;
};

/**
 * struct profctl_excerpt - bytes that a recipe has kept; see <linux/profctl_recipe.h>
 * @id: never 0. It may mean other bytes once the ticks that refer to it have been discarded.
 * @length: bytes that follow
 */
struct profctl_excerpt {
	__u32 id;
	__u32 length;
};

/* profctl_description.flags: there is more than fits, or a title runs on into the environment. */
#define PROFCTL_DESCRIPTION_CUT (1U << 0)

/**
 * struct profctl_description - a process, as it was at its first tick after a fork or an exec
 * @size: size of this struct. The cgroup follows at this offset, and the arguments after that.
 * @pid: as in its PROCESS nodes
 * @comm: the same. Several descriptions have the same two if a number has been reused, or if a
 *	program has run another of its own name.
 * @start_ns: CLOCK_BOOTTIME when the process began
 * @flags: PROFCTL_DESCRIPTION_* bits
 * @cgroup_size: bytes of its cgroup2 path in the owner's cgroup namespace, without a NUL; 0 if
 *	that would not leave two of PROFCTL_MAX_CGROUP_SIZE bytes to spare
 * @arguments_size: bytes of its arguments, each ended by a NUL unless the process has changed that;
 *	0 without PROFCTL_ARGUMENTS, or if they were not in memory
 * @reserved: zero
 */
struct profctl_description {
	__u32 size;
	__u32 pid;
	char comm[PROFCTL_COMM_SIZE];
	__aligned_u64 start_ns;
	__u32 flags;
	__u32 cgroup_size;
	__u32 arguments_size;
	__u32 reserved;
};

/*
 * Ticks are counted in a tree. The path from a root to a node says all that is known of that
 * node's ticks, in this order: a STACK node and the callers, outermost first (with
 * PROFCTL_STACKS, unless the stack was lost); one BUCKET or TOTAL; then labels. With wall time,
 * misses keep their labels too, under a TOTAL whose id is 0.
 *
 * To make room, the module moves the ticks of cold paths to shorter ones, and adds them to the
 * ledger's lost_* lines. So a node may have fewer ticks than in an earlier dump.
 */
enum profctl_node_kind {
	PROFCTL_NODE_STACK = 1, /* id: enum profctl_stack_end */
	PROFCTL_NODE_RETURN = 2, /* id: code module; value: offset of a return address */
	PROFCTL_NODE_INTERRUPTED = 3, /* id: code module; value: offset of an interrupted caller */
	PROFCTL_NODE_BUCKET = 4, /* id: code module; value: offset of the bucket */
	PROFCTL_NODE_TOTAL = 5, /* id: code module; somewhere in it */
	PROFCTL_NODE_PROCESS = 6, /* id: pid in the owner's namespace, or 0 for none or any; comm */
	PROFCTL_NODE_THREAD = 7, /* id: tid in the owner's namespace, or 0; comm */
	PROFCTL_NODE_CPU = 8, /* id: CPU number */
	/*
	 * value: CLOCK_MONOTONIC at the start of the slice. If id is not 0, the ticks are the earlier
	 * part of waits that ended in the slice, and lie in the id periods before it.
	 */
	PROFCTL_NODE_TIME = 9,
	PROFCTL_NODE_TAG = 10, /* value: what a tick hook returned */
	PROFCTL_NODE_REGION = 11, /* value: the thread's region word; see PROFCTL_IOC_REGIONS */
	PROFCTL_NODE_STATE = 12, /* id: enum profctl_thread_state; value: PROFCTL_WAIT_* */
	/* Up to PROFCTL_WAKER_DEPTH user frames of who ended a wait, innermost first; as RETURN. */
	PROFCTL_NODE_WAKER_FRAME = 13,
	/* Who that was, as THREAD; with neither id nor comm, an interrupt. */
	PROFCTL_NODE_WAKER = 14,
	/* Among the callers, a frame that a recipe added. id: an excerpt, or 0; value: the recipe's. */
	PROFCTL_NODE_SCRIPT = 15,
	/* What holds the tick's data. id: enum profctl_area; comm: a file's name, cut, if it is known */
	PROFCTL_NODE_AREA = 16,
	/* id: 1 for a write, else 0; value: the address; bias: that of offset 0 of the tick's code */
	PROFCTL_NODE_DATA = 17,
};

enum profctl_area {
	PROFCTL_AREA_UNKNOWN = 0,
	PROFCTL_AREA_HEAP = 1, /* below the program's break */
	PROFCTL_AREA_STACK = 2, /* the main thread's, or whatever the stack pointer leads to */
	PROFCTL_AREA_ANONYMOUS = 3,
	PROFCTL_AREA_FILE = 4,
};

/* What is known of a wait. */
#define PROFCTL_WAIT_IO (1U << 0) /* the kernel counts it as one for a disk */
#define PROFCTL_WAIT_STOPPED (1U << 1) /* by a signal or a debugger */
#define PROFCTL_WAIT_CALL (1U << 2) /* in the system call whose number is the upper 32 bits */
#define PROFCTL_WAIT_TRAP (1U << 3) /* in the kernel for a fault or an interrupt */
#define PROFCTL_WAIT_CALL_SHIFT 32

enum profctl_stack_end {
	PROFCTL_STACK_COMPLETE = 0, /* it reaches the thread's entry */
	PROFCTL_STACK_CUT = 1, /* deeper than the session's depth */
	PROFCTL_STACK_BROKEN = 2, /* the next caller could not be found */
};

/**
 * struct profctl_node - a node of the tree; nodes are numbered from 1 in the order of the dump
 * @parent: an earlier node, or 0
 * @kind: enum profctl_node_kind; readers pass over kinds they do not know
 * @id: see @kind
 * @reserved: zero
 * @value: see @kind
 * @bias: see @kind
 * @comm: a name, NUL-padded
 * @ticks: ticks whose path ends here
 */
struct profctl_node {
	__u32 parent;
	__u32 kind;
	__u32 id;
	__u32 reserved;
	union {
		struct {
			__aligned_u64 value;
			__aligned_u64 bias;
		};
		char comm[PROFCTL_COMM_SIZE];
	};
	__aligned_u64 ticks;
};

/**
 * struct profctl_slice - a part of the history; the oldest comes first
 * @size: size of this struct. An array of struct profctl_count follows at this offset.
 * @nr_counts: elements of that array
 * @start_ns: CLOCK_MONOTONIC at its start
 * @end_ns: and at its end. That is soon after a multiple of the slices' width, or at an OFF or a
 *	dump. It is later if a snapshot was held then.
 * @on_ns: for how much of that the session was on
 * @ledger: its part of the dump's ledger, which balances by itself
 */
struct profctl_slice {
	__u32 size;
	__u32 nr_counts;
	__aligned_u64 start_ns;
	__aligned_u64 end_ns;
	__aligned_u64 on_ns;
	struct profctl_ledger ledger;
};

/**
 * struct profctl_count - a slice's part of a node's ticks
 * @node: its number, which several counts may have. With 0, the ticks are only in the ledger.
 * @ticks: how many
 */
struct profctl_count {
	__u32 node;
	__u32 ticks;
};

/**
 * struct profctl_symbol - argument of PROFCTL_IOC_SYMBOL
 * @size: size of this struct
 * @module: a code module of kind KERNEL or KMOD
 * @offset: in: an offset in it; out: where the function around it starts
 * @length: out: bytes from there to the next symbol
 * @name: out: the function
 */
struct profctl_symbol {
	__u32 size;
	__u32 module;
	__aligned_u64 offset;
	__aligned_u64 length;
	char name[PROFCTL_SYMBOL_SIZE];
};

/**
 * struct profctl_load_table - argument of PROFCTL_IOC_LOAD_TABLE
 * @size: size of this struct
 * @module: a code module of kind FILE or VDSO, or with PROFCTL_RECIPES also ANON
 * @table: pointer to a table as in <linux/profctl_unwind.h>
 * @length: bytes at @table; 0 says that none can be had, and frame pointers are used
 * @recipe: pointer to a recipe as in <linux/profctl_recipe.h>
 * @recipe_length: bytes at @recipe, or 0 for none
 * @operands: with PROFCTL_DATA, pointer to an array of struct profctl_operand
 * @operands_length: bytes at @operands, or 0 for none
 */
struct profctl_load_table {
	__u32 size;
	__u32 module;
	__aligned_u64 table;
	__aligned_u64 length;
	__aligned_u64 recipe;
	__aligned_u64 recipe_length;
	__aligned_u64 operands;
	__aligned_u64 operands_length;
};

/**
 * struct profctl_regions - argument of PROFCTL_IOC_REGIONS
 * @size: size of this struct
 * @offset: where each thread's region word is, in bytes from its thread pointer; a multiple of 8,
 *	or 0 for no such word
 */
struct profctl_regions {
	__u32 size;
	__s32 offset;
};

/* Argument of PROFCTL_IOC_ACK. */
#define PROFCTL_ACK_KEEP 0
#define PROFCTL_ACK_DISCARD 1

#define PROFCTL_IOC_TYPE 0xB9

/*
 * An open file refers to at most one session, from INIT or ATTACH on. The other calls, VERSION
 * and REGIONS apart, fail with ENOENT without one or once it has been freed. poll() reports EPOLLIN
 * while a code module wants its unwind table, EPOLLPRI once PROFCTL_STATE_TARGET_EXITED is set, and
 * EPOLLHUP when there is no session.
 */

/*
 * Creates a session, zeroed and off. EBUSY: this file has one. EEXIST: the name is taken.
 * EPERM: it needs CAP_PERFMON, or CAP_SYSLOG for a kernel range. EACCES: lockdown forbids it.
 * ESRCH: no such process. EBADF: @cgroup_fd is no cgroup2 directory. ENOBUFS: the budget is too
 * small for this many CPUs and this depth. ENOMEM: not even that much can be spared. EOPNOTSUPP:
 * the machine cannot count the event. ENODEV: @cpus names a CPU that cannot exist. EUSERS, EDQUOT:
 * see the limits.
 */
#define PROFCTL_IOC_INIT _IO(PROFCTL_IOC_TYPE, 0x80)
/* ON and OFF return 1 if the session was on and 0 if it was off. */
#define PROFCTL_IOC_ON _IO(PROFCTL_IOC_TYPE, 0x81)
#define PROFCTL_IOC_OFF _IO(PROFCTL_IOC_TYPE, 0x82)
/* Zeroes the counts and lets go of files. EBUSY: a snapshot is held. */
#define PROFCTL_IOC_CLEAR _IO(PROFCTL_IOC_TYPE, 0x83)
/* Reads this file's snapshot, or else all ticks so far. EBUSY: another file holds a snapshot. */
#define PROFCTL_IOC_DUMP _IO(PROFCTL_IOC_TYPE, 0x84)
#define PROFCTL_IOC_FREE _IO(PROFCTL_IOC_TYPE, 0x85)

#define PROFCTL_IOC_VERSION _IO(PROFCTL_IOC_TYPE, 0x86)
/* ENOENT: no such session, or not the caller's. EBUSY, EPERM: as for INIT. */
#define PROFCTL_IOC_ATTACH _IO(PROFCTL_IOC_TYPE, 0x87)
#define PROFCTL_IOC_STATUS _IO(PROFCTL_IOC_TYPE, 0x88)
/*
 * Sets the ticks so far aside for this file, while counting goes on. Until ACK or close, DUMP
 * returns just them and their code modules stay valid. EBUSY: a snapshot is held.
 */
#define PROFCTL_IOC_SNAPSHOT _IO(PROFCTL_IOC_TYPE, 0x89)
/* Ends the snapshot. Takes PROFCTL_ACK_* by value; closing keeps. EINVAL: this file holds none. */
#define PROFCTL_IOC_ACK _IO(PROFCTL_IOC_TYPE, 0x8a)
/*
 * Takes a code module's id by value and returns an O_PATH descriptor: of the file, or for
 * anonymous memory of /tmp/perf-PID.map as its process saw it. The descriptor is on a read-only
 * mount of its own, or is of a copy that has the file's size, inode number and modification time.
 * ENXIO: no such code module. ENODATA: it is not pinned or cannot be reached, or there is no such
 * map. EPERM: it was first seen in another user's process, which takes CAP_DAC_READ_SEARCH.
 */
#define PROFCTL_IOC_OPEN_MODULE _IO(PROFCTL_IOC_TYPE, 0x8b)
/* Names kernel code; needs PROFCTL_VERBOSE (else EPERM). ENXIO as above. ENODATA: no symbol. */
#define PROFCTL_IOC_SYMBOL _IO(PROFCTL_IOC_TYPE, 0x8c)
/*
 * EEXIST: it has its table. EINVAL: the table is malformed. ENXIO as above. ENOSPC: the budget has
 * no room; the code module then stops waiting for one, and stacks break there.
 * After the next two nothing has changed. ENOBUFS: the budget has no room for following recipes.
 * EPERM: in a session with CAP_PERFMON, a recipe takes CAP_SYS_PTRACE.
 */
#define PROFCTL_IOC_LOAD_TABLE _IO(PROFCTL_IOC_TYPE, 0x8d)
/* Takes the calling process out of a process scope, as a helper that the target started. */
#define PROFCTL_IOC_LEAVE _IO(PROFCTL_IOC_TYPE, 0x8e)
/*
 * Says that the calling process's threads each keep a 64-bit region word in static thread-local
 * storage. The process scopes that follow it then label its ticks with that word, unless it is 0.
 * Children inherit this and exec ends it. Returns the number of such sessions.
 */
#define PROFCTL_IOC_REGIONS _IO(PROFCTL_IOC_TYPE, 0x8f)
/*
 * Counts the waits that are still open, as OFF, DUMP and SNAPSHOT also do. Calling this first leaves
 * time to load the unwind tables of their stacks. Returns 1 if it should be called again after that.
 */
#define PROFCTL_IOC_SETTLE _IO(PROFCTL_IOC_TYPE, 0x90)

#define PROFCTL_GENL_NAME "profctl"
#define PROFCTL_GENL_VERSION 1

enum profctl_command {
	PROFCTL_CMD_UNSPEC,
	/* A dump request: a message with PROFCTL_ATTR_STATUS for each session of the caller's. */
	PROFCTL_CMD_GET_SESSIONS,
	/* Send this socket the events of session PROFCTL_ATTR_SESSION, until either is gone. */
	PROFCTL_CMD_SUBSCRIBE,
	/* From the kernel: PROFCTL_ATTR_SESSION and _NOTICE. A hint; it may be lost. */
	PROFCTL_CMD_NOTIFY,
};

enum profctl_attribute {
	PROFCTL_ATTR_UNSPEC,
	PROFCTL_ATTR_SESSION, /* u32: profctl_status.id */
	PROFCTL_ATTR_STATUS, /* struct profctl_status, aligned to 4 bytes only */
	PROFCTL_ATTR_NOTICE, /* u32: enum profctl_notice */
	PROFCTL_ATTR_MODULE, /* u32: profctl_module.id, with PROFCTL_NOTICE_NEW_MODULE */
	__PROFCTL_ATTR_END
};

#define PROFCTL_ATTR_MAX (__PROFCTL_ATTR_END - 1)

enum profctl_notice {
	PROFCTL_NOTICE_NEW_MODULE = 1,
	PROFCTL_NOTICE_NEARLY_FULL = 2,
	PROFCTL_NOTICE_TARGET_EXITED = 3,
};

#endif /* _UAPI_LINUX_PROFCTL_H */
