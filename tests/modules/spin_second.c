// SPDX-License-Identifier: GPL-2.0-only
#define SPIN second_loop
#include "spin.h"
