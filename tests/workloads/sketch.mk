# SPDX-License-Identifier: MIT
$(WORKLOAD)/sketch: tests/lib/sketch.c build/user/libinternal.a
$(WORKLOAD)/sketch: CPPFLAGS += $(ROOM_FLAGS) $(DEPS_CFLAGS)
$(WORKLOAD)/sketch: LDLIBS += -Wl,--as-needed $(DEPS_LIBS)
