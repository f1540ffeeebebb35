# SPDX-License-Identifier: MIT
# Not by "link", which would compile the walker that this program includes a second time.
$(WORKLOAD)/unwind-cost: tests/workloads/unwind-cost.c $(BUILD)/user/libinternal.a
	@echo '  CCLD     $@'
	@mkdir -p $(@D)
	@$(CC) $(CPPFLAGS) $(ROOM_FLAGS) $(DEPS_CFLAGS) $(CFLAGS) -o $@ $< $(BUILD)/user/libinternal.a \
		-Wl,--as-needed $(DEPS_LIBS)

X86_WORKLOADS += $(WORKLOAD)/unwind-cost
