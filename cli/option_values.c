// SPDX-License-Identifier: MIT
#include "option_values.h"

#include <string.h>

#include "base/error.h"
#include "base/option.h"
#include "libprofctl/placeholders.h"

struct option {
	const GOptionEntry *entry;
	/* The distinct values so far. NULL stands for an optional one that was left out. */
	GPtrArray *values;
};

static void clear_option(void *option)
{
	g_ptr_array_unref(((struct option *)option)->values);
}

/* @spelling is "--name" or "-n", of an option that GLib has found among these. */
static struct option *find_option(GArray *options, const char *spelling)
{
	struct option *option = &g_array_index(options, struct option, 0);

	while (spelling[1] == '-' ? strcmp(spelling + 2, option->entry->long_name) != 0 :
				    spelling[1] != option->entry->short_name)
		option++;
	return option;
}

static gboolean is_same_value(const void *left, const void *right)
{
	return !g_strcmp0(left, right);
}

static bool refuse_second_value(const struct option *option, const char *value, GError **error)
{
	const char *first = option->values->pdata[0];

	if (!first || !value)
		return error_usage(error,
				   "--%s is given twice, with '%s' and without; give it once",
				   option->entry->long_name, first ?: value);
	return error_usage(error, "--%s is given twice, as '%s' and '%s'; give only one",
			   option->entry->long_name, first, value);
}

static void append_to_array(char ***array, const char *value)
{
	size_t count = *array ? g_strv_length(*array) : 0;

	*array = g_renew(char *, *array, count + 2);
	(*array)[count] = g_strdup(value);
	(*array)[count + 1] = NULL;
}

static void append_to_list(char **list, const char *value)
{
	g_autofree char *earlier = *list;

	*list = earlier ? g_strconcat(earlier, ",", value, NULL) : g_strdup(value);
}

static bool store_path(char **path, const char *pattern, GError **error)
{
	size_t size;
	FILE *stream = open_memstream(path, &size);

	if (stream)
		profctl_placeholders_expand(stream, pattern, strlen(pattern), profctl_find_rank(),
					    g_get_host_name());
	return (stream && !fclose(stream)) || error_fail(error, "out of memory");
}

static gboolean take_value(const char *spelling, const char *value, void *options, GError **error)
{
	const struct option *option = find_option(options, spelling);
	const GOptionEntry *entry = option->entry;
	bool takes_many = entry->arg == G_OPTION_ARG_FILENAME_ARRAY || entry->flags & OPTION_LIST;

	if (g_ptr_array_find_with_equal_func(option->values, value, is_same_value, NULL))
		return TRUE;
	if (option->values->len && !takes_many)
		return refuse_second_value(option, value, error);
	g_ptr_array_add(option->values, g_strdup(value));
	if (entry->arg == G_OPTION_ARG_CALLBACK)
		return ((GOptionArgFunc)entry->arg_data)(spelling, value, NULL, error);
	if (entry->flags & OPTION_OUTPUT)
		return store_path(entry->arg_data, value, error);
	if (entry->arg == G_OPTION_ARG_FILENAME_ARRAY)
		append_to_array(entry->arg_data, value);
	else
		append_to_list(entry->arg_data, value);
	return TRUE;
}

static void add_option(GOptionGroup *group, GArray *options, const GOptionEntry *entry)
{
	GOptionEntry entries[] = { *entry, G_OPTION_ENTRY_NULL };

	if (entry->arg != G_OPTION_ARG_NONE) {
		struct option option = { entry, g_ptr_array_new_with_free_func(g_free) };

		g_assert(entry->arg == G_OPTION_ARG_FILENAME ||
			 entry->arg == G_OPTION_ARG_FILENAME_ARRAY ||
			 entry->arg == G_OPTION_ARG_CALLBACK);
		g_array_append_val(options, option);
		entries->arg = G_OPTION_ARG_CALLBACK;
		entries->arg_data = take_value;
		/* The bytes as they were typed, whatever the locale. */
		entries->flags |= G_OPTION_FLAG_FILENAME;
	}
	g_option_group_add_entries(group, entries);
}

GOptionGroup *option_values_group(const GOptionEntry *const *arrays, size_t count)
{
	GArray *options = g_array_new(FALSE, FALSE, sizeof(struct option));
	GOptionGroup *group = g_option_group_new(NULL, NULL, NULL, options,
						 (GDestroyNotify)g_array_unref);

	g_array_set_clear_func(options, clear_option);
	for (size_t i = 0; i < count; i++) {
		for (const GOptionEntry *entry = arrays[i]; entry && entry->long_name; entry++)
			add_option(group, options, entry);
	}
	return group;
}
