/* SPDX-License-Identifier: MIT */
#ifndef BASE_DEMANGLE_H
#define BASE_DEMANGLE_H

/*
 * A C++ or Rust symbol as its source spells it, for g_free(). An ending such as "@plt" is kept.
 * NULL if @symbol is not mangled, or is beyond the limits.
 */
char *demangle(const char *symbol);

#endif
