# SPDX-License-Identifier: MIT
TOURS := $(WORKLOAD)/libc-tour-musl $(WORKLOAD)/libc-tour-musl-static
WORKLOADS += $(TOURS)
X86_WORKLOADS += $(WORKLOAD)/libc-tour $(TOURS)

$(WORKLOAD)/libc-tour $(TOURS): CFLAGS += -fno-builtin
$(WORKLOAD)/libc-tour: LDLIBS += -lm
$(WORKLOAD)/libc-tour-musl-static: CFLAGS += -static

$(TOURS): tests/workloads/libc-tour.c
	$(call link,musl-gcc $(CPPFLAGS) $(CFLAGS))
