# SPDX-License-Identifier: MIT
# QEMU's ticks come only after branches, so an atomic must be in its loop and not in a function of libgcc.
ifeq ($(ARM64),arm64)
$(WORKLOAD)/sharing: CFLAGS += -march=armv8.1-a
endif
