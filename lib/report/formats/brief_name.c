// SPDX-License-Identifier: MIT
#include "formats/brief_name.h"

#include <string.h>

#include "formats/display.h"

/* In characters. Up to the first a name is easy to read, and its overloads stay apart. */
#define EASY_LENGTH 60
#define MAX_LENGTH 160

#define OPERATOR "operator"

static bool is_in_word(char character)
{
	return g_ascii_isalnum(character) || character == '_';
}

/* A word, an operator whose signs are no brackets, or one byte. */
static const char *skip_token(const char *text)
{
	const char *end = text;

	while (is_in_word(*end))
		end++;
	if (end == text)
		return text + 1;
	if (end - text != strlen(OPERATOR) || strncmp(text, OPERATOR, end - text) != 0)
		return end;
	if (!strncmp(end, "()", 2) || !strncmp(end, "[]", 2))
		return end + 2;
	/* A space here leads to "new" or a type, and one after the signs to a template's "<". */
	end += strspn(end, "<>=!+-*/%&|^~,");
	return end + (*end == ' ');
}

/* A token, or a pair of brackets with all that is in it. One that is never closed takes the rest. */
static const char *skip_part(const char *text)
{
	unsigned int angles = 0, others = 0;

	do {
		if (strchr("([{", *text))
			others++;
		else if (others && strchr(")]}", *text))
			others--;
		else if (!others && *text == '<')
			angles++;
		else if (!others && angles && *text == '>')
			angles--;
		text = skip_token(text);
	} while (*text && (angles || others));
	return text;
}

/* Only a template's name starts with its result, which ends at the last space before the call. */
static const char *skip_result(const char *name)
{
	const char *start = name;

	for (const char *part = name; *part; part = skip_part(part)) {
		if (*part == ' ')
			start = part + 1;
		else if (*part == '(' && part > start)
			return part[-1] == '>' ? start : name;
	}
	return name;
}

/*
 * Puts @remains for the pairs that start with @opening. Those that follow no name are kept, as in
 * "(anonymous namespace)::f", Go's "http.(*conn).serve" and Rust's "<Vec<T> as Drop>::drop".
 */
static void replace_brackets(GString *name, char opening, const char *remains)
{
	g_autofree char *whole = g_strdup(name->str);
	const char *end;

	g_string_truncate(name, 0);
	for (const char *part = whole; *part; part = end) {
		bool follows_name = part > whole && part[-1] != '.' && part[-1] != ':';

		end = *part == '<' && part == whole ? part + 1 : skip_part(part);
		if (*part == opening && follows_name && end - part > g_utf8_strlen(remains, -1))
			g_string_append(name, remains);
		else
			g_string_append_len(name, part, end - part);
	}
}

static size_t length_of(const GString *name)
{
	return g_utf8_strlen(name->str, (gssize)name->len);
}

static void cut_middle(GString *name)
{
	const char *first = g_utf8_offset_to_pointer(name->str, MAX_LENGTH / 2);
	const char *last = g_utf8_offset_to_pointer(name->str + name->len, -MAX_LENGTH / 2);
	gssize position = first - name->str;

	g_string_insert(g_string_erase(name, position, last - first), position, "…");
}

/* A dot starts a method in scripts and in Java, but a compiler's suffix in "parse.part.0". */
static size_t find_method(const char *name, bool is_script)
{
	bool has_dotted_scopes = is_script || g_str_has_suffix(name, ")");
	const char *method = name;

	for (const char *part = name; *part; part = skip_part(part)) {
		if (!strncmp(part, "::", 2) && part[2])
			method = part + 2;
		else if ((*part == '/' || (has_dotted_scopes && *part == '.')) && part[1])
			method = part + 1;
	}
	return method - name;
}

/* A mark such as a label's value has no scopes, and of a command line only the focus is of use. */
static struct brief_name brief_mark(const struct frame *mark)
{
	g_autofree char *focus = g_strndup(mark->name + mark->focus.start,
					   mark->focus.end - mark->focus.start);
	g_autofree char *program = g_strndup(mark->name, strcspn(mark->name, " "));
	const char *slash = strrchr(program, '/');
	GString *text = g_string_new(NULL);
	size_t method = 0;

	display_text(text, mark->name);
	if (mark->focus.start && length_of(text) > EASY_LENGTH) {
		display_text(g_string_truncate(text, 0), slash ? slash + 1 : program);
		method = g_string_append(text, " … ")->len;
		display_text(text, focus);
	}
	if (length_of(text) > MAX_LENGTH) {
		cut_middle(text);
		method = 0;
	}
	return (struct brief_name){ g_string_free(text, false), method };
}

struct brief_name brief_name_of(const char *name, const struct frame *frame)
{
	const struct function *function = frame ? frame->function : NULL;
	GString *text;
	size_t method;

	if (frame && !frame->module)
		return brief_mark(frame);
	text = g_string_new(NULL);
	display_text(text, name);
	if (length_of(text) > EASY_LENGTH) {
		g_string_erase(text, 0, skip_result(text->str) - text->str);
		replace_brackets(text, '<', "<…>");
	}
	if (length_of(text) > EASY_LENGTH)
		replace_brackets(text, '(', "(…)");
	if (length_of(text) > MAX_LENGTH)
		cut_middle(text);

	method = find_method(text->str, function && frame->module->mapping->kind == MAPPING_SCRIPT);
	if (function && function->unnamed) {
		g_string_append(text, " in ");
		display_text(text, frame->module->mapping->name);
	}
	return (struct brief_name){ g_string_free(text, false), method };
}

char *brief_name_bare(const char *name)
{
	GString *text = g_string_new(skip_result(name));

	replace_brackets(text, '<', "");
	replace_brackets(text, '(', "");
	if (g_str_has_suffix(text->str, " const"))
		g_string_truncate(text, text->len - strlen(" const"));
	return g_string_free(text, false);
}
