/* SPDX-License-Identifier: MIT */
#ifndef CAPTURE_STATUS_H
#define CAPTURE_STATUS_H

#include <linux/profctl.h>

#include "formats/document.h"

/* What to say if the session has less memory than it asked for, for g_free(); else NULL. */
char *status_shortage(const struct profctl_status *status);

/* Tables of these sessions, each a struct profctl_status, and of the files that they pin. */
struct document *status_document(const GArray *sessions);

#endif
