// SPDX-License-Identifier: MIT
/* CPython's versions. A minor version keeps its structures, but for those that 3.13 describes. */
#include "languages/python/python.h"

#include <pthread.h>
#include <string.h>

#define OLDEST 9

/* Places in _Py_DebugOffsets, with which _PyRuntime starts from 3.13 on. */
#define DEBUG_COOKIE "xdebugpy"
#define DEBUG_FREE_THREADED 16
#define DEBUG_INTERPRETERS 40
#define DEBUG_NEXT_INTERPRETER 64
#define DEBUG_THREADS 72
#define DEBUG_HOLDER(minor) ((minor) == 13 ? 144 : 152)
#define DEBUG_SIZE 160

/* Past the two mutexes of the GIL, whose size differs from CPU to CPU. */
#define LATE(offset) ((offset) + 2 * (int)sizeof(pthread_mutex_t))

/* clang-format off */
static const struct python_layout layouts[] = {
	/*    runtime            interpreter   thread        frame            code                    string */
	{  9, 32, 72, LATE(488), 0,  8,    0,  176,   0, 24, 24, 32, 104,  0, 40, 104, 112, 120,   0, 48, 72 },
	{ 10, 32, 72, LATE(488), 0,  8,    0,  176,   0, 24, 24, 32,  96,  0, 40, 104, 112, 120,   0, 48, 72 },
	{ 11, 40,  0, LATE(496), 0, 16,    0,    0,   0, 56, 48, 32,  56,  0, 72, 112, 128, 136, 184, 48, 72 },
	{ 12, 40,  0,         0, 0, 72, 1048,    0, 144, 56,  8,  0,  56, 70, 68, 112, 128, 136, 192, 40, 56 },
	{ 13,  0,  0,         0, 0,  0,    0,    0, 160, 72,  8,  0,  56, 70, 68, 112, 128, 136, 200, 40, 56 },
	{ 14,  0,  0,         0, 0,  0,    0,    0, 160, 72,  8,  0,  56, 74, 68, 112, 128, 136, 208, 40, 56 },
};
/* clang-format on */

static bool exports(Elf *elf, const char *name)
{
	GElf_Sym symbol;

	return image_find_export(elf, name, &symbol);
}

static bool is_in(Elf *elf)
{
	return exports(elf, PYTHON_EVALUATOR);
}

static const void *read_export(Elf *elf, const char *name, size_t size)
{
	GElf_Sym symbol;
	Elf_Data *data = image_find_export(elf, name, &symbol) ?
				 image_read(elf, symbol.st_value, size) :
				 NULL;

	return data && data->d_size == size ? data->d_buf : NULL;
}

/* As PY_VERSION_HEX. Those before 3.11 do not say it, and are known by a function that each added. */
static uint32_t find_version(Elf *elf)
{
	const uint8_t *bytes = read_export(elf, "Py_Version", sizeof(uint32_t));

	if (bytes)
		return scanner_unsigned(&(struct scanner){ bytes, bytes + 4 }, 4);
	if (exports(elf, "Py_NewRef"))
		return 0x030a00f0;
	return exports(elf, "PyCMethod_New") ? 0x030900f0 : 0;
}

static int debug_offset(const uint8_t *offsets, size_t place)
{
	return (int)scanner_unsigned(&(struct scanner){ offsets + place, offsets + DEBUG_SIZE }, 4);
}

static bool refuse(GError **error, const char *version, const char *kind)
{
	return error_fail(error,
			  "it is Python %s%s, and only the usual builds of 3.%d to 3.%d are known",
			  version, kind, OLDEST, (int)python_newest);
}

bool python_find_layout(Elf *elf, struct python_layout *layout, GError **error)
{
	uint32_t hex = find_version(elf), major = hex >> 24, minor = hex >> 16 & 0xff;
	g_autofree char *version = g_strdup_printf("%u.%u", major, minor);
	const uint8_t *offsets;

	if (!hex)
		return refuse(error, "3.8", " or older");
	if (major != 3 || minor < OLDEST || minor > python_newest)
		return refuse(error, version, "");
	/* Structures change until the first release candidate. */
	if ((hex & 0xf0) < 0xc0)
		return refuse(error, version, " before its release");
	if (minor < 13 && exports(elf, "_Py_ForgetReference"))
		return refuse(error, version, " with --with-trace-refs");
	*layout = layouts[minor - OLDEST];
	if (minor < 13)
		return true;

	offsets = read_export(elf, "_PyRuntime", DEBUG_SIZE);
	if (!offsets || memcmp(offsets, DEBUG_COOKIE, strlen(DEBUG_COOKIE)) != 0)
		return refuse(error, version, " without a description of itself");
	if (debug_offset(offsets, DEBUG_FREE_THREADED))
		return refuse(error, version, " without the GIL");
	layout->interpreters = debug_offset(offsets, DEBUG_INTERPRETERS);
	layout->next_interpreter = debug_offset(offsets, DEBUG_NEXT_INTERPRETER);
	layout->threads = debug_offset(offsets, DEBUG_THREADS);
	layout->interpreter_holder = debug_offset(offsets, DEBUG_HOLDER(minor));
	return true;
}

static bool check(Elf *elf, GError **error)
{
	struct python_layout layout;

	return python_find_layout(elf, &layout, error);
}

/* A program that has the interpreter linked in has code of its own besides. */
static bool is_machinery(const char *file_name, const char *function)
{
	return g_str_has_prefix(file_name, "python") || g_str_has_prefix(file_name, "libpython") ||
	       g_str_has_prefix(function + (*function == '_'), "Py");
}

const struct language python_language = {
	.name = "python",
	.title = "Python",
	.is_in = is_in,
	.check = check,
	.for_file = python_recipe,
	.is_machinery = is_machinery,
	.name_frame = python_name_frame,
};
