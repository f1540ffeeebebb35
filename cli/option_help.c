// SPDX-License-Identifier: MIT
#include "option_help.h"

#include <stdio.h>
#include <string.h>

/* An option has the same heading in every command. One that is not here goes under the last. */
static const struct {
	const char *heading;
	const char *names;
} groups[] = {
	{ "What to profile", "system pid tree name unit cgroup cpus" },
	{ "When, and for how long", "for paused session history runs warmup every keep keep-size" },
	{ "What a tick measures", "rate wall off-cpu event period engine" },
	{ "What is kept of a tick", "stacks no-stacks depth kernel-verbose by slice data bucket "
				    "only range no-scripts no-command-lines memory" },
	{ "What to record besides ticks", "heap heap-sample io locks calls trace max-events jvm "
					  "jvm-classes mpi races no-ticks" },
	{ "What to compare", "vs rows inclusive timers ratio fail-over fail-on-new-race" },
	{ "Which ticks to show", "last from to module function process thread region label value" },
	{ "How to show stacks",
	  "own own-code library-code no-inline hide api show unfold bottom-up root" },
	{ "Source and machine code", "hot context source syntax source-map debug remarks" },
	{ "Output", "output format open save view once top sort width histogram quiet no-source "
		    "linker" },
	{ "Pushing to Pyroscope", "push service tag max-series tenant auth-file ca-file" },
};

static const GOptionEntry help_entry = {
	.long_name = "help",
	.short_name = 'h',
	.description = "Show this help",
};

static char *spell(const GOptionEntry *entry)
{
	GString *text = g_string_new(NULL);

	if (entry->short_name)
		g_string_printf(text, "-%c, ", entry->short_name);
	g_string_append_printf(text, "--%s", entry->long_name);
	if (entry->arg_description)
		g_string_append_printf(text, "=%s", entry->arg_description);
	return g_string_free(text, FALSE);
}

static GPtrArray *visible_entries(const struct cli_syntax *syntax)
{
	g_auto(GStrv) unlisted = g_strsplit(syntax->unlisted ?: "", " ", -1);
	GPtrArray *entries = g_ptr_array_new();

	for (size_t i = 0; i < G_N_ELEMENTS(syntax->options); i++) {
		for (const GOptionEntry *entry = syntax->options[i]; entry && entry->long_name;
		     entry++) {
			if (!(entry->flags & G_OPTION_FLAG_HIDDEN) &&
			    !g_strv_contains((const char *const *)unlisted, entry->long_name))
				g_ptr_array_add(entries, (void *)entry);
		}
	}
	g_ptr_array_add(entries, (void *)&help_entry);
	return entries;
}

static int widest(const GPtrArray *entries)
{
	int width = 0;

	for (unsigned int i = 0; i < entries->len; i++) {
		g_autofree char *spelling = spell(entries->pdata[i]);

		width = MAX(width, (int)strlen(spelling));
	}
	return width;
}

static void print_entries(const char *heading, const GPtrArray *entries, int width)
{
	if (entries->len)
		printf("\n%s:\n", heading);
	for (unsigned int i = 0; i < entries->len; i++) {
		const GOptionEntry *entry = entries->pdata[i];
		g_autofree char *spelling = spell(entry);

		printf("  %-*s  %s\n", width, spelling, entry->description);
	}
}

static gboolean has_name(const void *entry, const void *name)
{
	return !strcmp(((const GOptionEntry *)entry)->long_name, name);
}

/* Prints those of @names that are still in @left, and takes them out of it. */
static void print_group(const char *heading, const char *names, GPtrArray *left, int width)
{
	g_auto(GStrv) words = g_strsplit(names, " ", -1);
	g_autoptr(GPtrArray) entries = g_ptr_array_new();
	unsigned int index;

	for (char **name = words; *name; name++) {
		if (g_ptr_array_find_with_equal_func(left, *name, has_name, &index))
			g_ptr_array_add(entries, g_ptr_array_steal_index(left, index));
	}
	print_entries(heading, entries, width);
}

void option_help_print(const struct cli_syntax *syntax)
{
	g_autoptr(GPtrArray) left = visible_entries(syntax);
	int width = widest(left);

	printf("Usage:\n  %s [OPTION...]%s%s\n\n%s\n", g_get_prgname(), syntax->operands ? " " : "",
	       syntax->operands ?: "", syntax->summary);
	if (syntax->common) {
		print_group("Common options", syntax->common, left, width);
		for (size_t i = 0; i < G_N_ELEMENTS(groups); i++)
			print_group(groups[i].heading, groups[i].names, left, width);
	}
	print_entries(syntax->common ? "Other options" : "Options", left, width);
	if (syntax->epilogue)
		printf("\n%s%s", syntax->epilogue,
		       g_str_has_suffix(syntax->epilogue, "\n") ? "" : "\n");
}
