/* SPDX-License-Identifier: MIT */
#ifndef ARCH_ISA_X86_H
#define ARCH_ISA_X86_H

#include "arch/isa.h"

extern const struct isa isa_x86_64, isa_x86_32;

#endif
