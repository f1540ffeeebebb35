// SPDX-License-Identifier: MIT
#include "jvm/signature.h"

#include <stdbool.h>
#include <string.h>

/* Text in a buffer of NAME_SIZE bytes, which drops what does not fit. */
struct name {
	char *text;
	size_t length;
};

static void append_char(struct name *name, char character)
{
	if (name->length < NAME_SIZE - 1)
		name->text[name->length++] = character;
	name->text[name->length] = '\0';
}

static void append(struct name *name, const char *text)
{
	while (*text)
		append_char(name, *text++);
}

static const char *primitive_name(char code)
{
	static const char codes[] = "ZBCSIJFDV";
	static const char *const names[] = { "boolean", "byte",	 "char",   "short", "int",
					     "long",	"float", "double", "void" };
	const char *found = code ? strchr(codes, code) : NULL;

	return found ? names[found - codes] : "?";
}

/* Appends the type that @signature starts with, and returns what follows it. */
static const char *append_type(struct name *name, const char *signature, bool with_package)
{
	size_t dimensions = strspn(signature, "[");
	const char *at = signature + dimensions;

	if (*at == 'L') {
		const char *end = strchrnul(at, ';');
		const char *slash = with_package ? NULL : memrchr(at, '/', end - at);

		/* The "." of a hidden class's signature is a "/" in its name. */
		for (at = (slash ?: at) + 1; at < end; at++)
			append_char(name, *at == '/' ? '.' : *at == '.' ? '/' : *at);
	} else {
		append(name, primitive_name(*at));
	}
	while (dimensions--)
		append(name, "[]");
	return *at ? at + 1 : at;
}

void signature_class(char text[NAME_SIZE], const char *signature)
{
	*text = '\0';
	append_type(&(struct name){ .text = text }, signature, true);
}

void signature_add_method(char text[NAME_SIZE], const char *method, const char *signature)
{
	struct name name = { text, strlen(text) };
	const char *first = signature + (*signature == '(');

	append(&name, ".");
	append(&name, method);
	append(&name, "(");
	for (const char *at = first; *at && *at != ')';) {
		if (at > first)
			append(&name, ", ");
		at = append_type(&name, at, false);
	}
	append(&name, ")");
}
