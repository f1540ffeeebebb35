/* SPDX-License-Identifier: MIT */
/* An engine for several events, made of one for each. */
#ifndef ENGINE_TEAM_H
#define ENGINE_TEAM_H

#include "engine/engine.h"

struct engine *team_new(struct engine *(*new_member)(void));

#endif
