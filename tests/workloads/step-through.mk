# SPDX-License-Identifier: MIT
$(WORKLOAD)/step-through: $(patsubst %,tests/lib/%.c,loaded stepper tracee) \
	$(patsubst %,lib/runtime/events/%.c,debug_frame fdes rules windows) $(BUILD)/user/libinternal.a
$(WORKLOAD)/step-through: CPPFLAGS += $(ROOM_FLAGS) $(DEPS_CFLAGS)
$(WORKLOAD)/step-through: LDLIBS += -Wl,--as-needed $(DEPS_LIBS)

# On x86-64 the unit test does this work.
ifneq ($(ARM64),arm64)
WORKLOADS := $(filter-out %/step-through,$(WORKLOADS))
endif
