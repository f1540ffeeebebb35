/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PROFCTL_VERSION_H
#define PROFCTL_VERSION_H

/* The version of the whole project: configure.ac reads this line. */
#define PROFCTL_VERSION "1.1.0"

#endif
