# SPDX-License-Identifier: MIT
WORKLOADS += $(WORKLOAD)/waiter-framed

$(WORKLOAD)/waiter-framed: CFLAGS += -fno-omit-frame-pointer
$(WORKLOAD)/waiter-framed: tests/workloads/waiter.c
	$(call link,$(CC) $(CPPFLAGS) $(CFLAGS))
