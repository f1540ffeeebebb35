# SPDX-License-Identifier: MIT
$(WORKLOAD)/sketch: tests/lib/sketch.c $(BUILD)/user/libinternal.a
$(WORKLOAD)/sketch: CPPFLAGS += $(ROOM_FLAGS) $(DEPS_CFLAGS)
$(WORKLOAD)/sketch: LDLIBS += -Wl,--as-needed $(DEPS_LIBS)
