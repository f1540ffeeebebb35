# SPDX-License-Identifier: MIT
# For a test that links it.
WORKLOADS += $(WORKLOAD)/digest.o

$(WORKLOAD)/digest.o: tests/workloads/digest.c
	$(call link,$(CC) $(CPPFLAGS) $(CFLAGS) -g0 -c)
