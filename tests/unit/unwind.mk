# SPDX-License-Identifier: MIT
$(UNIT)/unwind-stepping $(UNIT)/unwind-sampling: tests/lib/tracee.c
$(UNIT)/unwind-stepping: tests/lib/loaded.c tests/lib/stepper.c \
	$(patsubst %,lib/runtime/events/%.c,debug_frame fdes rules windows)
