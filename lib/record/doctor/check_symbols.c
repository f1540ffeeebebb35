// SPDX-License-Identifier: MIT
/* How well code would be named, by the search that a recording makes. */
#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <string.h>

#include "doctor/doctor.h"
#include "doctor/remedy.h"
#include "symbols/binary.h"

static void check_file(GArray *findings, const char *path, const char *remedy, const char *advice)
{
	g_autoptr(DebugSearch) search = debug_search_new();
	g_autoptr(GError) error = NULL;
	struct elf_file *code = elf_file_open(path, &error);
	g_autoptr(Binary) binary = code ? binary_new(code, search) : NULL;
	const struct elf_file *debug;
	enum mapping_names names;

	if (!code) {
		finding_add(findings, "symbols", VERDICT_NOTE, NULL, "%s", error->message);
		return;
	}
	names = binary_names(binary);
	debug = binary_debug_file(binary);
	binary_try_split_unit(binary);
	if (binary_trouble(binary))
		finding_add(findings, "symbols", VERDICT_NOTE, NULL,
			    "%s lacks names, lines or inline frames: %s", path,
			    binary_trouble(binary)->message);
	else if (names == NAMES_LINES)
		finding_add(findings, "symbols", VERDICT_OK, NULL, "%s has names and lines%s%s",
			    path, debug ? ", in " : "", debug ? debug->path : "");
	else if (debug_search_server_error(search))
		finding_add(findings, "symbols", VERDICT_NOTE, NULL, "%s: debuginfod failed: %s",
			    path, debug_search_server_error(search)->message);
	else
		finding_add(findings, "symbols", VERDICT_NOTE, remedy, "%s %s; %s", path,
			    names == NAMES_SYMBOLS ?
				    "has names but no lines" :
				    "is stripped, so only its exported functions have names",
			    advice);
}

void doctor_check_symbols(GArray *findings, char *const *files)
{
	g_autofree char *remedy = remedy_package("libc6-dbg",
						 "--enablerepo='*-debuginfo' glibc-debuginfo");
	Dl_info libc;

	/*
	 * The version string lies in libc, whereas a function's address may be that of our PLT
	 * stub.
	 */
	if (dladdr(gnu_get_libc_version(), &libc))
		check_file(findings, libc.dli_fname, remedy, "install its debug symbols");
	for (; *files; files++) {
		g_autofree char *program = strchr(*files, '/') ? NULL :
								 g_find_program_in_path(*files);

		check_file(findings, program ?: *files, NULL,
			   "build it with -g, install its debug package, or set DEBUGINFOD_URLS");
	}
}
