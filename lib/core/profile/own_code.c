// SPDX-License-Identifier: MIT
#include "profile/own_code.h"

#include <string.h>

/* Each list ends with NULL. */
static const char *const system_libraries[] = {
	"libc.",   "libc-",	"ld-",	      "libpthread", "libm.",	   "librt",
	"libdl.",  "libstdc++", "libc++",     "libgcc_s",   "libgfortran", "libgomp",
	"libomp.", "libstd-",	"libprofctl", NULL,
};

/* A demangled template starts with its return type, so these go by the name in the symbol table. */
static const char *const standard_linkage[] = {
	"_ZSt", "_ZNSt", "_ZNKSt", "_ZZNSt", "_ZN9__gnu_cxx", NULL,
};

static const char *const standard_names[] = {
	/* C++ and Rust */
	"std::",
	"__gnu_cxx::",
	"__gthread_",
	"core::",
	"alloc::",
	/* Go */
	"runtime.",
	"runtime/",
	"internal/",
	"syscall.",
	"sync.",
	"os.",
	"io.",
	"net.",
	"time.Sleep",
	/* Java */
	"java.",
	"jdk.",
	"sun.",
	NULL,
};

static const char *const standard_folders[] = {
	"/usr/include/c++/", "/rustc/", "/usr/src/rustc-", "<frozen ", "node:", NULL,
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

static bool starts_with_any(const char *text, const char *const *prefixes)
{
	while (*prefixes && !g_str_has_prefix(text, *prefixes))
		prefixes++;
	return *prefixes;
}

bool mapping_is_kernel(const struct mapping *mapping)
{
	return mapping->kind == MAPPING_KERNEL || mapping->kind == MAPPING_KMOD ||
	       mapping->kind == MAPPING_KERNEL_JIT;
}

/* Python's library is wherever Python is. What is installed later goes into a folder of that. */
static bool is_of_python(const char *file)
{
	return strstr(file, "/lib/python3.") && !strstr(file, "-packages/");
}

bool function_is_standard(const struct function *function)
{
	return starts_with_any(function->name + (*function->name == '<'), standard_names) ||
	       starts_with_any(function->linkage_name, standard_linkage) ||
	       starts_with_any(function->file, standard_folders) || is_of_python(function->file);
}

bool code_is_own(const struct mapping *mapping, const struct function *function)
{
	if (mapping_is_kernel(mapping) || mapping->kind == MAPPING_VDSO ||
	    starts_with_any(mapping->name, system_libraries))
		return false;
	return !function ||
	       !(function_is_standard(function) || starts_with_any(function->name, libc_prefixes) ||
		 g_strv_contains(libc_names, function->name));
}
