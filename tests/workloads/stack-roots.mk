# SPDX-License-Identifier: MIT
$(WORKLOAD)/stack-roots: $(BUILD)/user/libinternal.a
$(WORKLOAD)/stack-roots: CPPFLAGS += $(ROOM_FLAGS) $(DEPS_CFLAGS)
$(WORKLOAD)/stack-roots: LDLIBS += -Wl,--as-needed $(DEPS_LIBS)
