/* SPDX-License-Identifier: MIT */
/* The registers and calling convention of the CPU that this is built for. */
#ifndef ARCH_STACK_H
#define ARCH_STACK_H

#ifdef __x86_64__
#include "arch/stack_x86.h"
#elif defined(__aarch64__)
#include "arch/stack_arm64.h"
#else
#error "stacks cannot be walked on this CPU"
#endif

#endif
