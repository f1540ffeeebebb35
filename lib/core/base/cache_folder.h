/* SPDX-License-Identifier: MIT */
/* Where profctl keeps what it could compute again: $XDG_CACHE_HOME/profctl, or ~/.cache/profctl. */
#ifndef BASE_CACHE_FOLDER_H
#define BASE_CACHE_FOLDER_H

/*
 * An O_PATH descriptor of the folder @name in there, which is created if need be, or -1. No other
 * user can have written in it. Where the environment names another user's folder, as under sudo
 * with HOME kept, this user's own home stands in.
 */
int cache_folder_open(const char *name);

#endif
