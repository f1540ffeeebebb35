# SPDX-License-Identifier: MIT
$(WORKLOAD)/toggle: $(LIBPROFCTL)
