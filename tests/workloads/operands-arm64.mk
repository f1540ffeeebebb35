# SPDX-License-Identifier: MIT
ifeq ($(findstring aarch64,$(shell $(CC) -dumpmachine)),)
WORKLOADS := $(filter-out $(WORKLOAD)/operands-arm64,$(WORKLOADS))
endif

$(WORKLOAD)/operands-arm64: CFLAGS += $(ROOM_FLAGS) $(DEPS_CFLAGS)
$(WORKLOAD)/operands-arm64: LDLIBS += $(DEPS_LIBS)
$(WORKLOAD)/operands-arm64: $(BUILD)/user/libinternal.a
