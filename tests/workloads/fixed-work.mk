# SPDX-License-Identifier: MIT
# For peers that need frame pointers.
WORKLOADS += $(WORKLOAD)/fixed-work-fp

$(WORKLOAD)/fixed-work-fp: tests/workloads/fixed-work.c
	$(call link,$(CC) $(CPPFLAGS) $(CFLAGS) -fno-omit-frame-pointer)
