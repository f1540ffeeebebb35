# SPDX-License-Identifier: MIT
# The front door: runs autotools and Kbuild, with all output under build/. In a folder where
# ./configure has run, make reads the GNUmakefile that it wrote instead.

define HELP
make                  build the CLI (build/profctl) and the library
make deps             install the Debian packages that the build needs
make demo             profile a program in a disposable guest    [CMD='...']
make arm64            cross-build them, into build/arm64/
make install          install the CLI and the library            [DESTDIR=] [prefix=]
make modules          build the kernel module                    [KDIR=]
make modules_install  install the kernel module                  [KDIR=] [INSTALL_MOD_PATH=]
make dkms_install     give the module's sources to DKMS          [DESTDIR=]
make dist             pack the sources into build/profctl-VERSION.tar.gz
make deb              build Debian packages in build/deb/
make deb-arm64        cross-build them for arm64, there too
make check            run the tests                              [T='FILE...'] [K='KERNEL...']
make check-host       those that need no root, network or guest  [T='FILE...']
make check-long       run those that take too long for check     [T='FILE...']
make check-debug      run the guest tests on a debug kernel      [T='FILE...']
make check-packages   install from packages, tarball and clone   [T='FILE...']
make check-jdks       test --jvm on Java 8, 21 and 25            [T='FILE...']
make check-runtimes   test other Pythons, Javas, Nodes and Gos   [T='FILE...']
make check-browsers   test the page in Firefox, on real profiles [T='FILE...']
make guest            build what tests/vm/run needs              [K='KERNEL...']
make bench            run the benchmarks                         [BENCH='NAME[:PART]...']
make fuzz             run the fuzzers                            [FUZZ='NAME...'] [FUZZ_SECONDS=]
make lint             run the linters
make clean            remove build/, except the cached kernels; distclean removes those too
endef

