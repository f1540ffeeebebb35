# SPDX-License-Identifier: MIT
# One program, with each kind of PLT and of call frame information.
FRAMES := $(addprefix $(WORKLOAD)/frames-,lld ibt lld-ibt static no-fde debug-frame musl)
# Only on arm64 do its FDEs leave out prologues and epilogues.
FRAMES += $(if $(ARM64),$(WORKLOAD)/frames-clang $(WORKLOAD)/frames-clang-fp)
WORKLOADS += $(FRAMES) $(WORKLOAD)/frames-no-sections
X86_WORKLOADS += $(addprefix $(WORKLOAD)/frames-,ibt lld-ibt musl)

$(WORKLOAD)/frames $(FRAMES): tests/workloads/frames-$(or $(ARM64),x86).S
$(WORKLOAD)/frames-lld: CFLAGS += -fuse-ld=lld -no-pie
$(WORKLOAD)/frames-ibt: CFLAGS += -fcf-protection -Wl,-z,ibtplt,--no-ld-generated-unwind-info
# lld warns of each start-up file that Debian built without IBT.
$(WORKLOAD)/frames-lld-ibt: CFLAGS += -fuse-ld=lld -fcf-protection -Wl,-z,force-ibt 2>$@.log
$(WORKLOAD)/frames-static: CFLAGS += -static -Wl,--eh-frame-hdr
$(WORKLOAD)/frames-musl: CC = musl-gcc -Wl,--eh-frame-hdr
$(WORKLOAD)/frames-clang $(WORKLOAD)/frames-clang-fp: CC = clang $(CLANG_TARGET)
$(WORKLOAD)/frames-clang $(WORKLOAD)/frames-clang-fp: CFLAGS += -fno-inline -Wno-unknown-attributes
$(WORKLOAD)/frames-clang-fp: CFLAGS += -fno-omit-frame-pointer
$(WORKLOAD)/frames-no-fde: CFLAGS += -fno-asynchronous-unwind-tables -g0 -s -DHAS_FDES=0
$(WORKLOAD)/frames-debug-frame: CFLAGS += -fno-asynchronous-unwind-tables -gz

$(FRAMES): tests/workloads/frames.c
	$(call link,$(CC) $(CPPFLAGS) $(CFLAGS))

# Zeroes e_shoff, then e_shnum and e_shstrndx.
$(WORKLOAD)/frames-no-sections: $(WORKLOAD)/frames
	@cp $< $@
	@dd if=/dev/zero of=$@ bs=1 seek=40 count=8 conv=notrunc status=none
	@dd if=/dev/zero of=$@ bs=1 seek=60 count=4 conv=notrunc status=none
