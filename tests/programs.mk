# SPDX-License-Identifier: MIT
# The test programs, found by their folder and built into build/tests/. The front-door Makefile
# runs this file once the libraries are built. A NAME.mk beside a test adds flags or variants.
# With CROSS=arm64 it builds the workloads and kselftests of the arm64 guests, into build/arm64/tests/.

BUILD := build$(CROSS:%=/%)
# "arm64" if the programs are for that, also on such a machine; else empty.
ARM64 := $(or $(CROSS),$(if $(filter aarch64,$(shell uname -m)),arm64))
FC = gfortran

include $(firstword $(wildcard $(foreach tree,user asan fuzz,$(BUILD)/$(tree)/flags.mk)))

UNIT := build/tests/unit
WORKLOAD := $(BUILD)/tests/workloads
KSELFTEST := $(BUILD)/tests/kselftest
FUZZER := build/tests/fuzz
REPLAY := build/tests/replay

programs_of = $(addprefix $2/,$(basename $(notdir $(wildcard $1))))
WORKLOADS := $(call programs_of,tests/workloads/*.c tests/workloads/*.cc,$(WORKLOAD))
KSELFTESTS := $(call programs_of,tests/kselftest/*.c,$(KSELFTEST))
# Patterns of those that are written for x86, or need a compiler that there is none of for arm64.
X86_WORKLOADS :=

CPPFLAGS = -D_GNU_SOURCE -Iinclude -Iinclude/uapi -Itests -I. -MMD -MP -MF $@.d -MT $@
CFLAGS = -O2 -g -pthread -Wall -Wextra -Wno-unused-parameter -Werror
CXXFLAGS = $(CFLAGS)
LDLIBS =

ifeq ($(CROSS),arm64)
CC = $(ARM64_TOOLS)gcc
CXX = $(ARM64_TOOLS)g++
FC = $(ARM64_TOOLS)gfortran
CLANG_TARGET = --target=aarch64-linux-gnu --sysroot=$(KERNELS)/arm64-root/root
# Unlike on x86-64, GCC would keep frame pointers and leave return addresses as they are.
CFLAGS += -fomit-frame-pointer -mbranch-protection=pac-ret
endif

# For a workload that calls the public library: "$(WORKLOAD)/NAME: $(LIBPROFCTL)".
LIBPROFCTL := $(BUILD)/user/.libs/libprofctl.a

ROOM_FLAGS := $(ROOMS:%=-Ilib/%)

internal_flags = $(ROOM_FLAGS) -Ibuild/$1 $(ROOMS:%=-Ibuild/$1/lib/%) $(DEPS_CFLAGS) -O1 $(SANITIZE)
internal_libraries = build/$1/libinternal.a $(wildcard build/$1/.libs/libprofctl.a)

# Links the sources and archives among the prerequisites: $(call link,COMPILER AND FLAGS,LIBRARIES)
define link
@echo '  CCLD     $@'
@mkdir -p $(@D)
@$1 -o $@ $(filter-out $<,$(filter %.c %.S %.o,$^)) $< $(filter %.a,$^) $2 $(LDLIBS)
endef

-include $(wildcard tests/unit/*.mk tests/workloads/*.mk tests/kselftest/*.mk tests/fuzz/*.mk)

.PHONY: workloads kselftests

workloads: $(filter-out $(if $(ARM64),$(X86_WORKLOADS)),$(WORKLOADS))
kselftests: $(KSELFTESTS)

$(UNIT)/%: tests/unit/%.c $(call internal_libraries,asan)
	$(call link,$(CC) $(CPPFLAGS) $(CFLAGS) $(call internal_flags,asan),$(DEPS_LIBS) $(CMOCKA_LIBS))

$(REPLAY)/%: tests/fuzz/%.c tests/lib/replay.c $(call internal_libraries,asan)
	$(call link,$(CC) $(CPPFLAGS) $(CFLAGS) $(call internal_flags,asan),$(DEPS_LIBS))

# Clang 14 takes a variable that only its cleanup function uses for unused.
$(FUZZER)/%: CFLAGS += -Wno-unused-variable
$(FUZZER)/%: tests/fuzz/%.c $(call internal_libraries,fuzz)
	$(call link,clang $(CPPFLAGS) $(CFLAGS) $(call internal_flags,fuzz) -fsanitize=fuzzer,$(DEPS_LIBS))

$(WORKLOAD)/%: tests/workloads/%.c
	$(call link,$(CC) $(CPPFLAGS) $(CFLAGS))

$(WORKLOAD)/%: tests/workloads/%.cc
	$(call link,$(CXX) $(CPPFLAGS) $(CXXFLAGS))

# The harness compares values of mixed signedness, and leaves fields to their default.
KSELFTEST_FLAGS = -isystem $(KERNELS)/tools -Wno-sign-compare -Wno-missing-field-initializers

$(KSELFTEST)/%: tests/kselftest/%.c
	$(call link,$(CC) $(CPPFLAGS) $(CFLAGS) $(KSELFTEST_FLAGS))

$(KSELFTEST)/%-m32: tests/kselftest/%.c
	$(call link,$(CC) -m32 $(CPPFLAGS) $(CFLAGS) $(KSELFTEST_FLAGS))

-include $(wildcard $(BUILD)/tests/*/*.d)
