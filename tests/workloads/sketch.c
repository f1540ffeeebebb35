// SPDX-License-Identifier: MIT
/* Usage: sketch < TEXT > FILE.pprof, with the text as in lib/sketch.h. */
#include "lib/sketch.h"
#include "profile/pprof.h"

int main(void)
{
	g_autoptr(Profile) profile = NULL;
	g_autofree char *text = NULL;

	if (!g_file_get_contents("/dev/stdin", &text, NULL, NULL))
		return 1;
	profile = sketch_parse(text);
	return !pprof_write(profile, stdout, NULL) || fflush(stdout);
}
