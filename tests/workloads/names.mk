# SPDX-License-Identifier: MIT
$(WORKLOAD)/namer: $(BUILD)/user/libinternal.a
$(WORKLOAD)/namer: CPPFLAGS += $(ROOM_FLAGS) $(DEPS_CFLAGS)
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

# Text that begins a huge page, with gaps around it; and text in a library, which lld has laid out.
$(WORKLOAD)/names-moved-huge: CFLAGS += -no-pie -Wl,-z,max-page-size=0x200000,-z,separate-code
$(WORKLOAD)/names-moved.so: CFLAGS += -fPIC -shared -fuse-ld=lld -Wl,-soname,names-moved.so

MOVED_VARIANTS := $(WORKLOAD)/names-moved-huge $(WORKLOAD)/names-moved.so
WORKLOADS += $(MOVED_VARIANTS) $(WORKLOAD)/names-moved-library
$(MOVED_VARIANTS): tests/workloads/names-moved.c
	$(call link,$(CC) $(CPPFLAGS) $(CFLAGS))
$(WORKLOAD)/names-moved-library: $(WORKLOAD)/names-moved.so
	$(call link,$(CC) -Xlinker '-rpath=$$ORIGIN')
