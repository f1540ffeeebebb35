// SPDX-License-Identifier: MIT
#include "profile/own_code.h"

#include <string.h>

#include "profile/program.h"

/* Each list ends with NULL. */
static const char *const standard_modules[] = {
	"libc.",       "libc-",	  "ld-",     "libpthread.", "libpthread-", "libm.",
	"librt.",      "librt-",  "libdl.",  "libstdc++",   "libc++",	   "libgcc_s",
	"libgfortran", "libgomp", "libomp.", "libstd-",	    "libprofctl",  NULL,
};

/* What runs a script is a library to it, wherever it was unpacked. */
static const char *const runtime_programs[] = { "java", "node", "nodejs", NULL };
static const char *const runtime_modules[] = {
	"python3",    "libpython", "libnode.", "libjvm.", "libjli.", "libjava.",
	"libjimage.", "libnio.",   "libnet.",  "libzip.", NULL,
};

/* These hold shared libraries and source files alike. */
static const char *const system_folders[] = {
	"/lib/",	   "/lib32/",
	"/lib64/",	   "/usr/include/",
	"/usr/lib/",	   "/usr/lib32/",
	"/usr/lib64/",	   "/usr/local/include/",
	"/usr/local/lib/", "/usr/local/lib64/",
	"/usr/local/go/",  "/usr/share/cargo/",
	"/usr/share/go",   "/usr/share/nodejs/",
	"/nix/store/",	   NULL,
};

/* Of compilers and package managers, anywhere in a path. */
static const char *const package_folders[] = {
	"/include/c++/",  "/lib/gcc/",	       "/lib/clang/",
	"/lib/python3.",  "/site-packages/",   "/dist-packages/",
	"/node_modules/", "cargo/registry/",   "cargo/git/",
	"/rust/deps/",	  "/pkg/mod/",	       "/vendor/",
	"/.conan",	  "/vcpkg_installed/", NULL,
};

static const char *const standard_folders[] = {
	"/usr/include/c++/", "/rustc/", "/usr/src/rustc-", "<frozen ", "node:", NULL,
};

/* A demangled template starts with its return type, so these go by the name in the symbol table. */
static const char *const cxx_linkage[] = {
	"_ZSt", "_ZNSt", "_ZNKSt", "_ZZNSt", "_ZN9__gnu_cxx", "_ZNK9__gnu_cxx", NULL,
};

static const char *const standard_scopes[] = {
	"std::", "__gnu_cxx::", "__gthread_", "java.", "jdk.", "sun.", NULL,
};

static const char *const library_scopes[] = {
	"javax.", "com.sun.", "kotlin.", "scala.", NULL,
};

/* In other languages, these two lists have names that anyone may choose. */
static const char *const rust_scopes[] = { "core::", "alloc::", NULL };
static const char *const go_scopes[] = {
	"runtime.", "runtime/", "internal/", "syscall.",   "sync.",
	"os.",	    "io.",	"net.",	     "time.Sleep", NULL,
};

/* The rest of Go's library, whose folder may be anywhere or, after -trimpath, nowhere. */
static const char *const go_packages[] = {
	"archive/", "bufio.",	    "bytes.",	 "cmp.",     "compress/", "container/", "context.",
	"crypto/",  "database/sql", "encoding/", "errors.",  "fmt.",	  "hash/",	"html/",
	"image/",   "io/",	    "iter.",	 "log.",     "log/",	  "maps.",	"math.",
	"math/",    "mime/",	    "net/",	 "os/",	     "path.",	  "path/",	"reflect.",
	"regexp.",  "regexp/",	    "slices.",	 "sort.",    "strconv.",  "strings.",	"sync/",
	"testing.", "text/",	    "time.",	 "unicode.", "unicode/",  "vendor/",	NULL,
};

/* For a program that is linked statically, and for fortified wrappers, which are inlined. */
static const char *const libc_prefixes[] = {
	"__libc_",    "__GI_",	     "__futex_",	  "__lll_",    "__pthread_", "___pthread_",
	"__new_sem_", "__nanosleep", "__clock_nanosleep", "__syscall", "_IO_",	     "pthread_",
	NULL,
};

static const char *const libc_names[] = {
	"accept",     "accept4",   "clock_nanosleep", "connect",   "epoll_pwait",
	"epoll_wait", "fdatasync", "fsync",	      "nanosleep", "pause",
	"poll",	      "ppoll",	   "pread",	      "read",	   "recv",
	"recvfrom",   "select",	   "sem_wait",	      "send",	   "sleep",
	"syscall",    "usleep",	   "wait4",	      "waitpid",   "write",
	NULL,
};

/* What the linker adds to a program from archives, whose functions have no source files. */
static const char *const linked_prefixes[] = {
	"__",
	"_int_",
	"_dl_",
	"_Unwind_",
	"operator new",
	"operator delete",
	"msort_with_tmp",
	"unlink_chunk",
	"malloc_",
	"tcache_",
	NULL,
};

