/* SPDX-License-Identifier: MIT */
/* Between record.c and the reader of each compiler's format. Errors follow the file's name. */
#ifndef REMARKS_READER_H
#define REMARKS_READER_H

#include <zlib.h>

#include "remarks/record.h"

bool gcc_record_read(struct record *record, gzFile file, GError **error);
bool clang_record_read(struct record *record, gzFile file, GError **error);

/* Call it after each read. It fails if that did, or if the record has grown past the limits. */
bool record_check_input(const struct record *record, gzFile file, GError **error);

/* Both return false. */
bool record_damaged(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool record_cut_short(GError **error);

/* The record's one copy of @text. NULL stays NULL. */
const char *record_string(struct record *record, const char *text);

/* The same for a message, which is put on one line and shortened. NULL if it is empty. */
const char *record_sentence(struct record *record, const char *text);

/* Notes that the compiler said something of this file and function. Either may be NULL. */
void record_mention(struct record *record, const char *symbol, const char *file);

/* The strings of @remark must be the record's. One that has no place is ignored. */
void record_add(struct record *record, const struct remark *remark);

#endif
