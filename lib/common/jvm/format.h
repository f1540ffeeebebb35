/* SPDX-License-Identifier: MIT */
/* How record instructs the JVM agent, and the agent's records. Those of exec are in calls/. */
#ifndef JVM_FORMAT_H
#define JVM_FORMAT_H

#include "journal/format.h"

/* A sum of enum jvm_feature, in decimal. */
#define JVM_FEATURES_VARIABLE "PROFCTL_JVM"
/* As --jvm-classes: patterns parted by commas. */
#define JVM_CLASSES_VARIABLE "PROFCTL_JVM_CLASSES"

#define JVM_STACK_DEPTH 256
/* Virtual threads get made-up IDs from here on, clear of those of a timeline's extra rows. */
#define JVM_VIRTUAL_TID_BASE 100000000

enum jvm_feature {
	JVM_EXEC = 1 << 0,
	JVM_EXEC_LIGHT = 1 << 1, /* even if there is a timeline */
	JVM_GC = 1 << 2,
	JVM_ALLOC = 1 << 3,
	JVM_FIELDS = 1 << 4,
};

enum {
	JVM_MACHINE = JOURNAL_JVM_BASE,
	JVM_CODE,
	JVM_THREAD,
	JVM_COLLECTION,
	JVM_PLACE,
	JVM_STACK,
	JVM_SITE,
	JVM_LIVE,
	JVM_HOLDING,
};

/* The agent was loaded. */
struct jvm_machine {
	struct journal_record record;
	uint32_t heap_walked;
};

/* Generated code: a compiled method, the interpreter or a stub. */
struct jvm_code {
	struct journal_record record;
	uint64_t address;
	uint32_t size;
	uint32_t name; /* a text */
};

struct jvm_thread {
	struct journal_record record;
	uint32_t tid; /* 0 if it began before the agent could see it */
	uint32_t name; /* a text; 0 until it can be asked for */
	uint32_t group; /* a text */
	uint32_t priority;
	uint32_t is_daemon;
};

struct jvm_collection {
	struct journal_record record;
	uint64_t start_ns;
	uint64_t end_ns; /* 0 while it goes on */
};

struct jvm_place {
	struct journal_record record;
	uint32_t method; /* a CALLS_METHOD */
	int32_t bytecode; /* its index; -1 in a native method */
	uint32_t line;
	uint32_t has_line; /* it has been looked for */
};

struct jvm_stack {
	struct journal_record record;
	uint16_t is_cut;
	uint16_t depth;
	uint32_t places[]; /* innermost first */
};

struct jvm_amount {
	int64_t count;
	int64_t bytes;
};

struct jvm_site {
	struct journal_record record;
	struct jvm_site_key {
		uint32_t class_name; /* a text */
		uint32_t stack;
		uint32_t thread; /* as from events_thread_label() */
		uint32_t unused;
	} key;
	struct jvm_amount allocated;
	struct jvm_amount freed;
};

/* The reachable objects of a class, at exit. */
struct jvm_live {
	struct journal_record record;
	struct jvm_amount objects;
	uint32_t class_name; /* a text */
};

/* The references from one field, kind of array or kind of root to the objects of one class. */
struct jvm_holding {
	struct journal_record record;
	struct jvm_amount references;
	/* Texts. */
	uint32_t class_name;
	uint32_t holder;
	uint32_t holder_kind;
};

#endif
