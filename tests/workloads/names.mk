# SPDX-License-Identifier: MIT
$(WORKLOAD)/namer: build/user/libinternal.a
$(WORKLOAD)/namer: CPPFLAGS += -Ilib $(DEPS_CFLAGS)
$(WORKLOAD)/namer: LDLIBS += -Wl,--as-needed $(DEPS_LIBS)

# Builds that differ in the name of one function.
$(WORKLOAD)/names-spin: CPPFLAGS += -DSPIN=spin_original
$(WORKLOAD)/names-decoy: CPPFLAGS += -DSPIN=spin_impostor
$(WORKLOAD)/names-static: CPPFLAGS += -DSPIN=spin_original -static
$(WORKLOAD)/names-first.so: CPPFLAGS += -DSPIN=spin_first -fPIC -shared
$(WORKLOAD)/names-second.so: CPPFLAGS += -DSPIN=spin_second -fPIC -shared

NAMES_VARIANTS := $(addprefix $(WORKLOAD)/names-,decoy static first.so second.so)
WORKLOADS += $(NAMES_VARIANTS)
$(NAMES_VARIANTS): tests/workloads/names-spin.c
	$(call link,$(CC) $(CPPFLAGS) $(CFLAGS))
