/* SPDX-License-Identifier: MIT */
/*
 * Flags of a GOptionEntry, beside GLib's own, that cli_parse() acts on.
 *
 * An option may always be repeated with the same value. Different values are wrong usage, unless
 * the option takes an array or has OPTION_LIST.
 */
#ifndef BASE_OPTION_H
#define BASE_OPTION_H

/* The value is a list with commas, and the lists of a repeated option add up. */
#define OPTION_LIST (1 << 16)
/* The value is a path to write, and may have the placeholders of "libprofctl/placeholders.h". */
#define OPTION_OUTPUT (1 << 17)

#endif
