// SPDX-License-Identifier: MIT
#include "formats/brief_name.h"
#include "lib/unit.h"

#define LONG "std::basic_string<char, std::char_traits<char>, std::allocator<char> >"

/* In @expected, a bar stands before the method. */
static void assert_brief(const char *name, const struct frame *frame, const char *expected)
{
	struct brief_name brief = brief_name_of(name, frame);
	g_autofree char *marked = g_strdup_printf("%.*s|%s", (int)brief.method, brief.text,
						  brief.text + brief.method);

	g_free(brief.text);
	assert_string_equal(marked, expected);
}

static void short_names_stay_whole(void **state)
{
	assert_brief("", NULL, "|");
	assert_brief("parse.part.0", NULL, "|parse.part.0");
	assert_brief("[anon:node]", NULL, "|[anon:node]");
	assert_brief("Vec<int>::at(std::size_t)", NULL, "Vec<int>::|at(std::size_t)");
	assert_brief("java.util.Map.get(a.B)", NULL, "java.util.Map.|get(a.B)");
	assert_brief("net/http.(*conn).serve", NULL, "net/|http.(*conn).serve");
}

static void long_names_keep_the_method(void **state)
{
	assert_brief("std::map<" LONG ">::find(int) const", NULL, "std::map<…>::|find(int) const");
	assert_brief("unsigned long crunch<" LONG ">(int)", NULL, "|crunch<…>(int)");
	assert_brief("(anonymous namespace)::f(" LONG ", " LONG ")", NULL,
		     "(anonymous namespace)::|f(…)");
	assert_brief("f<(1)>(" LONG ")::{lambda(int)#1}::operator()() const", NULL,
		     "f<…>(…)::{lambda(int)#1}::|operator()() const");
	assert_brief("non-virtual thunk to A<" LONG ">::f()", NULL,
		     "non-virtual thunk to A<…>::|f()");
	assert_brief("<Vec<" LONG "> as Drop>::drop", NULL, "<Vec<…> as Drop>::|drop");
}

static void operators_are_no_brackets(void **state)
{
	assert_brief("bool std::operator< <" LONG ">(int)", NULL, "std::|operator< <…>(int)");
	assert_brief("A<" LONG ">::operator->()", NULL, "A<…>::|operator->()");
	assert_brief("A<&B::operator>>, " LONG ">::operator/(int)", NULL, "A<…>::|operator/(int)");
}

static void any_name_is_bounded(void **state)
{
	for (const char *filler = "x<(>:"; *filler; filler++) {
		g_autofree char *name = g_strnfill(100000, *filler);
		g_autofree char *text = brief_name_of(name, NULL).text;

		assert_in_range(g_utf8_strlen(text, -1), 1, 161);
	}
}

static void the_frame_tells_more(void **state)
{
	struct mapping mapping = { .kind = MAPPING_SCRIPT, .name = "libz.so.1" };
	struct function function = {};
	const struct module module = { .mapping = &mapping };
	const struct frame frame = { .module = &module, .function = &function };

	assert_brief("Worker.heavy", &frame, "Worker.|heavy");
	mapping.kind = MAPPING_FILE;
	function.unnamed = true;
	assert_brief("fn@0x1a40", &frame, "|fn@0x1a40 in libz.so.1");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(short_names_stay_whole),
		cmocka_unit_test(long_names_keep_the_method),
		cmocka_unit_test(operators_are_no_brackets),
		cmocka_unit_test(any_name_is_bounded),
		cmocka_unit_test(the_frame_tells_more),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
