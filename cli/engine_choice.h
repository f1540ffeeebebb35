/* SPDX-License-Identifier: MIT */
/* --engine, for the commands that record. */
#ifndef CLI_ENGINE_CHOICE_H
#define CLI_ENGINE_CHOICE_H

#include "engine/engine.h"

extern const GOptionEntry engine_choice_options[];

bool engine_choice_is_auto(void);

/* The one that was asked for; else the module or, saying so, perf events. */
struct engine *engine_choice_open(GError **error);

#endif
