/* SPDX-License-Identifier: MIT */
#ifndef ARCH_ISA_ARM64_H
#define ARCH_ISA_ARM64_H

#include "arch/isa.h"

extern const struct isa isa_arm64;

#endif
