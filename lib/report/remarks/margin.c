// SPDX-License-Identifier: MIT
#include "remarks/margin.h"

#include <string.h>

#define MAX_CALLEES 8

struct line_remarks {
	GHashTable *by_line; /* -> array of verdicts */
	GHashTable *heads; /* the set of verdicts on loops with ticks */
};

/* The instances of a template share their lines, and may all be inlined into one function. */
static bool is_in(const struct verdict *verdict, const struct function *function)
{
	const char *own = *function->linkage_name ? function->linkage_name : function->name;
	size_t length = strcspn(own, ".");

	/* Where DWARF has no mangled name, or that of an alias, the lines have to do. */
	if (!verdict->function || !g_str_has_prefix(verdict->function, "_Z") ||
	    !strchr(function->name, '<'))
		return true;
	return !strncmp(verdict->function, own, length) && !verdict->function[length];
}

static void add_verdicts(struct line_remarks *remarks, const struct verdicts *verdicts,
			 const struct function *function)
{
	for (unsigned int i = 0; i < verdicts->all->len; i++) {
		struct verdict *verdict = verdicts->all->pdata[i];
		void *line = GUINT_TO_POINTER(verdict->at.line);

		if (!is_in(verdict, function))
			continue;
		if (!g_hash_table_contains(remarks->by_line, line))
			g_hash_table_insert(remarks->by_line, line, g_ptr_array_new());
		g_ptr_array_add(g_hash_table_lookup(remarks->by_line, line), verdict);
	}
}

/* Of the loops around a spot, some may be in a function that this one was inlined into. */
static void add_heads(struct line_remarks *remarks, const struct spot *spot,
		      const struct function *function)
{
	const struct loops *loops = spot->body->loops;

	for (uint32_t loop = loops->innermost[spot->instruction]; loop != NO_LOOP;
	     loop = loops_parent(loops, loop)) {
		const struct verdict *verdict = spot->verdicts->by_loop[loop];

		if (verdict && verdict->function_line == function->start_line &&
		    is_in(verdict, function))
			g_hash_table_add(remarks->heads, (void *)verdict);
	}
}

struct line_remarks *line_remarks_new(struct commentary *commentary, const GPtrArray *locations,
				      const struct function *function)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	struct line_remarks *remarks = g_new(struct line_remarks, 1);

	remarks->by_line = g_hash_table_new_full(NULL, NULL, NULL,
						 (GDestroyNotify)g_ptr_array_unref);
	remarks->heads = g_hash_table_new(NULL, NULL);
	for (unsigned int i = 0; i < locations->len; i++) {
		struct spot spot = commentary_find(commentary, locations->pdata[i]);

		if (!spot.verdicts)
			continue;
		if (g_hash_table_add(seen, (void *)spot.verdicts))
			add_verdicts(remarks, spot.verdicts, function);
		add_heads(remarks, &spot, function);
	}
	return remarks;
}

void line_remarks_free(struct line_remarks *remarks)
{
	if (!remarks)
		return;
	g_hash_table_unref(remarks->by_line);
	g_hash_table_unref(remarks->heads);
	g_free(remarks);
}

static bool verdict_is_in_file(const struct verdict *verdict, const char *file)
{
	return verdict->function ? !strcmp(verdict->at.file, file) :
				   source_place_is_on(&verdict->at, file, verdict->at.line);
}

static void add_once(GPtrArray *texts, char *text)
{
	if (g_ptr_array_find_with_equal_func(texts, text, g_str_equal, NULL))
		g_free(text);
	else
		g_ptr_array_add(texts, text);
}

static char *join(GPtrArray *texts, const char *separator)
{
	g_ptr_array_add(texts, NULL);
	return g_strjoinv(separator, (char **)texts->pdata);
}

/* A line of C++ may have dozens. */
static char *describe_inlined(GPtrArray *callees)
{
	unsigned int more = callees->len - MIN(callees->len, MAX_CALLEES);
	g_autofree char *names = NULL;

	g_ptr_array_set_size(callees, (int)(callees->len - more));
	names = join(callees, ", ");
	return more ? g_strdup_printf("inlined: %s and %u more", names, more) :
		      g_strdup_printf("inlined: %s", names);
}

char *line_remarks_at(const struct line_remarks *remarks, const char *file, uint32_t line)
{
	const GPtrArray *verdicts =
		remarks ? g_hash_table_lookup(remarks->by_line, GUINT_TO_POINTER(line)) : NULL;
	g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GPtrArray) successes = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GPtrArray) callees = g_ptr_array_new_with_free_func(g_free);

	for (unsigned int i = 0; verdicts && i < verdicts->len; i++) {
		const struct verdict *verdict = verdicts->pdata[i];

		if (!verdict_is_in_file(verdict, file))
			continue;
		if (verdict->kind == REMARK_INLINE && !verdict->missed)
			add_once(callees, g_strdup(verdict->callee));
		else
			add_once(verdict->missed ? texts : successes, verdict_text(verdict));
	}
	g_ptr_array_extend_and_steal(texts, g_steal_pointer(&successes));
	if (callees->len)
		g_ptr_array_add(texts, describe_inlined(callees));
	return texts->len ? join(texts, "\n") : NULL;
}

uint32_t line_remarks_next_head(const struct line_remarks *remarks, const char *file,
				uint32_t after)
{
	uint32_t first = 0;
	GHashTableIter next;
	void *head;

	if (!remarks)
		return 0;
	for (g_hash_table_iter_init(&next, remarks->heads);
	     g_hash_table_iter_next(&next, &head, NULL);) {
		const struct verdict *verdict = head;

		if (verdict->at.line > after && (!first || verdict->at.line < first) &&
		    verdict_is_in_file(verdict, file))
			first = verdict->at.line;
	}
	return first;
}
