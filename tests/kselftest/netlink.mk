# SPDX-License-Identifier: MIT
$(KSELFTEST)/netlink: CFLAGS += $(DEPS_CFLAGS)
$(KSELFTEST)/netlink: LDLIBS += -lnl-genl-3 -lnl-3