static const char *const linked_names[] = {
	"_start",	"calloc",  "cfree",    "clone",	  "clone3",    "exit",
	"fprintf",	"fread",   "free",     "fwrite",  "malloc",    "memcmp",
	"memcpy",	"memmove", "memset",   "printf",  "qsort",     "qsort_r",
	"rand",		"random",  "random_r", "realloc", "snprintf",  "sprintf",
	"start_thread", "strcmp",  "strdup",   "strlen",  "sysmalloc", NULL,
};

/* A large profile has a million names, and nearly all differ from a prefix in their first byte. */
static const char *find_prefix(const char *text, const char *const *prefixes)
{
	while (*prefixes && (*text != **prefixes || !g_str_has_prefix(text, *prefixes)))
		prefixes++;
	return *prefixes;
}

static bool is_any(const char *text, const char *const *names)
{
	while (*names && (*text != **names || strcmp(text, *names) != 0))
		names++;
	return *names;
}

static bool is_installed(const char *path)
{
	/* After Go's -trimpath, only its version marks a module that was fetched. */
	const char *version = strstr(path, "@v");

	if (version && g_ascii_isdigit(version[2]))
		return true;
	for (const char *const *folder = package_folders; *path && *folder; folder++) {
		if (strstr(path, *folder))
			return true;
	}
	return find_prefix(path, system_folders);
}

bool mapping_is_kernel(const struct mapping *mapping)
{
	return mapping->kind == MAPPING_KERNEL || mapping->kind == MAPPING_KMOD ||
	       mapping->kind == MAPPING_KERNEL_JIT;
}

enum code_owner mapping_owner(const struct mapping *mapping)
{
	/* Other tools' files have only the name to go by. */
	if (mapping_is_kernel(mapping) || mapping->kind == MAPPING_VDSO ||
	    g_str_has_prefix(mapping->name, "[kernel") ||
	    g_str_has_prefix(mapping->name, "[vdso") ||
	    find_prefix(mapping->name, standard_modules))
		return OWNER_STANDARD;
	if (is_any(mapping->name, runtime_programs) || find_prefix(mapping->name, runtime_modules))
		return OWNER_LIBRARY;
	/* A program is what the user asked about, even if it came from a package. */
	return !mapping_may_be_program(mapping) && is_installed(mapping->path) ? OWNER_LIBRARY :
										 OWNER_USER;
}

static bool has_ending(const struct function *function, const char *ending)
{
	return g_str_has_suffix(function->file, ending);
}

/* Without a file, the parameters in a name give away C++ and Java. */
static bool may_be_rust(const struct function *function)
{
	return *function->file ? has_ending(function, ".rs") :
				 function->name[strcspn(function->name + 1, "(<") + 1] != '(';
}

static bool may_be_go(const struct function *function)
{
	return *function->file ? has_ending(function, ".go") || has_ending(function, ".s") :
				 !g_str_has_suffix(function->name, ")");
}

static bool may_be_c(const struct function *function)
{
	return !*function->file || has_ending(function, ".c") || has_ending(function, ".h") ||
	       has_ending(function, ".S");
}

/* Python's library is wherever Python is. What is installed later goes into a folder of that. */
static bool is_of_python(const char *file)
{
	return strstr(file, "/lib/python3.") && !strstr(file, "-packages/");
}

bool function_is_standard(const struct function *function)
{
	const char *name = function->name + (*function->name == '<');

	return find_prefix(name, standard_scopes) ||
	       (find_prefix(name, rust_scopes) && may_be_rust(function)) ||
	       (find_prefix(name, go_scopes) && may_be_go(function)) ||
	       find_prefix(function->linkage_name, cxx_linkage) ||
	       find_prefix(function->file, standard_folders) || is_of_python(function->file);
}

/* GNU Fortran calls a module's procedure "__module_MOD_procedure". */
static bool is_added_by_linker(const char *name)
{
	return (find_prefix(name, linked_prefixes) && !strstr(name, "_MOD_")) ||
	       is_any(name, linked_names) || g_str_has_suffix(name, "@plt");
}

enum code_owner function_owner(const struct function *function)
{
	const char *name = function->name;

	if (function_is_standard(function) ||
	    ((find_prefix(name, libc_prefixes) || is_any(name, libc_names)) && may_be_c(function)))
		return OWNER_STANDARD;
	if (find_prefix(name, library_scopes) ||
	    (find_prefix(name, go_packages) && *function->file && may_be_go(function)) ||
	    (*function->file ? is_installed(function->file) : is_added_by_linker(name)))
		return OWNER_LIBRARY;
	return OWNER_USER;
}

enum code_owner code_owner(const struct mapping *mapping, const struct function *function)
{
	enum code_owner of_function = function ? function_owner(function) : OWNER_USER;
	enum code_owner of_mapping = mapping_owner(mapping);

	return MIN(of_mapping, of_function);
}
