# SPDX-License-Identifier: MIT
# Or an atomic operation would be a call into libgcc.
ifeq ($(ARM64),arm64)
$(WORKLOAD)/fields: CFLAGS += -march=armv8.1-a
endif
