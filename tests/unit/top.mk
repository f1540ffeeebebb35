# SPDX-License-Identifier: MIT
$(UNIT)/top: tests/lib/sketch.c
