// SPDX-License-Identifier: MIT
/*
 * Finds ThreadSanitizer's runtime, and turns its two empty hooks into jumps to ours. Preloading
 * could not replace them where the runtime is linked into the program, as Clang does by default:
 * there they are called directly, and they and the functions that read a report are not exported.
 *
 * This is a library of its own, which the dynamic linker starts before all others, since their
 * constructors may race already. Neither libc nor the sanitizer has been set up by then, and the
 * sanitizer stands in for most of libc, so nothing here may call either.
 */
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "races/sanitizer.h"
#include "races/stub.h"

static const struct link_map *object_at(void *address)
{
	struct dl_find_object found;

	return _dl_find_object(address, &found) ? NULL : found.dlfo_link_map;
}

/* A program with the runtime in it may export no name of the sanitizer's, but has libc's. */
static const struct link_map *find_candidate(void)
{
	const struct link_map *object = object_at(exported_get_data ?: (void *)pthread_create);

	return object && (exported_get_data || !object->l_prev) ? object : NULL;
}

static void read_symbols(const struct link_map *object, struct tsan_symbol *symbols)
{
	const char *path = object->l_prev ? object->l_name : "/proc/self/exe";
	long fd = SYSTEM_CALL(SYS_openat, AT_FDCWD, (long)path, O_RDONLY | O_CLOEXEC);
	long size, file;

	if (fd < 0)
		return;
	size = SYSTEM_CALL(SYS_lseek, fd, 0, SEEK_END);
	file = SYSTEM_CALL(SYS_mmap, 0, size, PROT_READ, MAP_PRIVATE, fd, 0);
	SYSTEM_CALL(SYS_close, fd);
	if (file < 0)
		return;
	tsan_symbols_find((const void *)file, size, symbols);
	SYSTEM_CALL(SYS_munmap, file, size);
}

/* libc cannot be asked for the size of a page yet, but the kernel refuses what is not the start of one. */
static bool protect_page(const void *address, int protection)
{
	long result = -EINVAL;

	for (long size = SMALLEST_PAGE; size <= LARGEST_PAGE && result == -EINVAL; size *= 2)
		result = SYSTEM_CALL(SYS_mprotect, (long)address & -size, size, protection);
	return !result;
}

/* @exported is the function of that name that a runtime in a library would call. */
static enum race_runtime_state take_hook(void *code, const struct tsan_symbol *symbol,
					 const void *exported, const void *hook)
{
	bool is_replaced;

	if (!code || symbol->is_folded || !stub_is_replaceable(code) ||
	    (sanitizer.object->l_prev && exported != code))
		return RACE_RUNTIME_TAKEN;
	if (!protect_page(code, PROT_READ | PROT_WRITE | PROT_EXEC))
		return RACE_RUNTIME_PROTECTED;
	is_replaced = stub_replace(code, hook);
	protect_page(code, PROT_READ | PROT_EXEC);
	return is_replaced ? RACE_RUNTIME_HEARD : RACE_RUNTIME_PROTECTED;
}

static enum race_runtime_state take_hooks(const struct tsan_symbol *symbols)
{
	void **functions = sanitizer.functions;
	enum race_runtime_state report, verdict;

	for (unsigned int i = 0; i < NR_TSAN_FUNCTIONS; i++) {
		void *code = (void *)(sanitizer.object->l_addr + symbols[i].address);

		if (symbols[i].address && object_at(code) == sanitizer.object)
			functions[i] = code;
		else if (i >= TSAN_GET_DATA)
			return RACE_RUNTIME_STRIPPED;
	}
	report = take_hook(functions[TSAN_ON_REPORT], &symbols[TSAN_ON_REPORT], exported_on_report,
			   races_on_report);
	verdict = take_hook(functions[TSAN_ON_VERDICT], &symbols[TSAN_ON_VERDICT],
			    exported_on_verdict, races_on_verdict);
	sanitizer.has_report_hook = report == RACE_RUNTIME_HEARD;
	return report == RACE_RUNTIME_TAKEN ? verdict : report;
}

__attribute__((constructor)) static void attach(void)
{
	static struct tsan_symbol symbols[NR_TSAN_FUNCTIONS];
	const struct link_map *object = find_candidate();

	if (!object)
		return;
	read_symbols(object, symbols);
	if (!symbols[TSAN_GET_DATA].address && !exported_init)
		return;
	sanitizer.object = object;
	sanitizer.state = take_hooks(symbols);
}
