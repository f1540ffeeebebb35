/* SPDX-License-Identifier: MIT */
/*
 * The CPU that this is built for. libprofctl needs only what "arch/cpu_generic.h" has; the program
 * and the collectors need a port. For the code in a file, whatever its CPU, see "arch/isa.h".
 */
#ifndef ARCH_CPU_H
#define ARCH_CPU_H

#ifdef __x86_64__
#include "arch/cpu_x86.h"
#elif defined(__aarch64__)
#include "arch/cpu_arm64.h"
#else
#include "arch/cpu_generic.h"
#endif

#endif
