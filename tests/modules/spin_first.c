// SPDX-License-Identifier: GPL-2.0-only
#define SPIN first_loop
#include "spin.h"
