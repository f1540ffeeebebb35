// SPDX-License-Identifier: MIT
/* How well code would be named, by the search that a recording makes. */
#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <string.h>

#include "doctor/doctor.h"
#include "doctor/remedy.h"
#include "symbols/debug_search.h"

static void check_file(GArray *findings, const char *path, const char *remedy, const char *advice)
{
	g_autoptr(DebugSearch) search = debug_search_new();
	g_autoptr(GError) error = NULL;
	g_autoptr(ElfFile) code = elf_file_open(path, &error);
	g_autoptr(ElfFile) debug = NULL;
	const struct elf_file *best;

	if (!code) {
		finding_add(findings, "symbols", VERDICT_NOTE, NULL, "%s", error->message);
		return;
	}
	if (!elf_file_has_dwarf(code))
		debug = debug_search_debug(search, code->build_id, code);
	best = debug ?: code;
	if (elf_file_has_dwarf(best))
		finding_add(findings, "symbols", VERDICT_OK, NULL, "%s has names and lines%s%s",
			    path, debug ? ", in " : "", debug ? debug->path : "");
	else if (debug_search_server_error(search))
		finding_add(findings, "symbols", VERDICT_NOTE, NULL, "%s: debuginfod failed: %s",
			    path, debug_search_server_error(search)->message);
	else
		finding_add(findings, "symbols", VERDICT_NOTE, remedy, "%s %s; %s", path,
			    elf_file_has_symbols(best) ?
				    "has names but no lines" :
				    "is stripped, so only its exported functions have names",
			    advice);
}

void doctor_check_symbols(GArray *findings, char *const *files)
{
	g_autofree char *remedy = remedy_package("libc6-dbg",
						 "--enablerepo='*-debuginfo' glibc-debuginfo");
	Dl_info libc;

	/* The text lies in the library, whereas a function's address may be that of our stub. */
	if (dladdr(gnu_get_libc_version(), &libc))
		check_file(findings, libc.dli_fname, remedy, "install its debug symbols");
	for (; *files; files++) {
		g_autofree char *program = strchr(*files, '/') ? NULL :
								 g_find_program_in_path(*files);

		check_file(findings, program ?: *files, NULL,
			   "build it with -g, install its debug package, or set DEBUGINFOD_URLS");
	}
}
