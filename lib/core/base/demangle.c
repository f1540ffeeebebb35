// SPDX-License-Identifier: MIT
#include "base/demangle.h"

#include <setjmp.h>
#include <stdbool.h>

#include <glib.h>

/* Keeps libiberty.h from declaring basename() in a way that clashes with glibc. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

/* The C++ demangler takes stack in proportion. Its own limit of 1,024 is below real templates. */
#define MAX_MANGLED_SIZE 8192
/* Back references let a short symbol spell out gigabytes. */
#define MAX_DEMANGLED_SIZE 65536

/* Parameters tell overloads apart. Return types would only push names out of their column. */
#define CXX_OPTIONS (DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP | DMGL_NO_RECURSE_LIMIT)

struct output {
	GString *text;
	jmp_buf too_long;
};

static void append(const char *text, size_t size, void *data)
{
	struct output *output = data;

	if (output->text->len + size > MAX_DEMANGLED_SIZE)
		longjmp(output->too_long, 1);
	g_string_append_len(output->text, text, size);
}

static bool demangle_into(const char *symbol, struct output *output)
{
	if (setjmp(output->too_long))
		return false;
	/* Rust comes first, since its legacy symbols are valid C++ too. */
	if (rust_demangle_callback(symbol, DMGL_NO_OPTS, append, output))
		return true;
	g_string_truncate(output->text, 0);
	return cplus_demangle_v3_callback(symbol, CXX_OPTIONS, append, output);
}

char *demangle(const char *symbol)
{
	size_t size = strcspn(symbol, "@");
	g_autofree char *mangled = NULL;
	struct output output;
	bool done;

	if (symbol[0] != '_' || (symbol[1] != 'Z' && symbol[1] != 'R') || size > MAX_MANGLED_SIZE)
		return NULL;
	mangled = g_strndup(symbol, size);
	output.text = g_string_new(NULL);
	done = demangle_into(mangled, &output);
	g_string_append(output.text, symbol + size);
	return g_string_free(output.text, !done);
}
