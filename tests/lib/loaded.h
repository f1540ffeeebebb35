/* SPDX-License-Identifier: MIT */
/* The walker of --heap for a traced process: it finds its rules in copies of the files, loaded here. */
#ifndef TESTS_LIB_LOADED_H
#define TESTS_LIB_LOADED_H

#include "lib/tracee.h"

tracee_step loaded_step;

#endif
