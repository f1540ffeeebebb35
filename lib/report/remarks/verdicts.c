// SPDX-License-Identifier: MIT
#include "remarks/verdicts.h"

#include <string.h>

static void verdict_free(void *data)
{
	struct verdict *verdict = data;

	g_free(verdict->callee);
	g_free(verdict->reason);
	g_free(verdict);
}

struct verdicts *verdicts_new(const struct body *body, const struct record *record,
			      const struct record_function *function)
{
	struct verdicts *verdicts = g_new(struct verdicts, 1);

	*verdicts = (struct verdicts){
		.body = body,
		.record = record,
		.all = g_ptr_array_new_with_free_func(verdict_free),
		.by_loop = g_new0(const struct verdict *, body->loops->parents->len),
		.by_instruction = g_new0(const struct verdict *, body->instructions->len),
	};
	if (function)
		verdicts_judge_loops(verdicts, function->remarks);
	verdicts_judge_calls(verdicts);
	return verdicts;
}

void verdicts_free(struct verdicts *verdicts)
{
	if (!verdicts)
		return;
	g_ptr_array_unref(verdicts->all);
	g_free((void *)verdicts->by_loop);
	g_free((void *)verdicts->by_instruction);
	g_free(verdicts);
}

static const char *name_in(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

bool source_place_is_on(const struct source_place *place, const char *file, uint32_t line)
{
	return place->line == line && file &&
	       (!strcmp(name_in(place->file), name_in(file)) ||
		record_path_fits(name_in(place->file), name_in(file)));
}

struct verdict *verdicts_add(struct verdicts *verdicts, const struct remark *remark,
			     const struct source_frame *frame)
{
	const struct source_place *cause = &remark->cause;
	struct verdict *verdict = g_new(struct verdict, 1);

	*verdict = (struct verdict){ remark->kind, remark->missed, .at = remark->at };
	if (frame) {
		verdict->at.file = frame->file;
		verdict->function = frame->function;
		verdict->function_line = frame->function_line;
	}
	if (!remark->detail || !cause->file || !cause->line ||
	    source_place_is_on(cause, remark->at.file, remark->at.line))
		verdict->reason = g_strdup(remark->detail);
	else if (cause->file == remark->at.file)
		verdict->reason = g_strdup_printf("%s (line %u)", remark->detail, cause->line);
	else
		verdict->reason = g_strdup_printf("%s (%s:%u)", remark->detail,
						  name_in(cause->file), cause->line);
	g_ptr_array_add(verdicts->all, verdict);
	return verdict;
}

static char *verdict_headline(const struct verdict *verdict)
{
	static const char *const loop_words[] = {
		[REMARK_VECTORIZE] = "loop vectorized",
		[REMARK_UNROLL] = "loop unrolled",
		[REMARK_REMOVE] = "loop removed",
		[REMARK_PACK] = "statements vectorized",
	};

	if (verdict->kind == REMARK_INLINE)
		return g_strconcat(verdict->callee, verdict->missed ? " not" : "", " inlined",
				   NULL);
	if (verdict->is_partial)
		return g_strdup("only some copies of this loop were vectorized");
	return g_strdup(verdict->missed ? "loop not vectorized" : loop_words[verdict->kind]);
}

char *verdict_text(const struct verdict *verdict)
{
	g_autofree char *headline = verdict_headline(verdict);

	return g_strjoin(verdict->missed || verdict->kind == REMARK_REMOVE ? ": " : " ", headline,
			 verdict->reason, NULL);
}
