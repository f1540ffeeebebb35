# SPDX-License-Identifier: MIT
$(WORKLOAD)/events-io: CFLAGS += -D_FORTIFY_SOURCE=2

EVENTS_VARIANTS := $(addprefix $(WORKLOAD)/events-,first.so second.so static asan)
WORKLOADS += $(EVENTS_VARIANTS)

$(WORKLOAD)/events-first.so: CFLAGS += -shared -fPIC -DPLUGIN=in_first -DSIZE=100
$(WORKLOAD)/events-second.so: CFLAGS += -shared -fPIC -DPLUGIN=in_second -DSIZE=200
$(WORKLOAD)/events-static: CFLAGS += -static -Dmalloc=own_malloc -Dfree=own_free
$(WORKLOAD)/events-asan: CFLAGS += -fsanitize=address -Dmalloc=own_malloc -Dfree=own_free
$(EVENTS_VARIANTS): tests/workloads/events-extra.c
	$(call link,$(CC) $(CPPFLAGS) $(CFLAGS))
