/* SPDX-License-Identifier: MIT */
/* The tables of modules and of functions, which several views hold. */
#ifndef VIEWS_CODE_H
#define VIEWS_CODE_H

#include "views/selection.h"

/* A tally for each module, by its index. The caller frees the array. */
struct tally *code_tally_modules(struct selection *selection);

/* The same for frames, but made only once: the array is the selection's. */
const struct tally *code_tally_frames(struct selection *selection);

struct table *code_add_modules(struct selection *selection, struct document *document);
struct table *code_add_functions(struct selection *selection, struct document *document);

/* The column Names of the table of modules. May be NULL. */
const char *code_describe_names(const struct mapping *mapping);

/* As call_costs_select(), for the selected samples. */
GPtrArray *code_call_costs(const struct selection *selection, uint32_t depth);

/* Call costs know nothing of --function or --hide, so they hold only where those do nothing. */
bool code_has_call_costs(const struct frame *frame);

#endif
