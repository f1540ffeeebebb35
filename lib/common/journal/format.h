/* SPDX-License-Identifier: MIT */
/*
 * A journal: the file through which code inside a profiled program hands data to record. It is
 * mapped shared and updated in place, so what it holds outlasts a crash or SIGKILL. A header is
 * followed by records, back to back, up to the first whose size is 0.
 *
 * Records point to each other by reference: the offset from the start of the file, or 0 for none.
 *
 * A program may be linked with an older libprofctl than the record that reads it. So types keep
 * their numbers, and a record's struct only ever grows at its end.
 */
#ifndef JOURNAL_FORMAT_H
#define JOURNAL_FORMAT_H

#include <stdint.h>

/* Names the folder in which to create journals. Unset, no record is listening. */
#define JOURNAL_FOLDER_VARIABLE "PROFCTL_EVENTS"

#define JOURNAL_MAGIC 0x4e4a4350 /* "PCJN" */
#define JOURNAL_VERSION 1
#define JOURNAL_MAX_SIZE 0xffff0000U
#define JOURNAL_MAX_RECORD (64U << 20)
#define JOURNAL_ALIGNMENT 8
#define JOURNAL_NAME_SIZE 16

enum journal_state {
	JOURNAL_RUNNING = 0, /* in a process that is gone: it crashed or was killed */
	JOURNAL_EXITED = 1,
	JOURNAL_REPLACED = 2, /* by exec */
};

/* The writer sees _exit() and exec, so that JOURNAL_RUNNING can be believed. */
#define JOURNAL_SEES_END (1U << 0)
/* The process has ended, and libc never started a second thread in it. */
#define JOURNAL_ONE_THREAD (1U << 1)

struct journal_header {
	uint32_t magic;
	uint32_t version;
	uint32_t pid;
	uint32_t state; /* enum journal_state */
	uint32_t flags;
	uint32_t tail; /* where to look for free room; it may lag */
	uint64_t start_ns; /* CLOCK_MONOTONIC */
	uint64_t end_ns; /* the same, from when @state was last set; 0 until then */
	uint64_t refused; /* records for which there was no room */
	char process[JOURNAL_NAME_SIZE];
};

/* The first member of every record. */
struct journal_record {
	uint32_t size; /* with this head; a multiple of JOURNAL_ALIGNMENT */
	uint32_t type; /* 0 until the record is published */
};

/* Each collector numbers its own types, in a header of its own, from its base on. */
enum journal_type {
	JOURNAL_TEXT = 1,
	JOURNAL_WARNING = 2,
	JOURNAL_THREAD = 3,
	JOURNAL_MODULE = 4,
	JOURNAL_FRAME = 5,
	JOURNAL_STACK = 6,
	JOURNAL_EXEC = 7,
	JOURNAL_SPARES = 8,
	JOURNAL_OBJECT = 9,
	JOURNAL_PRIVATE_BASE = 0x80, /* for the writer's own use */

	JOURNAL_TIMERS_BASE = 0x100,
	JOURNAL_HEAP_BASE = 0x200,
	JOURNAL_IO_BASE = 0x300,
	JOURNAL_LOCKS_BASE = 0x400,
	JOURNAL_CALLS_BASE = 0x500,
	JOURNAL_JVM_BASE = 0x600,
	JOURNAL_MPI_BASE = 0x800,
	JOURNAL_RACES_BASE = 0x900,
};

#define JOURNAL_MAX_SPARES 4096
#define JOURNAL_SPARE_SIZE (256U << 20)

/*
 * A forked process may be unable to create a file, as in a chroot, but it inherits its ancestors'
 * mappings. So a journal's file goes on past JOURNAL_MAX_SIZE with room for spare journals, which
 * such descendants take in turn. This record is the first of a journal that starts a file.
 */
struct journal_spares {
	struct journal_record record;
	uint32_t count; /* 0 if the file could not be made that long */
	uint32_t taken; /* may run past @count */
	uint32_t lost; /* descendants that were left without a journal */
	uint32_t cause; /* the errno with which the last of those failed to create a file */
};

/* In the file. That of JOURNAL_MAX_SPARES is its length. */
static inline uint64_t journal_spare_offset(uint32_t index)
{
	return (1ULL << 32) + (uint64_t)index * JOURNAL_SPARE_SIZE;
}

/* JOURNAL_TEXT; or JOURNAL_WARNING, a sentence for the head of reports. */
struct journal_text {
	struct journal_record record;
	char text[];
};

struct journal_thread {
	struct journal_record record;
	uint32_t tid;
	char name[JOURNAL_NAME_SIZE];
};

#define JOURNAL_BUILD_ID_SIZE 64

/* An ELF file as it was loaded. */
struct journal_module {
	struct journal_record record;
	uint64_t base; /* the address of its first byte */
	/* Of the file at @path when the module was first seen; all 0 if that was another. */
	uint64_t inode;
	uint64_t length;
	uint64_t mtime_ns;
	uint64_t ctime_ns;
	uint32_t path; /* a text; 0 for the vDSO */
	uint32_t build_id_size;
	uint8_t build_id[JOURNAL_BUILD_ID_SIZE];
};

/* A place in the code. The writer keeps more behind these fields. */
struct journal_frame {
	struct journal_record record;
	uint64_t address;
	uint32_t module; /* 0 for code in anonymous memory */
	uint32_t is_exact; /* else it is a return address */
	uint64_t offset; /* in the module's file */
};

enum journal_stack_end {
	JOURNAL_STACK_COMPLETE = 1,
	JOURNAL_STACK_CUT = 2,
	JOURNAL_STACK_BROKEN = 3,
};

struct journal_stack {
	struct journal_record record;
	uint16_t end; /* enum journal_stack_end */
	uint16_t depth;
	uint32_t frames[]; /* innermost first */
};

enum journal_object_role {
	JOURNAL_OBJECT_PROGRAM,
	JOURNAL_OBJECT_LINKED, /* a library that was there from the start */
	JOURNAL_OBJECT_OPENED, /* the same, or one from dlopen() */
};

/* A file of code in the process, for record to search for what the collectors cannot see. */
struct journal_object {
	struct journal_record record;
	struct journal_object_key {
		uint32_t path; /* a text */
		uint32_t role; /* enum journal_object_role */
	} key;
};

/* What a process can tell will keep the collectors out of a program that it starts. */
enum journal_obstacle {
	JOURNAL_NO_OBSTACLE,
	JOURNAL_NO_ENVIRONMENT,
	JOURNAL_NO_LIBRARIES, /* they are out of its reach */
	JOURNAL_NO_FOLDER, /* the same */
};

/* Of a child whose pid is not known. */
#define JOURNAL_SOME_PID UINT32_MAX

/* A program that was started, so that record can tell if the collectors did not get into it. */
struct journal_exec {
	struct journal_record record;
	uint64_t time_ns; /* CLOCK_MONOTONIC, just before */
	uint32_t pid; /* 0 if it failed */
	uint32_t path; /* a text */
	/* The first writers left out the rest. */
	uint32_t file; /* a text: @path from the root, or 0 if that is left to PATH */
	uint32_t obstacle; /* enum journal_obstacle */
};

#endif
