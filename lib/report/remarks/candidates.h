/* SPDX-License-Identifier: MIT */
/* The files that may be the record of a unit, going by their names and by where they are. */
#ifndef REMARKS_CANDIDATES_H
#define REMARKS_CANDIDATES_H

#include "listing/source_files.h"
#include "remarks/folders.h"
#include "symbols/binary.h"

/* How well a file's name fits, in rising order. */
enum name_fit {
	NAME_UNRELATED, /* as after "-c x.c -o 1234.o" */
	NAME_OF_SOURCE,
	NAME_OF_BINARY, /* as "app-x.c", or as the record of its link */
};

struct candidate {
	const char *path;
	bool is_given; /* by --remarks */
	bool is_given_itself; /* and not as part of a folder */
	bool of_link;
	enum name_fit fit;
	unsigned int nearness; /* to the build, as far as paths tell */
	char *object; /* the file that the same run of the compiler would have written, or NULL */
};

/* A unit of a binary. */
struct origin {
	const struct elf_file *binary;
	struct source_unit unit;
	enum compiler compiler;
	GArray *candidates; /* struct candidate */
};

struct record_search {
	struct folders *folders;
	const struct source_files *sources;
	GHashTable *given; /* the paths of the records under --remarks */
	GPtrArray *given_files; /* those of them that were named themselves */
};

/* @paths, of files and folders, may be NULL. @sources must outlive the result. */
struct record_search *record_search_new(char *const *paths, const struct source_files *sources);

/* NULL is fine. */
void record_search_free(struct record_search *search);

/* Whether there is any record under --remarks, or near the binary or the source, without DWARF. */
bool record_search_has_any(struct record_search *search, const char *binary, const char *source);

/* The strings of @unit, which has a file, and @binary must outlive the result. */
struct origin *origin_new(struct record_search *search, const struct elf_file *binary,
			  const struct source_unit *unit);
void origin_free(struct origin *origin);

/* Whether DWARF has the compiler's options, as Clang's has only after -grecord-command-line. */
bool origin_has_options(const struct origin *origin);

/* Whether those options show that no record was written. */
bool origin_lacks_record(const struct origin *origin);

#endif
