# SPDX-License-Identifier: MIT
KSELFTESTS += $(KSELFTEST)/verbs-m32 $(KSELFTEST)/arguments-m32
