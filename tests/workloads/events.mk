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

HIDING_VARIANTS := $(addprefix $(WORKLOAD)/events-,deep.so deep-own.so early.so hidden)
WORKLOADS += $(HIDING_VARIANTS)

$(WORKLOAD)/events-deep.so: CFLAGS += -shared -fPIC -finstrument-functions
$(WORKLOAD)/events-deep-own.so: CFLAGS += -shared -fPIC -DOWN_ALLOCATOR
$(WORKLOAD)/events-early.so: CFLAGS += -shared -fPIC -DEARLY
$(WORKLOAD)/events-deep.so $(WORKLOAD)/events-deep-own.so $(WORKLOAD)/events-early.so: \
		tests/data/events/deep.c
	$(call link,$(CC) $(CPPFLAGS) $(CFLAGS))

$(WORKLOAD)/events-hidden: CFLAGS += -fvisibility=hidden -Wl,--version-script=tests/data/events/local.map
$(WORKLOAD)/events-hidden: tests/workloads/events-extra.c
	$(call link,$(CC) $(CPPFLAGS) $(CFLAGS))

$(WORKLOAD)/events-unseen: CFLAGS += -Wl,--enable-new-dtags,-rpath,'$$ORIGIN'
