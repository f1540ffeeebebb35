// SPDX-License-Identifier: MIT
/* libkmod brings libcrypto with it. Linked in, they would slow the start of every command. */
#include "doctor/installed_module.h"

#include <dlfcn.h>
#include <errno.h>
#include <syslog.h>

#include <libkmod.h>

#include "doctor/machine.h"

#define LIBKMOD "libkmod.so.2"
#define MODULE_NAME "profctl"

/* Never unloaded, since libcrypto leaves handlers behind. */
static void *library;

#define CALL(name, ...) (((typeof(&name))dlsym(library, #name))(__VA_ARGS__))

/* NULL for the usual folder. modprobe would heed a -d ROOT in its variable, so this does too. */
static char *find_module_folder(void)
{
	g_autofree char *line = g_strjoin(" ", "modprobe", g_getenv("MODPROBE_OPTIONS"), NULL);
	g_autoptr(GOptionContext) parser = g_option_context_new(NULL);
	g_autofree char *root = NULL;
	g_auto(GStrv) words = NULL;
	const GOptionEntry options[] = {
		{ "dirname", 'd', 0, G_OPTION_ARG_FILENAME, &root, NULL, NULL },
		G_OPTION_ENTRY_NULL,
	};

	g_option_context_add_main_entries(parser, options, NULL);
	g_option_context_set_ignore_unknown_options(parser, TRUE);
	g_option_context_set_help_enabled(parser, FALSE);
	if (g_shell_parse_argv(line, NULL, &words, NULL))
		g_option_context_parse_strv(parser, &words, NULL);
	return root ? g_build_filename(root, "lib/modules", machine_release(), NULL) : NULL;
}

/* Calls @action with the module and @data, and returns its result; or -ELIBACC or -ENOPKG. */
static int with_module(int (*action)(struct kmod_module *module, void *data), void *data)
{
	g_autofree char *folder = find_module_folder();
	struct kmod_module *module = NULL;
	struct kmod_ctx *context;
	const char *path = NULL;
	int result = -ENOPKG;

	library = dlopen(LIBKMOD, RTLD_LAZY);
	context = library ? CALL(kmod_new, folder, NULL) : NULL;
	if (!context)
		return -ELIBACC;
	/* The callers explain failures in their own words. */
	CALL(kmod_set_log_priority, context, LOG_EMERG);
	if (!CALL(kmod_module_new_from_name, context, MODULE_NAME, &module))
		path = CALL(kmod_module_get_path, module);
	if (path && g_file_test(path, G_FILE_TEST_EXISTS))
		result = action(module, data);
	CALL(kmod_module_unref, module);
	CALL(kmod_unref, context);
	return result;
}

static int read_fields(struct kmod_module *module, void *fields)
{
	struct kmod_list *list = NULL;

	if (CALL(kmod_module_get_info, module, &list) < 0)
		return -ENOEXEC;
	g_hash_table_insert(fields, g_strdup("filename"),
			    g_strdup(CALL(kmod_module_get_path, module)));
	for (struct kmod_list *field = list; field; field = CALL(kmod_list_next, list, field))
		g_hash_table_insert(fields, g_strdup(CALL(kmod_module_info_get_key, field)),
				    g_strdup(CALL(kmod_module_info_get_value, field)));
	CALL(kmod_module_info_free_list, list);
	return 0;
}

GHashTable *installed_module_fields(void)
{
	g_autoptr(GHashTable) fields = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
							     g_free);

	return with_module(read_fields, fields) ? NULL : g_steal_pointer(&fields);
}

static int insert(struct kmod_module *module, void *unused)
{
	int result = CALL(kmod_module_probe_insert_module, module, 0, NULL, NULL, NULL, NULL);

	/* What it returns then is the command's status, and no errno. */
	if (result && CALL(kmod_module_get_install_commands, module))
		return -ECANCELED;
	return result;
}

int installed_module_load(void)
{
	return with_module(insert, NULL);
}
