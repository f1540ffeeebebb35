# SPDX-License-Identifier: MIT
$(WORKLOAD)/storm $(WORKLOAD)/brief-session: CFLAGS += -Wno-missing-field-initializers
