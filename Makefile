# SPDX-License-Identifier: MIT
# The front door: runs autotools and Kbuild, with all output under build/. See "make help".

MAKEFLAGS += --no-print-directory
prefix ?= /usr/local
export KERNELS := $(or $(PROFCTL_KERNELS),build/kernels)

SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
export SANITIZE

# One source tree, configured three ways.
configure_user :=
configure_asan := --disable-shared CFLAGS='-O1 -g -Werror $(SANITIZE)'
configure_fuzz := --disable-shared CC=clang CFLAGS='-O1 -g -fsanitize=fuzzer-no-link $(SANITIZE)'

FRAGMENTS := $(shell sed -n 's/^include //p' user.mk.am)

.PHONY: all clean asan-libraries fuzz-libraries FORCE
.SECONDARY:
.DELETE_ON_ERROR:

all: build/user/Makefile
	@$(MAKE) -s -C build/user
	@mkdir -p build/bin
	@ln -sf user/profctl build/profctl
	@ln -sf ../user/profctl build/bin/profctl

# Autotools write beside their input, so they run in a folder of links to the sources.
build/src/configure: configure.ac kmod/version.h
	@echo '  AUTORECONF'
	@mkdir -p build/src/m4
	@for name in configure.ac user.mk.am Documentation cli examples include kmod lib scripts; do \
		ln -sfn ../../$$name build/src/$$name; \
	done
	@cd build/src && autoreconf --install --force >autoreconf.log 2>&1 || \
		{ cat autoreconf.log; echo 'On Debian, "make deps" installs the build tools.'; exit 1; }
	@touch $@ build/src/user.mk.in

build/src/user.mk.in: user.mk.am $(FRAGMENTS) | build/src/configure
	@echo '  AUTOMAKE'
	@cd build/src && automake

build/%/config.status: build/src/configure
	@echo '  CONFIGURE $(@D)'
	@mkdir -p $(@D)
	@cd $(@D) && ../src/configure --quiet --no-create $(configure_$*)

build/%/Makefile: build/%/config.status build/src/user.mk.in scripts/flags.mk.in
	@cd $(@D) && ./config.status --quiet

asan-libraries fuzz-libraries: %-libraries: build/%/Makefile
	@$(MAKE) -s -C build/$* libraries

build/tests/unit/% build/tests/replay/%: asan-libraries FORCE
	@$(MAKE) -f tests/programs.mk $@

build/tests/workloads/%: all FORCE
	@$(MAKE) -f tests/programs.mk $@

build/tests/kselftest/%: all kernel-tools FORCE
	@$(MAKE) -f tests/programs.mk $@

.PHONY: workloads kernel-tools guest
workloads: all
	@$(MAKE) -s -f tests/programs.mk workloads

# Guests

$(KERNELS)/%/ready:
	@scripts/fetch-kernel $*

kernel-tools: $(KERNELS)/tools/ready

MODULE_SOURCES := $(shell find $(wildcard kmod include tests/modules examples/hook))

build/guest/%/release: $(KERNELS)/%/ready $(KERNELS)/busybox/ready $(MODULE_SOURCES) \
		tests/vm/modules.txt
	+@tests/vm/prepare $*

guest: all workloads $(patsubst %,build/guest/%/release,$(or $(K),6.12))

clean:
	rm -rf build
