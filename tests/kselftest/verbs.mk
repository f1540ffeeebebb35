# SPDX-License-Identifier: MIT
KSELFTESTS += $(if $(CROSS),,$(KSELFTEST)/verbs-m32 $(KSELFTEST)/arguments-m32)
