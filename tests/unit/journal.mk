# SPDX-License-Identifier: MIT
$(UNIT)/journal: lib/runtime/journal/intern.c lib/runtime/journal/journal.c lib/runtime/heap/blocks.c
