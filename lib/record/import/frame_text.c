// SPDX-License-Identifier: MIT
#include "import/frame_text.h"

#include <string.h>

#include "import/text.h"

#define MODULE_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.+-"
#define ANNOTATION_LENGTH strlen("_[k]")
#define MAX_TASK_LABELS 6

static const char *language_of(const char *file)
{
	static const struct {
		const char *ending;
		const char *language;
	} endings[] = {
		{ ".py", "python" },	 { ".rb", "ruby" },	   { ".php", "php" },
		{ ".js", "javascript" }, { ".mjs", "javascript" }, { ".cjs", "javascript" },
		{ ".ts", "javascript" }, { ".java", "java" },
	};

	if (g_str_has_prefix(file, "<frozen ") || !strcmp(file, "<string>"))
		return "python";
	for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
		if (g_str_has_suffix(file, endings[i].ending))
			return endings[i].language;
	}
	return NULL;
}

static bool is_library(const char *file)
{
	return g_str_has_suffix(file, ".so") || strstr(file, ".so.");
}

struct mapping *frame_text_module_of_source(struct intake *intake, const char *file)
{
	if (language_of(file))
		return intake_language(intake, language_of(file));
	return intake_module(intake, is_library(file) ? file : "");
}

/* Cuts off an ending such as "_[k]", and returns its letter or 0. */
static char cut_annotation(char *name)
{
	size_t length = strlen(name);
	char *ending = length > ANNOTATION_LENGTH ? name + length - ANNOTATION_LENGTH : NULL;

	if (!ending || !g_str_has_prefix(ending, "_[") || ending[3] != ']' ||
	    !strchr("kij01", ending[2]))
		return 0;
	*ending = '\0';
	return ending[2];
}

/* The bracket that the last character of @name closes, or NULL. */
static char *find_opening(char *name)
{
	unsigned int open = 0;

	if (!g_str_has_suffix(name, ")"))
		return NULL;
	for (size_t i = strlen(name); i--;) {
		open += name[i] == ')';
		if (name[i] == '(' && !--open)
			return name + i;
	}
	return NULL;
}

/* Cuts off py-spy's " (FILE:LINE)" or " (FILE)", and returns the file or "". */
static const char *cut_place(char *name, uint32_t *line)
{
	char *opening = find_opening(name), *colon;
	g_autofree char *place = NULL;
	guint64 number;

	if (!opening || opening - name < 2 || opening[-1] != ' ')
		return "";
	place = g_strndup(opening + 1, strlen(opening) - 2);
	colon = strrchr(place, ':');
	if (colon && g_ascii_string_to_unsigned(colon + 1, 10, 0, UINT32_MAX, &number, NULL)) {
		*line = number;
		*colon = '\0';
	} else if (!language_of(place) && !is_library(place)) {
		return "";
	}
	opening[-1] = '\0';
	opening[1 + strlen(place)] = '\0';
	return opening + 1;
}

struct location *frame_text_locate(struct intake *intake, const char *text)
{
	g_autofree char *copy = g_strdup(text);
	char annotation = cut_annotation(copy);
	uint32_t line = 0;
	struct function like = { .name = copy, .file = cut_place(copy, &line) };
	struct mapping *mapping = frame_text_module_of_source(intake, like.file);
	char *tick = copy + strspn(copy, MODULE_CHARACTERS);

	if (*mapping->path && mapping->kind == MAPPING_FILE)
		like.file = "";
	/* In .NET's names, a backtick comes before the number of a type's parameters. */
	if (tick > copy && *tick == '`' && (g_ascii_isalpha(tick[1]) || tick[1] == '_')) {
		*tick = '\0';
		like.name = tick + 1;
		mapping = intake_module(intake, copy);
	}
	if (annotation == 'k')
		mapping = intake_module(intake, "[kernel]");
	else if (annotation && annotation != 'i')
		mapping = intake_language(intake, "jit");
	return intake_locate(intake, mapping, &like, line);
}

/* Takes a prefix and the number after it. */
static bool take_id(const char **text, const char *prefix, int64_t *id)
{
	char *end;

	if (!g_str_has_prefix(*text, prefix) || !g_ascii_isdigit((*text)[strlen(prefix)]))
		return false;
	*id = g_ascii_strtoll(*text + strlen(prefix), &end, 0);
	*text = end;
	return true;
}

static const char *intern_part(struct intake *intake, const char *text, size_t length)
{
	g_autofree char *part = g_strndup(text, length);

	return length ? profile_string(intake->profile, part) : NULL;
}

/* py-spy's 'process PID:"COMMAND"' */
static bool take_process(struct intake *intake, const char *text, struct task_labels *task)
{
	int64_t pid;

	if (!take_id(&text, "process ", &pid) || !g_str_has_prefix(text, ":\"") ||
	    !g_str_has_suffix(text + 2, "\""))
		return false;
	task->pid = pid;
	task->command = intern_part(intake, text + 2, strlen(text) - 3);
	return true;
}

/* py-spy's "thread (TID)" and "thread (TID): NAME" */
static bool take_python_thread(struct intake *intake, const char *text, struct task_labels *task)
{
	int64_t tid;

	if (!take_id(&text, "thread (", &tid) ||
	    (strcmp(text, ")") != 0 && !g_str_has_prefix(text, "): ")))
		return false;
	task->tid = tid;
	task->thread = text[1] ? profile_string(intake->profile, text + 3) : NULL;
	return true;
}

/* async-profiler's "[NAME tid=TID]" and "[tid=TID]" */
static bool take_java_thread(struct intake *intake, const char *text, struct task_labels *task)
{
	const char *key = *text == '[' ? g_strrstr(text, "tid=") : NULL, *rest = key;
	int64_t tid;

	if (!key || !take_id(&rest, "tid=", &tid) || strcmp(rest, "]") != 0)
		return false;
	task->tid = tid;
	task->thread = intern_part(intake, text + 1, MAX(key - text - 2, 0));
	return true;
}

bool frame_text_take_task(struct intake *intake, const char *text, struct task_labels *task)
{
	return take_process(intake, text, task) || take_python_thread(intake, text, task) ||
	       take_java_thread(intake, text, task);
}

const struct label_set *task_labels_intern(struct intake *intake, const struct task_labels *task,
					   const struct label *extra)
{
	g_autofree char *program = NULL, *process = NULL;
	struct label labels[MAX_TASK_LABELS];
	size_t count = 0;

	if (task->pid)
		labels[count++] = (struct label){ LABEL_PID, .number = task->pid };
	if (task->tid)
		labels[count++] = (struct label){ LABEL_TID, .number = task->tid };
	if (task->thread)
		labels[count++] = (struct label){ LABEL_THREAD, .text = task->thread };
	if (task->command) {
		program = g_strndup(task->command, strcspn(task->command, TEXT_BLANKS));
		process = g_path_get_basename(program);
		labels[count++] = (struct label){ LABEL_COMMAND, .text = task->command };
		labels[count++] = (struct label){ LABEL_PROCESS, .text = process };
	}
	if (extra)
		labels[count++] = *extra;
	return profile_labels(intake->profile, labels, count);
}
