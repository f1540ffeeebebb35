/* SPDX-License-Identifier: MIT */
/* The values and labels of traced calls and of the JVM. They are saved in files. */
#ifndef PROFILE_TRACING_H
#define PROFILE_TRACING_H

/* Of the innermost frame: how often it was entered, and the wall time in its own code. */
#define VALUE_CALLS "calls"
#define VALUE_CALL_TIME "call_time"

#define VALUE_JVM_THREADS "jvm_threads"
#define VALUE_JVM_GC_TIME "jvm_gc_time"
#define VALUE_JVM_ALLOC_OBJECTS "jvm_alloc_objects"
#define VALUE_JVM_ALLOC_SPACE "jvm_alloc_space"
#define VALUE_JVM_FREED_OBJECTS "jvm_freed_objects"
#define VALUE_JVM_FREED_SPACE "jvm_freed_space"
#define VALUE_JVM_LIVE_OBJECTS "jvm_live_objects"
#define VALUE_JVM_LIVE_SPACE "jvm_live_space"
#define VALUE_JVM_REFERENCES "jvm_references"
#define VALUE_JVM_HELD_SPACE "jvm_held_space"

/* Texts. */
#define LABEL_CLASS "class"
#define LABEL_MODIFIERS "modifiers"
#define LABEL_GROUP "group"
#define LABEL_DAEMON "daemon"
#define LABEL_HOLDER "holder"
#define LABEL_HOLDER_KIND "holder_kind"
/* Numbers. */
#define LABEL_PRIORITY "priority"
#define LABEL_GC_START "gc_start" /* nanoseconds from the start of the process */
#define LABEL_GC_END "gc_end"

#endif
