/* SPDX-License-Identifier: MIT */
/* What each language's folder implements. To add one, give it a line in languages.c. */
#ifndef LANGUAGES_LANGUAGE_H
#define LANGUAGES_LANGUAGE_H

#include <sys/types.h>

#include <libelf.h>

#include "profile/profile.h"
#include "unwind/scanner.h"

/*
 * A frame's excerpt is words, of which the first is one of these plus a multiple of LANGUAGE_FORMAT
 * that is the language's own. A frame without an excerpt has the language as its value. A session
 * can outlive the release of its loader, so none of these numbers may get another meaning.
 */
enum language_number {
	LANGUAGE_PYTHON = 1,
	LANGUAGE_JAVA = 2,
	LANGUAGE_JAVASCRIPT = 3,
};

#define LANGUAGE_FORMAT 0x100

/* In such a value: the runtime had no frame left for this native one. See scripts_settle(). */
#define LANGUAGE_SURPLUS 0x100

/* A process that has a runtime's file loaded. */
struct language_process {
	pid_t pid;
	/* An address in the process, less the virtual address in the file. */
	uint64_t bias;
	/* Pairs of addresses, between which it generates code or has room to. */
	GArray *generated;
};

/* Turns excerpts into lines. None of their bytes can be trusted. */
struct language_namer {
	struct profile *profile;
	/* struct profctl_excerpt, by id. */
	GHashTable *excerpts;
	/* The result: struct line, innermost first. */
	GArray *lines;
	/* GBytes that a language wants to keep from frame to frame, by a string of the profile. */
	GHashTable *cache;
};

/* All but @title, @is_in and @check may be NULL. */
struct language {
	/* What reports call its frames' code module, in square brackets. */
	const char *name;
	const char *title;
	/* Whether a file has its runtime. This is asked of every file, so it reads little. */
	bool (*is_in)(Elf *elf);
	/* Fails for a version that is not known. The calls below come only after it has passed. */
	bool (*check)(Elf *elf, GError **error);
	/* The recipes for the file's own code, and for what a process generates. */
	GBytes *(*for_file)(Elf *elf);
	GBytes *(*for_process)(Elf *elf, const struct language_process *process);
	/* Whether code outside the file's recipe only serves to run scripts. @function may be "". */
	bool (*is_machinery)(const char *file_name, const char *function);
	/* Adds the lines of a frame, or returns false. */
	bool (*name_frame)(struct language_namer *namer, uint64_t excerpt, uint64_t value);
};

extern const struct language go_language, hotspot_language, python_language, v8_language;

/* It has failed if there is no such excerpt. */
struct scanner namer_bytes(const struct language_namer *namer, uint64_t excerpt);

/* False unless the excerpt has exactly @size bytes. */
bool namer_words(const struct language_namer *namer, uint64_t excerpt, void *words, size_t size);

/* UTF-8 for g_free(), from an encoding as iconv calls it. NULL if that fails. */
char *namer_text(const struct language_namer *namer, uint64_t excerpt, const char *encoding);

void namer_add(struct language_namer *namer, const struct function *like, int64_t line);

#endif
