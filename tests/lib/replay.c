// SPDX-License-Identifier: MIT
/* Runs a fuzzer on each file of a folder, so that the saved corpus is a test without libFuzzer. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <glib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerInitialize(int *argc, char ***argv) __attribute__((weak));

static void replay(const char *folder, const char *name)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);
	g_autofree char *text = NULL;
	g_autofree uint8_t *exact = NULL;
	g_autoptr(GError) error = NULL;
	size_t size;

	if (!g_file_get_contents(path, &text, &size, &error))
		g_error("%s", error->message);
	fprintf(stderr, "# %s\n", path);
	/* Without GLib's closing zero, so that ASan sees a read past the end. */
	exact = size ? g_memdup2(text, size) : g_malloc(1);
	LLVMFuzzerTestOneInput(exact, size);
}

int main(int argc, char **argv)
{
	g_autoptr(GDir) folder = argc == 2 ? g_dir_open(argv[1], 0, NULL) : NULL;
	unsigned int count = 0;
	const char *name;

	if (LLVMFuzzerInitialize)
		LLVMFuzzerInitialize(&argc, &argv);
	for (; folder && (name = g_dir_read_name(folder)); count++)
		replay(argv[1], name);
	printf("1..1\n%s 1 - %u saved inputs\n", count ? "ok" : "not ok", count);
	return count ? EXIT_SUCCESS : EXIT_FAILURE;
}
