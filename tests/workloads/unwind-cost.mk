# SPDX-License-Identifier: MIT
$(WORKLOAD)/unwind-cost: build/user/libinternal.a
$(WORKLOAD)/unwind-cost: CPPFLAGS += -Ilib $(DEPS_CFLAGS)
$(WORKLOAD)/unwind-cost: LDLIBS += -Wl,--as-needed $(DEPS_LIBS)
