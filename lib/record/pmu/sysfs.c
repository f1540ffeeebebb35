// SPDX-License-Identifier: MIT
/* The files are those of the kernel's Documentation/ABI/testing/sysfs-bus-event_source-devices-*. */
#include "pmu/sysfs.h"

#include <stdlib.h>
#include <string.h>

#include "base/value.h"

static const char *const words[] = { "config", "config1", "config2" };

/* NULL if there is no such file. */
static char *read_line(const char *pmu, const char *folder, const char *name)
{
	g_autofree char *path = g_build_filename(pmu, folder, name, NULL);
	char *text = NULL;

	return g_file_get_contents(path, &text, NULL, NULL) ? g_strstrip(text) : NULL;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Without those that have a dot, which tell of another's unit or scale. */
static char **list(const char *pmu, const char *folder)
{
	g_autofree char *path = g_build_filename(pmu, folder, NULL);
	g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
	GPtrArray *names = g_ptr_array_new();
	const char *name;

	while (dir && (name = g_dir_read_name(dir))) {
		if (!strchr(name, '.'))
			g_ptr_array_add(names, g_strdup(name));
	}
	g_ptr_array_sort(names, compare_names);
	g_ptr_array_add(names, NULL);
	return (char **)g_ptr_array_free(names, false);
}

char **sysfs_pmus(const char *devices)
{
	g_autoptr(GStrvBuilder) pmus = g_strv_builder_new();
	g_auto(GStrv) names = list(devices, "");

	for (char **name = names; *name; name++) {
		g_autofree char *pmu = g_build_filename(devices, *name, NULL);
		g_autofree char *cpus = read_line(pmu, "", "cpus");

		if (cpus || !strcmp(*name, "cpu"))
			g_strv_builder_add(pmus, pmu);
	}
	return g_strv_builder_end(pmus);
}

char **sysfs_events(const char *pmu)
{
	return list(pmu, "events");
}

static char *find(const char *pmu, const char *folder, const char *name)
{
	g_autofree char *wanted = g_strdelimit(g_strdup(name), "-", '_');
	g_auto(GStrv) names = list(pmu, folder);

	for (char **known = names; *known; known++) {
		g_autofree char *plain = g_strdelimit(g_strdup(*known), "-", '_');

		if (!g_ascii_strcasecmp(plain, wanted))
			return g_strdup(*known);
	}
	return NULL;
}

char *sysfs_find_event(const char *pmu, const char *name)
{
	return find(pmu, "events", name);
}

/* Such as "config:0-7,32-35", or NULL. */
static char *format_of(const char *pmu, const char *field)
{
	g_autofree char *known = find(pmu, "format", field);

	if (known)
		return read_line(pmu, "format", known);
	for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
		if (!g_ascii_strcasecmp(field, words[i]))
			return g_strconcat(words[i], ":0-63", NULL);
	}
	return NULL;
}

/* The lowest bits of @value go into the first of the format's. False if it has too few. */
static bool deposit(const char *format, uint64_t value, struct profctl_pmu_event *event)
{
	g_auto(GStrv) parts = g_strsplit(format, ":", 2);
	g_autoptr(GArray) bits = parts[0] && parts[1] ? value_parse_cpus(parts[1], NULL) : NULL;
	size_t word = 0;

	while (bits && word < G_N_ELEMENTS(words) && strcmp(parts[0], words[word]) != 0)
		word++;
	for (guint i = 0; bits && word < G_N_ELEMENTS(words) && i < bits->len; i++, value >>= 1) {
		unsigned int bit = g_array_index(bits, unsigned int, i) % 64;

		event->config[word] = (event->config[word] & ~(1ULL << bit)) | (value & 1) << bit;
	}
	return !value;
}

static bool set_field(const char *pmu, const char *term, struct profctl_pmu_event *event,
		      GError **error)
{
	g_autofree char *field = g_strndup(term, strcspn(term, "="));
	g_autofree char *format = format_of(pmu, field);
	const char *text = strchr(term, '=');
	uint64_t value = 1;

	if (!format) {
		g_auto(GStrv) fields = list(pmu, "format");
		g_autofree char *all = g_strjoinv(", ", fields);

		return error_usage(error,
				   "'%s' is no event in %s/events, and no field; those are %s",
				   field, pmu, all);
	}
	if (text && !value_parse_count(text + 1, &value, error))
		return false;
	return deposit(format, value, event) ||
	       error_usage(error, "'%s' does not fit into its bits, %s", term, format);
}

bool sysfs_apply(const char *pmu, const char *term, struct profctl_pmu_event *event, GError **error)
{
	g_autofree char *type = read_line(pmu, "", "type");
	g_autofree char *name = sysfs_find_event(pmu, term);
	g_autofree char *meaning = name ? read_line(pmu, "events", name) : NULL;
	g_auto(GStrv) terms = g_strsplit(meaning ?: term, ",", -1);

	if (!type)
		return error_fail(error, "cannot read %s/type", pmu);
	event->type = strtoul(type, NULL, 10);
	for (char **each = terms; *each; each++) {
		/* The user is to give this one in a term of its own. */
		if (meaning && g_str_has_suffix(*each, "=?"))
			continue;
		if (!set_field(pmu, *each, event, error))
			return false;
	}
	return true;
}
