# SPDX-License-Identifier: MIT
WORKLOADS += $(WORKLOAD)/neighbours.so

$(WORKLOAD)/neighbours.so: tests/workloads/neighbours.c
	$(call link,$(CC) $(CPPFLAGS) $(CFLAGS) -DPLUGIN -fPIC -shared)
