// SPDX-License-Identifier: MIT
/* What the numbers in the page's samples stand for: functions, tasks, waits and values. */
#include <string.h>

#include "heap/format.h"
#include "io/format.h"
#include "locks/format.h"
#include "mpi/format.h"
#include "pictures/page.h"
#include "pictures/palette.h"
#include "views/code.h"
#include "views/commands.h"
#include "views/owners.h"
#include "views/tally.h"
#include "views/wait_groups.h"

static const char *value_title(const char *name)
{
	static const struct {
		const char *name;
		const char *title;
	} titles[] = {
		{ HEAP_ALLOCATED, "Allocated" },
		{ HEAP_ALLOCATIONS, "Blocks" },
		{ HEAP_FREES, "Freed blocks" },
		{ HEAP_PEAK, "At peak" },
		{ HEAP_LIVE, "Leaked" },
		{ HEAP_LIVE_BLOCKS, "Leaked blocks" },
		{ IO_TIME, "I/O time" },
		{ IO_CALLS, "I/O calls" },
		{ IO_READ_BYTES, "Read" },
		{ IO_WRITTEN_BYTES, "Written" },
		{ LOCK_TIME, "Lock time" },
		{ LOCK_WAITS, "Lock waits" },
		{ LOCK_CYCLE_STEPS, "Steps in lock cycles" },
		{ VALUE_MPI_TIME, "MPI time" },
		{ VALUE_MPI_CALLS, "MPI calls" },
		{ VALUE_MPI_BYTES, "MPI bytes" },
		{ VALUE_MPI_SENT, "Sent" },
		{ VALUE_MPI_RECEIVED, "Received" },
		{ VALUE_MPI_MESSAGES, "Messages" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(titles); i++) {
		if (!strcmp(titles[i].name, name))
			return titles[i].title;
	}
	return name;
}

static json_t *ticks_to_json(const struct selection *selection)
{
	const struct profile *profile = selection->profile;
	enum column_type type = profile_measures_time(profile) ? COLUMN_NANOSECONDS : COLUMN_COUNT;
	double ticks = (double)MAX(selection->base.value, 1);

	return json_pack("{s:o,s:o,s:o,s:i,s:i,s:f}", "name",
			 text_to_json(profile->value_types[0].name), "title",
			 text_to_json(profile->event), "unit",
			 unit_to_json(type, selection->measure.weight_words), "ticks", 0, "weight",
			 1, "trialsPerTick", selection->trials / ticks);
}

static json_t *value_to_json(const struct profile *profile, unsigned int index)
{
	const struct value_type *type = &profile->value_types[index];
	bool has_unit = *type->unit && strcmp(type->unit, "count") != 0;
	const char *words = has_unit ? type->unit : type->name;
	/* Other tools use the same names for other things: Go's memory in use is no leak. */
	const char *title = *profile->kind ? value_title(type->name) : type->name;

	return json_pack("{s:o,s:o,s:o,s:i}", "name", text_to_json(type->name), "title",
			 text_to_json(title), "unit",
			 unit_to_json(selection_unit_type(type->unit), words), "weight", index);
}

static json_t *values_to_json(const struct selection *selection)
{
	const struct measure *measure = &selection->measure;
	json_t *values = json_array();

	if (measure->ticks)
		json_array_append_new(values, ticks_to_json(selection));
	for (unsigned int i = measure->ticks ? measure->weight_index + 1 : 0;
	     i < selection->profile->nr_values; i++)
		json_array_append_new(values, value_to_json(selection->profile, i));
	return values;
}

static void add_exact_total(json_t *object, const struct tally *tally)
{
	json_object_set_new(object, "total",
			    json_pack("{s:I,s:I}", "ticks", (json_int_t)tally->total.value,
				      "weight", (json_int_t)tally->total.weight));
}

static json_t *frame_to_json(const struct frame *frame)
{
	const struct flame_label label = {
		.name = { frame->module ? frame->module->name : NULL, frame->name },
		.brief = brief_name_of(frame->name, frame),
	};
	json_t *function = function_to_json(&label);

	g_free(label.brief.text);
	json_object_set_new(function, "kind", json_integer(flame_kind_of(frame)));
	if (frame->module)
		json_object_set_new(function, "moduleIndex", json_integer(frame->module->index));
	if (frame->function && *frame->function->file) {
		g_autofree char *file = g_path_get_basename(frame->function->file);

		json_object_set_new(function, "file", text_to_json(file));
	}
	if (!frame->listed)
		json_object_set_new(function, "unlisted", json_true());
	return function;
}

static json_t *functions_to_json(const struct page_samples *samples, struct selection *opening)
{
	static const struct frame gap = { .name = "[frames left out]" };
	json_t *functions = json_array();

	for (unsigned int i = 0; i < samples->functions->len; i++) {
		const struct frame *frame = samples->functions->pdata[i];
		json_t *function = frame_to_json(frame ?: &gap);

		if (frame && frame->module && owners_of(samples->selection, frame) == OWNER_USER)
			json_object_set_new(function, "own", json_true());
		if (frame && samples->has_gaps)
			add_exact_total(function, &code_tally_frames(opening)[frame->index]);
		json_array_append_new(functions, function);
	}
	return functions;
}

static json_t *modules_to_json(const struct page_samples *samples, struct selection *opening)
{
	g_autofree struct tally *tallies = samples->has_gaps ? code_tally_modules(opening) : NULL;
	json_t *modules = json_array();

	for (unsigned int i = 0; i < opening->modules->len; i++) {
		const struct module *module = opening->modules->pdata[i];
		json_t *object = json_pack("{s:o,s:s*,s:b}", "name", text_to_json(module->name),
					   "names", code_describe_names(module->mapping),
					   "unlisted", !module->listed);

		if (tallies)
			add_exact_total(object, &tallies[i]);
		json_array_append_new(modules, object);
	}
	return modules;
}

static json_t *tasks_to_json(const struct page_samples *samples)
{
	json_t *tasks = json_array();

	for (unsigned int i = 0; i < samples->tasks->len; i++) {
		const struct page_task *source = samples->tasks->pdata[i];
		const struct label *command = label_set_find(source->labels, LABEL_COMMAND);
		json_t *task = json_object();

		for (const char *const *key = page_task_keys; *key; key++) {
			const struct label *label = label_set_find(source->labels, *key);

			if (label)
				json_object_set_new(task, *key,
						    text_to_json(label->text) ?:
							    json_integer(label->number));
		}
		if (command && command->text)
			json_object_set_new(
				task, "focus",
				text_to_json(
					command->text +
					commands_focus(samples->selection, command->text).start));
		if (source->root)
			json_object_set_new(task, "root",
					    json_integer(samples->function_of[source->root->index] -
							 1));
		json_array_append_new(tasks, task);
	}
	return tasks;
}

static json_t *waits_to_json(const struct page_samples *samples)
{
	json_t *waits = json_array();

	for (unsigned int i = 0; samples->waits && i < samples->waits->len; i++) {
		const struct wait_group *group = samples->waits->pdata[i];

		json_array_append_new(
			waits,
			json_pack("{s:b,s:s*,s:o*,s:o*,s:i}", "idle", group->is_idle != 0, "state",
				  state_name(group->state), "reason", text_to_json(group->reason),
				  "call", text_to_json(group->call), "function",
				  samples->function_of[group->frame->index] - 1));
	}
	return waits;
}

static json_t *kinds_to_json(void)
{
	json_t *kinds = json_array();

	for (enum code_kind kind = CODE_PROGRAM; kind <= CODE_BLOCKED; kind++) {
		const struct palette_kind *colors = palette_of_kind(kind);
		json_t *shades = json_array();

		for (unsigned int i = 0; i < PALETTE_SHADES; i++)
			json_array_append_new(shades, color_to_json(colors->shades[i]));
		json_array_append_new(kinds, json_pack("{s:s,s:o}", "meaning", colors->meaning,
						       "shades", shades));
	}
	return kinds;
}

static json_t *axis_to_json(const struct time_axis *axis)
{
	if (!axis->nr_columns)
		return NULL;
	return json_pack("{s:f,s:f,s:i}", "start", (double)axis->start, "step", (double)axis->step,
			 "columns", axis->nr_columns);
}

static json_t *opening_to_json(const struct selection *opening)
{
	const struct report_options *options = opening->options;

	return json_pack("{s:i,s:b,s:o*,s:f}", "weight", opening->measure.weight_index, "bottomUp",
			 options->bottom_up, "sort", text_to_json(options->sort), "top",
			 (double)options->top);
}

json_t *profile_to_json(const struct page_samples *samples, struct selection *opening)
{
	const struct selection *selection = samples->selection;

	return json_pack("{s:o,s:o,s:o,s:o,s:o,s:o,s:o*,s:o,s:b,s:b,s:b}", "values",
			 values_to_json(selection), "functions",
			 functions_to_json(samples, opening), "modules",
			 modules_to_json(samples, opening), "tasks", tasks_to_json(samples),
			 "waits", waits_to_json(samples), "kinds", kinds_to_json(), "axis",
			 axis_to_json(&samples->axis), "opening", opening_to_json(opening),
			 "byState", flame_marks_states(selection), "byProgram",
			 !selection->options->root, "partial", samples->has_gaps);
}
