/* SPDX-License-Identifier: MIT */
/*
 * Output that appears whole or not at all. A file is written under a temporary name and renamed
 * by outfile_commit(), with mode 0600; under sudo it belongs to the invoking user. Standard
 * output, devices and FIFOs are written straight through.
 */
#ifndef BASE_OUTFILE_H
#define BASE_OUTFILE_H

#include <stdio.h>

#include "base/error.h"

struct outfile;

/* A @path of NULL or "-" is standard output. */
struct outfile *outfile_open(const char *path, GError **error);

/* Writes need no check, since outfile_commit() reports any that failed. Never close the stream. */
FILE *outfile_stream(struct outfile *out);

/* True once the data is on the disk under its name. Call it once, then only outfile_free(). */
bool outfile_commit(struct outfile *out, GError **error);

/* Discards what was not committed, which leaves an older file as it was. NULL is fine. */
void outfile_free(struct outfile *out);

/* Does for a folder, or any other file, what is done for output under sudo. */
void outfile_give_to_invoking_user(int fd);

/* Removes the files that were not committed, for a process about to end. It allocates nothing. */
void outfile_abandon_all(void);

/* For "g_autoptr(Outfile) out = outfile_open(...);". */
typedef struct outfile Outfile;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outfile, outfile_free)

#endif
