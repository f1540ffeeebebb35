/* SPDX-License-Identifier: MIT */
/* Compiles the unwind tables that a session asks for, and hands them over. */
#ifndef CAPTURE_LOADER_H
#define CAPTURE_LOADER_H

#include "capture/session.h"

/* Serves what is wanted now, and what the arrival of those tables makes wanted. */
bool loader_serve(struct session *session, GError **error);

/* Serves from a process of its own, which ends with the session. Call it with one thread only. */
bool loader_detach(struct session *session, GError **error);

struct loader;

/* Serves from a thread until loader_stop(), which must come before the session is closed. */
struct loader *loader_start(struct session *session, GError **error);
void loader_stop(struct loader *loader);

typedef struct loader Loader;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Loader, loader_stop)

#endif
