# SPDX-License-Identifier: MIT
# Runs the module's tests with the kernel's own framework, against a module that is already loaded:
#
#     sudo make -C tests/kselftest LINUX=/path/to/linux run_tests
#
# They take CPU 1 offline, change the group of /dev/profctl and load modules that stall on purpose,
# so use a machine that can be spared. "make check" runs the same tests in guests.

ifeq ($(wildcard $(LINUX)/tools/testing/selftests/lib.mk),)
$(error set LINUX to the kernel's sources, which have tools/testing/selftests/lib.mk)
endif

ROOT := $(abspath ../..)
KDIR ?= /lib/modules/$(shell uname -r)/build
RELEASE = $(shell sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' '$(KDIR)/include/generated/utsrelease.h')
OUTPUT ?= $(ROOT)/build/kselftest
$(shell mkdir -p '$(OUTPUT)')

# These need a guest that counts instructions, or a debug kernel. They are built, but not run.
TEST_GEN_PROGS_EXTENDED := $(basename $(shell grep -lE '^// guest: (icount|debug)' *.c))
TEST_GEN_PROGS := $(filter-out $(TEST_GEN_PROGS_EXTENDED),$(basename $(wildcard *.c)))
LOCAL_HDRS := $(wildcard *.h $(ROOT)/include/uapi/linux/*.h)
EXTRA_CLEAN := $(OUTPUT)/lib

CFLAGS += -O2 -g -pthread -Wall -I$(ROOT)/include/uapi -I$(ROOT)/tests -I$(ROOT) \
	-isystem $(LINUX)/tools/testing/selftests
LDLIBS += -lm

include $(LINUX)/tools/testing/selftests/lib.mk

# Older versions of lib.mk leave it to each test.
CFLAGS += -D_GNU_SOURCE=

$(OUTPUT)/netlink: CFLAGS += $(shell pkg-config --cflags libnl-genl-3.0)
$(OUTPUT)/netlink: LDLIBS += $(shell pkg-config --libs libnl-genl-3.0)

# The runner finds the settings only of folders inside the kernel's tree.
run_tests: export kselftest_override_timeout ?= $(shell sed -n 's/^timeout=//p' settings)
run_tests: loaded

# The modules that some tests load. modprobe finds them here, so nothing is installed.
run_tests: export MODPROBE_OPTIONS := --dirname=$(OUTPUT)
all: helpers

helpers:
	+@for folder in kmod tests/modules examples/hook; do \
		'$(ROOT)'/scripts/kbuild '$(abspath $(KDIR))' $$folder modules || exit; \
	done
	@install -D -m 644 -t '$(OUTPUT)/lib/modules/$(RELEASE)' \
		'$(ROOT)/build/kmod/$(RELEASE)'/tests/modules/*.ko \
		'$(ROOT)/build/kmod/$(RELEASE)'/examples/hook/*.ko
	@cd '$(OUTPUT)/lib/modules/$(RELEASE)' && touch modules.order modules.builtin modules.builtin.modinfo
	@PATH=$$PATH:/sbin depmod -b '$(OUTPUT)' '$(RELEASE)'

loaded:
	@test -w /dev/profctl || { echo 'Load profctl first, and run this as root.' >&2; exit 1; }

.PHONY: helpers loaded
