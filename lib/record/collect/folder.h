/* SPDX-License-Identifier: MIT */
/* The folder under TMPDIR in which the processes of one recording create their journals. */
#ifndef COLLECT_FOLDER_H
#define COLLECT_FOLDER_H

struct journal_folder;

/* Also removes the folders that this user's killed recorders left. NULL with errno. */
struct journal_folder *journal_folder_new(void);

const char *journal_folder_path(const struct journal_folder *folder);

/* Removes it, with its journals. NULL is fine. */
void journal_folder_free(struct journal_folder *folder);

#endif
