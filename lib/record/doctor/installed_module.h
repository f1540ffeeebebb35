/* SPDX-License-Identifier: MIT */
/* The kernel module as it is installed for the running kernel. */
#ifndef DOCTOR_INSTALLED_MODULE_H
#define DOCTOR_INSTALLED_MODULE_H

#include <glib.h>

/* The fields that modinfo would print, from key to value, or NULL if there is no such module. */
GHashTable *installed_module_fields(void);

/*
 * As modprobe, with the options and commands of modprobe.d. Returns 0, the kernel's negative errno,
 * or one of these. -ENOPKG: it is not installed. -ELIBACC: libkmod is not. -ECANCELED: modprobe.d
 * has an install command for it, which failed.
 */
int installed_module_load(void);

#endif
