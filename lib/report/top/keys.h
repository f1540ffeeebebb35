/* SPDX-License-Identifier: MIT */
/* What each key does, and the page that says so. */
#ifndef TOP_KEYS_H
#define TOP_KEYS_H

#include "top/browser.h"

/* @key is from terminal_key(). */
void keys_press(struct browser *browser, unsigned int key);

void keys_write_help(const struct output *output);

#endif
