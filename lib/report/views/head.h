/* SPDX-License-Identifier: MIT */
/* What every report opens with. */
#ifndef VIEWS_HEAD_H
#define VIEWS_HEAD_H

#include "views/views.h"

/* The title, the ledger, the facts and the notes. */
void head_build(const struct selection *selection, struct document *document, enum head_size size);

/* Its parts. */
void head_add_ledger(const struct selection *selection, struct document *document,
		     enum head_size size);
void head_add_notes(const struct selection *selection, struct document *document);

/* Keeps the lines about stacks and shares from people, in a view that shows neither. */
void head_hide_shares(struct document *document);

#endif
