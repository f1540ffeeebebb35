# SPDX-License-Identifier: MIT
$(UNIT)/profile $(UNIT)/views: tests/lib/sketch.c
