# SPDX-License-Identifier: MIT
$(WORKLOAD)/assembly: CFLAGS += -fno-optimize-sibling-calls
$(WORKLOAD)/assembly: LDLIBS += -lcrypto -lgmp -lx264
X86_WORKLOADS += $(WORKLOAD)/assembly
