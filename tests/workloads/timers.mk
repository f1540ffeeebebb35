# SPDX-License-Identifier: MIT
$(WORKLOAD)/timers $(WORKLOAD)/timers-scopes: $(LIBPROFCTL)
$(WORKLOAD)/timers-scopes: CXXFLAGS += -fopenmp -Wshadow

# With the shared library, as programs get it from pkg-config.
SHARED_LIBPROFCTL = -L$(dir $(LIBPROFCTL)) -lprofctl -Wl,-rpath,'$$ORIGIN/../../user/.libs'
WORKLOADS += $(WORKLOAD)/timers-shared $(WORKLOAD)/timers-fortran

$(WORKLOAD)/timers-cost: LDLIBS += $(SHARED_LIBPROFCTL)
$(WORKLOAD)/timers-shared: tests/workloads/timers.c
	$(call link,$(CC) $(CPPFLAGS) $(CFLAGS),$(SHARED_LIBPROFCTL))

$(WORKLOAD)/timers-fortran: include/profctl.f90 tests/workloads/timers-fortran.f90 $(LIBPROFCTL)
	@echo '  FC       $@'
	@mkdir -p $(@D)
	@$(FC) -std=f2008 -O2 -Wall -Wextra -Werror -fopenmp -J$(@D) -o $@ $^

# ThreadSanitizer must see the library's code too.
$(WORKLOAD)/timers-race: CFLAGS += -O1 -fsanitize=thread $(ROOM_FLAGS) -DBINDIR='"/nonexistent"'
$(WORKLOAD)/timers-race: $(wildcard lib/runtime/libprofctl/*.c lib/runtime/libprofctl/timer/*.[ch]) \
	$(wildcard lib/common/libprofctl/*.c) lib/runtime/journal/journal.c
