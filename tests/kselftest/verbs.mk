# SPDX-License-Identifier: MIT
KSELFTESTS += $(if $(ARM64),,$(KSELFTEST)/verbs-m32 $(KSELFTEST)/arguments-m32)
