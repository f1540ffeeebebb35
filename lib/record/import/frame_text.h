/* SPDX-License-Identifier: MIT */
/* What profilers write into the name of a frame, since their formats have no other place for it. */
#ifndef IMPORT_FRAME_TEXT_H
#define IMPORT_FRAME_TEXT_H

#include "import/intake.h"

/* The location for a name such as "read_[k]", "libc.so.6`read" or "parse (app.py:12)". */
struct location *frame_text_locate(struct intake *intake, const char *text);

/* The module of the language that a source file is in, as far as its name tells. */
struct mapping *frame_text_module_of_source(struct intake *intake, const char *file);

/* The process and thread of a stack. What is not known is 0 or NULL. */
struct task_labels {
	int64_t pid;
	int64_t tid;
	const char *command;
	const char *thread;
};

/* Returns whether the frame stands for a process or a thread, which then goes into @task. */
bool frame_text_take_task(struct intake *intake, const char *text, struct task_labels *task);

/* @extra, which may be NULL, is one more label. */
const struct label_set *task_labels_intern(struct intake *intake, const struct task_labels *task,
					   const struct label *extra);

#endif