prefix ?= /usr/local
KDIR ?= /lib/modules/$(shell uname -r)/build
FUZZ ?= $(basename $(notdir $(wildcard tests/fuzz/*.c)))
FUZZ_SECONDS ?= 60

MAKEFLAGS += --no-print-directory --no-builtin-rules
export KERNELS := $(or $(PROFCTL_KERNELS),build/kernels)
export ARM64_TOOLS := $(abspath $(KERNELS))/arm64-root/bin/aarch64-linux-gnu-
export SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

# For the targets that first install packages and then build: all cores, unless -j says otherwise.
JOBS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

.PHONY: all arm64 arm64-program arm64-kselftests arm64-workloads
.PHONY: asan-libraries bench check check-browsers check-debug check-host check-jdks check-long check-runtimes \
	clean demo deps distclean fuzz fuzz-libraries guest help install kselftests lint lint-inputs \
	modules modules_install uninstall workloads FORCE
.DELETE_ON_ERROR:

# User space

# One source tree, configured four ways.
TREES := user asan fuzz arm64/user
configure_user := $(CONFIGURE_FLAGS)
configure_asan := --disable-shared CFLAGS='-O1 -g -Werror $(SANITIZE)'
configure_fuzz := --disable-shared CC=clang CFLAGS='-O1 -g -fsanitize=fuzzer-no-link $(SANITIZE)'
configure_arm64/user := --host=aarch64-linux-gnu --disable-man-pages $(CONFIGURE_FLAGS) \
	CC=$(ARM64_TOOLS)gcc PKG_CONFIG=$(ARM64_TOOLS)pkg-config FILECMD=file MANIFEST_TOOL=:

FRAGMENTS := $(shell sed -n 's/^include //p' user.mk.am)

all: build/user/GNUmakefile
arm64-program: build/arm64/user/GNUmakefile
all arm64-program:
	@$(MAKE) -s -C $(<D)
	@cd $(dir $(<D)) && mkdir -p bin && ln -sf user/profctl . && ln -sf ../user/profctl bin

# build/arm64/ is laid out as build/ is.
build/arm64/user/config.status: | build/arm64/src $(KERNELS)/arm64-root/ready

build/arm64/src:
	@mkdir -p $(@D)
	@ln -sfn ../src $@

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

$(TREES:%=build/%/config.status): build/%/config.status: build/src/configure
	@echo '  CONFIGURE $(@D)'
	@mkdir -p $(@D)
	@cd $(@D) && ../src/configure --quiet --no-create $(configure_$*)

# A JDK that is installed later is a reason to configure again.
ifneq ($(shell command -v javac),)
build/user/config.status: build/has-jdk
endif

build/has-jdk:
	@mkdir -p $(@D)
	@touch $@

$(TREES:%=build/%/GNUmakefile): build/%/GNUmakefile: build/%/config.status build/src/user.mk.in \
		scripts/flags.mk.in
	@cd $(@D) && ./config.status --quiet

asan-libraries fuzz-libraries: %-libraries: build/%/GNUmakefile
	@$(MAKE) -s -C build/$* libraries

install uninstall: all
	@$(MAKE) -s -C build/user $@ prefix='$(prefix)' LIBTOOLFLAGS=--quiet
	@if [ -z '$(DESTDIR)' ] && [ "$$(id -u)" = 0 ]; then /sbin/ldconfig; fi

# The kernel module

modules:
	+@scripts/kbuild '$(KDIR)' kmod modules

modules_install: modules
	+@scripts/install-module '$(KDIR)' '$(INSTALL_MOD_PATH)'

dkms_install:
	@scripts/install-dkms '$(DESTDIR)'

# Releases

dist: build/src/user.mk.in
	@scripts/make-dist

deb: dist
	@scripts/install-packages build deb $(if $(filter nocheck,$(DEB_BUILD_OPTIONS)),,check)
	@scripts/make-deb

deb-arm64: dist
	@scripts/install-packages build deb arm64
	@scripts/fetch-arm64-root
	@scripts/make-deb arm64

.PHONY: check-packages deb deb-arm64 dist dkms_install

# Guests

ARM64_KERNELS := arm64 arm64-6.1 arm64-rt arm64-16k
FETCHED := 6.1 6.12 6.12-rt latest $(ARM64_KERNELS) busybox tools

$(FETCHED:%=$(KERNELS)/%/ready): $(KERNELS)/%/ready:
	@scripts/fetch-kernel $*

$(KERNELS)/arm64-root/ready: scripts/packages.txt
	@scripts/fetch-arm64-root

$(KERNELS)/debug/ready: $(KERNELS)/tools/ready FORCE
	+@scripts/build-debug-kernel

MODULE_SOURCES := $(shell find $(wildcard kmod include tests/modules examples/hook))

X86_KERNELS := 6.1 6.12 6.12-rt latest debug
GUESTS := $(or $(K),6.12)
ARM64_GUESTS := $(filter $(ARM64_KERNELS),$(GUESTS))

$(X86_KERNELS:%=build/guest/%/release): $(KERNELS)/busybox/ready
$(ARM64_KERNELS:%=build/guest/%/release): | $(KERNELS)/arm64-root/ready
build/guest/%/release: $(KERNELS)/%/ready $(MODULE_SOURCES) tests/vm/modules.txt
	+@tests/vm/prepare $*

guest:
	@scripts/install-packages build guest $(if $(ARM64_GUESTS),arm64)
	@$(MAKE) -s $(GUESTS:%=build/guest/%/release) $(if $(ARM64_GUESTS),arm64-workloads) \
		$(if $(filter-out $(ARM64_GUESTS),$(GUESTS)),workloads)

# Test programs

PROGRAMS := -s -f tests/programs.mk

build/tests/unit/%: asan-libraries FORCE
	@$(MAKE) $(PROGRAMS) $@

build/tests/replay/%: asan-libraries FORCE
	@$(MAKE) $(PROGRAMS) $@

build/tests/fuzz/%: fuzz-libraries FORCE
	@$(MAKE) $(PROGRAMS) $@

build/tests/workloads/%: all FORCE
	@$(MAKE) $(PROGRAMS) $@

build/tests/kselftest/%: all $(KERNELS)/tools/ready FORCE
	@$(MAKE) $(PROGRAMS) $@

kselftests: $(KERNELS)/tools/ready
workloads kselftests: all
	@$(MAKE) $(PROGRAMS) $@

build/arm64/tests/%: arm64-program $(KERNELS)/tools/ready FORCE
	@$(MAKE) $(PROGRAMS) CROSS=arm64 $@

arm64-kselftests: $(KERNELS)/tools/ready
arm64-workloads arm64-kselftests: arm64-%: arm64-program
	@$(MAKE) $(PROGRAMS) CROSS=arm64 $*

# What people run

arm64:
	@scripts/install-packages build arm64
	@$(MAKE) -s $(JOBS) arm64-program

deps:
	@scripts/install-packages build

# CMD is shell text. make would expand its "$" on exporting it or passing it down, so it does neither.
unexport CMD
ifneq ($(filter demo,$(MAKECMDGOALS)),)
MAKEOVERRIDES :=
endif

demo: export DEMO_COMMAND := $(value CMD)
demo:
	@scripts/install-packages build guest $(if $(value CMD),,demo)
	@$(MAKE) -s $(JOBS) all build/guest/6.12/release
	@scripts/demo

check:
	@scripts/install-packages build guest check check-guest arm64
	@targets=$$(tests/run --targets $(T)) && $(MAKE) -s $(JOBS) $$targets
	@tests/run $(T)

check-host:
	@scripts/install-packages --only-warn build check
	@targets=$$(tests/run --host-only --targets $(T)) && $(MAKE) -s $(JOBS) $$targets
	@tests/run --host-only $(T)

check-debug:
	@scripts/install-packages debug
	@$(MAKE) check K=debug

check-long:
	@scripts/install-packages demo
	@$(MAKE) check T='$(or $(T),$(shell grep -lx '. suite: long' tests/host/*.sh tests/guest/*.sh))'

check-packages:
	@scripts/install-packages build guest check deb arm64 check-packages
	@$(MAKE) check T='$(or $(T),$(wildcard tests/packages/*.sh))'

check-runtimes:
	@$(MAKE) check T='$(or $(T),$(wildcard tests/runtimes/*.sh))'

check-jdks:
	@$(MAKE) check T='$(or $(T),$(wildcard tests/jdks/*.sh))'

check-browsers:
	@scripts/install-packages check-browsers
	@$(MAKE) check T='$(or $(T),$(wildcard tests/browsers/*.sh))'

bench:
	@scripts/install-packages build guest check check-guest check-browsers bench \
		$(if $(ARM64_GUESTS),arm64)
	@targets=$$(tests/run-bench --targets $(BENCH)) && $(MAKE) -s $(JOBS) $$targets
	@tests/run-bench $(BENCH)

fuzz:
	@scripts/install-packages build fuzz
	@$(MAKE) $(JOBS) $(addprefix build/tests/fuzz/,$(FUZZ))
	@tests/run-fuzz $(FUZZ_SECONDS) $(FUZZ)

lint-inputs: build/user/GNUmakefile $(foreach entry,tools 6.1 6.12,$(KERNELS)/$(entry)/ready) \
		| $(filter all,$(MAKECMDGOALS))
	@$(MAKE) -s -C build/user generated

lint:
	@scripts/install-packages build guest lint
	@scripts/lint

help:
	@:$(info $(HELP))

clean:
	rm -rf $(filter-out build/kernels,$(wildcard build/*))

distclean:
	rm -rf build
