// SPDX-License-Identifier: MIT
#include <dlfcn.h>
#include <stdlib.h>

#include <profctl.h>

#include "libprofctl/tracer.h"

const struct tracer *profctl_active_tracer;

/* The variable spares other programs a failed lookup, which dlerror() would tell them of. */
__attribute__((constructor(101))) static void find_tracer(void)
{
	if (getenv(TRACER_VARIABLE))
		profctl_active_tracer = dlsym(RTLD_DEFAULT, TRACER_SYMBOL);
}

void profctl_mark(const char *name)
{
	if (tracer_present() && name)
		profctl_active_tracer->mark(name);
}
