# SPDX-License-Identifier: MIT
CALLS_PLUGINS := $(WORKLOAD)/calls-first.so $(WORKLOAD)/calls-other.so
CALLS_VARIANTS := $(addprefix $(WORKLOAD)/calls-,O0 clang throw-clang)
WORKLOADS := $(filter-out $(WORKLOAD)/calls-plugin,$(WORKLOADS)) $(CALLS_PLUGINS) $(CALLS_VARIANTS)

$(addprefix $(WORKLOAD)/,calls calls-own-libc calls-throw calls-timers) \
	$(CALLS_PLUGINS) $(CALLS_VARIANTS): \
	CFLAGS += -finstrument-functions
$(WORKLOAD)/calls-own-libc: CFLAGS += -O0 -fno-builtin -rdynamic
$(WORKLOAD)/calls $(WORKLOAD)/calls-timers: $(LIBPROFCTL)

$(WORKLOAD)/calls-O0: tests/workloads/calls.c $(LIBPROFCTL)
	$(call link,$(CC) $(CPPFLAGS) $(CFLAGS) -O0)

$(WORKLOAD)/calls-clang: tests/workloads/calls.c $(LIBPROFCTL)
	$(call link,clang $(CLANG_TARGET) $(CPPFLAGS) $(CFLAGS))

$(WORKLOAD)/calls-throw-clang: tests/workloads/calls-throw.cc
	$(call link,clang++ $(CLANG_TARGET) $(CPPFLAGS) $(CXXFLAGS))

$(CALLS_PLUGINS): $(WORKLOAD)/calls-%.so: tests/workloads/calls-plugin.c
	$(call link,$(CC) $(CPPFLAGS) $(CFLAGS) -shared -fPIC -DNAME=plugin_$*)
