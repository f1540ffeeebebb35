# SPDX-License-Identifier: MIT
$(KSELFTEST)/ticks: LDLIBS += -lm
