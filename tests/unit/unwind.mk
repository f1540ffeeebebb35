# SPDX-License-Identifier: MIT
$(UNIT)/unwind-stepping $(UNIT)/unwind-sampling: tests/lib/tracee.c
