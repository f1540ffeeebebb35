# SPDX-License-Identifier: MIT
# Links programs, installs each over its last version, and runs it. Set OBJECT and ROUND.

PROGRAMS := alpha beta
# The compiler's driver would double the time of a link on an emulated CPU.
LIBC := $(shell gcc -print-file-name=libc.so.6)
LINKER := $(firstword $(wildcard /lib64/ld-linux-x86-64.so.2 /lib/ld-linux-aarch64.so.1))
START := $(dir $(LIBC))crt1.o

all: $(PROGRAMS:%=%.results)

# Unlike ld, cp writes into the old file, which fails while anything keeps that program running.
%.results: $(OBJECT) FORCE
	ld --build-id --eh-frame-hdr -dynamic-linker $(LINKER) \
		--defsym $*_$(ROUND)=0 -o $*.linked $(START) $(OBJECT) $(LIBC)
	cp $*.linked $* && ./$* $*-$(ROUND) >>$@ && cp $*.linked $* && ./$* again >>$@

FORCE:
