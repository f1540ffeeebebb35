/* SPDX-License-Identifier: MIT */
/*
 * Code modules, as the kernel module would describe them. Each is counted by the mappings and the
 * tick tables that refer to it, and lets go of its file with the last of them. All is the worker's,
 * except that other threads may read a code module that has ticks in a frozen table.
 */
#ifndef PERF_CODE_H
#define PERF_CODE_H

#include "capture/code.h"
#include "perf/config.h"
#include "perf/record.h"

/* Takes the place of /proc where the records are from a file, and their processes are gone. */
struct code_history {
	/* A reference to the code module of a file or of the vDSO. */
	struct code *(*code_of_map)(const struct record_map *map, uint64_t time, void *data);
	/* NULL if the code that ran is out of reach. */
	GBytes *(*unwind_table)(struct code *code, void *data);
	void *data;
};

struct codes {
	const struct perf_config *config;
	/* NULL if the records are live. */
	const struct code_history *history;
	uint32_t last_id;
	/* Each struct code that has a pin; no references. */
	GHashTable *pinned;
	/* Bytes that copies of files may still take. */
	uint64_t room_for_copies;
	/* Held by a thread that reads code modules, so that the worker leaves their pins alone. */
	GMutex pin_lock;
	/* The latest struct code of each file; no references. */
	GHashTable *files;
	/* By whether it is that of 32-bit programs. */
	struct code *vdsos[2];
	struct code *ranges[PROFCTL_MAX_RANGES];
};

struct code {
	struct code_module module;
	struct codes *codes;
	/* --only lets it in. */
	bool measured;
	/* An O_PATH descriptor of the file, or of the /tmp of anonymous code's process; or -1. */
	int pin;
	/* The pin is a copy of the file in memory instead. */
	bool is_copied;
	/* How many regions of processes it is mapped in. */
	uint32_t nr_regions;
	/* A file's device as the kernel reports it, and its inode. */
	uint64_t identity[2];
	/* Of anonymous code: the time of its process's fork or exec, as in the records. */
	uint64_t started;
	/* Atomic, for the scouts. From then on the next two are constant. */
	int has_table_compiled;
	GBytes *table;
	GBytes *recipe;
	/* NULL until code_operands() has been called. */
	GBytes *operands;
	bool has_been_examined, is_runtime;
	/* The results of code_frame_height(), or NULL. */
	GHashTable *heights;
	/* Of kernel code, or NULL. */
	struct kallsyms *symbols;
};

void codes_init(struct codes *codes, const struct perf_config *config);

/* Once all other references are gone. */
void codes_destroy(struct codes *codes);

/* These return a reference. @label is what --only knows it by, if that is not @name. */
struct code *code_new(struct codes *codes, enum profctl_module_kind kind, const char *name,
		      const char *label);
struct code *code_of_vdso(struct codes *codes, bool compat);
struct code *code_of_anonymous(struct codes *codes, pid_t pid, const char *comm, uint64_t started);
struct code *code_ref(struct code *code);

/* NULL is fine. */
void code_unref(struct code *code);

/* Takes over @fd, which may be -1, and keeps it if the settings and the limit allow. */
void code_pin(struct code *code, int fd);

/*
 * Lets go of each file that no process maps any more, if its pin would keep a deleted file's space
 * or a mount busy. A copy takes its place while there is room; without one, only its path is left.
 */
void codes_release_pins(struct codes *codes);

/* As PROFCTL_IOC_OPEN_MODULE. */
int code_open(const struct code *code);

/* -1 unless it is a file, and still the one that ran. */
int code_open_for_reading(struct code *code);

/* From pairs of hexadecimal digits. NULL, or too many, leave it without one. */
void code_set_build_id(struct code *code, const char *digits);

/* Reads a file's build ID. */
void code_identify(struct code *code);

/* Whether it is a file with a runtime. */
bool code_is_runtime(struct code *code);

/* Compiles it on first use, and any recipe with it. NULL if there is none to be had. */
const void *code_unwind_table(struct code *code);

/* Compiles them on first use. They may be empty. */
GBytes *code_operands(struct code *code);

/* As unwind_find_height(). */
int32_t code_frame_height(struct code *code, uint64_t offset);

#endif
