/* SPDX-License-Identifier: MIT */
/* ThreadSanitizer's runtime in this process: attach.c finds it for the rest of the collector. */
#ifndef RACES_SANITIZER_H
#define RACES_SANITIZER_H

#include "events/events.h"
#include "races/format.h"
#include "races/symbols.h"

#pragma redefine_extname sanitizer profctl_races_sanitizer
#pragma redefine_extname races_on_report profctl_races_on_report
#pragma redefine_extname races_on_verdict profctl_races_on_verdict

/* Written once, before any other code of the process runs. */
struct sanitizer {
	enum race_runtime_state state;
	/* The file that it is in: a library, or the program. NULL if the state is absent. */
	const struct link_map *object;
	void *functions[NR_TSAN_FUNCTIONS];
	/* Else the program has its own __tsan_on_report(), and reports are taken with their verdict. */
	bool has_report_hook;
};

extern EVENTS_EXPORT struct sanitizer sanitizer;

/* What the process's own search finds under these names, or NULL. */
extern char exported_init[] __asm__("__tsan_init") __attribute__((weak));
extern char exported_get_data[] __asm__("__tsan_get_report_data") __attribute__((weak));
extern char exported_on_report[] __asm__(TSAN_ON_REPORT_NAME) __attribute__((weak));
extern char exported_on_verdict[] __asm__(TSAN_ON_VERDICT_NAME) __attribute__((weak));

/*
 * For __tsan_on_report(), which is called once a report has been printed, and __tsan::OnReport(),
 * which is called before and also for those that are suppressed. The sanitizer holds its locks
 * meanwhile, so neither may allocate, or wait for anything that another thread can hold.
 */
EVENTS_EXPORT void races_on_report(void *report);
EVENTS_EXPORT bool races_on_verdict(void *report, bool is_suppressed);

/* Where stacks are cut, or 0 until the settings have been read. */
extern unsigned int races_depth;

/* Makes profctl's libraries call libc itself, where the sanitizer stands in for it. */
void races_rebind(void);

#endif
