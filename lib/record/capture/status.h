/* SPDX-License-Identifier: MIT */
#ifndef CAPTURE_STATUS_H
#define CAPTURE_STATUS_H

#include "formats/document.h"

/* Tables of these sessions, each a struct profctl_status, and of the files that they pin. */
struct document *status_document(const GArray *sessions);

#endif
