# SPDX-License-Identifier: MIT
$(WORKLOAD)/callers: CFLAGS += -fno-omit-frame-pointer -fno-optimize-sibling-calls
