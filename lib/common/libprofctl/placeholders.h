/* SPDX-License-Identifier: MIT */
/*
 * In the name of a file to write, %r is the rank or else the pid, %p the pid, %h the host, and %%
 * one %. Any other % stands for itself.
 */
#ifndef LIBPROFCTL_PLACEHOLDERS_H
#define LIBPROFCTL_PLACEHOLDERS_H

#include <stdint.h>
#include <stdio.h>

/* This process's place in a parallel job, as its launcher has put it in the environment, or -1. */
int32_t profctl_find_rank(void);

/* Writes the first @length bytes of @pattern to @path, with the placeholders filled in. */
void profctl_placeholders_expand(FILE *path, const char *pattern, size_t length, int32_t rank,
				 const char *host);

/* The pattern that expands to @path, for free(). NULL with errno. */
char *profctl_placeholders_escape(const char *path);

#endif
