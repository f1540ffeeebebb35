/* SPDX-License-Identifier: MIT */
/* Looking through folders for files that are named like records. Each folder is read once. */
#ifndef REMARKS_FOLDERS_H
#define REMARKS_FOLDERS_H

#include "remarks/record.h"

/* What a file's name tells. */
struct record_name {
	enum compiler compiler;
	bool of_link; /* it was written by link-time optimisation */
	size_t stem_length; /* of what comes before the ending: a source, an object or a program */
};

/* False if it is not named like a record. */
bool record_name_parse(const char *name, struct record_name *parsed);

struct folders;

struct folders *folders_new(void);

/* NULL is fine. */
void folders_free(struct folders *folders);

/* These add paths, which last as long as @folders, to the set @found. @root is absolute. */
void folders_search_all(struct folders *folders, const char *root, GHashTable *found);
void folders_search_one(struct folders *folders, const char *root, GHashTable *found);

/*
 * For a folder that nobody named, which may be a home: two levels down, and further only where
 * a build system would put the object of @source. It gives up after some hundred folders.
 */
void folders_search_near(struct folders *folders, const char *root, const char *source,
			 GHashTable *found);

#endif
