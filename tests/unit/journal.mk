# SPDX-License-Identifier: MIT
$(UNIT)/journal: lib/journal/intern.c lib/journal/journal.c lib/heap/blocks.c
