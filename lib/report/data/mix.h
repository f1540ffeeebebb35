/* SPDX-License-Identifier: MIT */
#ifndef DATA_MIX_H
#define DATA_MIX_H

#include "data/blame.h"
#include "data/ranking.h"

/* By class and mnemonic. The flags of a pair are the width of its vectors in bits. */
struct ranking *mix_rank(struct inquiry *inquiry, GError **error);

#endif
