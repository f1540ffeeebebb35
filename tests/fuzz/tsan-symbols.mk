# SPDX-License-Identifier: MIT
$(REPLAY)/tsan-symbols $(FUZZER)/tsan-symbols: lib/runtime/races/symbols.c
