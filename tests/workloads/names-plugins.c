// SPDX-License-Identifier: MIT
/*
 * Usage: names-plugins [LIBRARY MILLISECONDS]...
 *
 * Loads each build of names-spin.c in turn, prints where it landed, lets it spin and unloads it.
 */
#include <dlfcn.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
	for (int i = 1; i + 1 < argc; i += 2) {
		void *plugin = dlopen(argv[i], RTLD_NOW);
		void (*spin_for)(long milliseconds) = plugin ? dlsym(plugin, "spin_for") : NULL;

		if (!spin_for)
			errx(1, "%s", dlerror());
		printf("%p\n", spin_for);
		spin_for(atol(argv[i + 1]));
		dlclose(plugin);
	}
	return 0;
}
