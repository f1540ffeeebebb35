// SPDX-License-Identifier: MIT
/* The calls that remain in the code get their remarks, and DWARF tells which were inlined. */
#include <string.h>

#include "base/demangle.h"
#include "formats/brief_name.h"
#include "remarks/verdicts.h"

#define BUILTIN "__builtin_"

/* Without "@plt" or the ending of a clone, and without parameters. */
static char *bare_name(const char *symbol)
{
	g_autofree char *stem = g_strndup(symbol, strcspn(symbol, ".@"));
	g_autofree char *demangled = demangle(stem);

	return demangled ? brief_name_bare(demangled) : g_steal_pointer(&stem);
}

/*
 * GCC has a declaration such as "T geo::Grid::scale(T) [with T = int]/12", or for a clone only
 * "scale.isra/34" or "__ct_base.isra/56".
 */
static bool declares(const char *declaration, const char *name)
{
	g_autofree char *last = NULL;
	size_t length;

	if (g_str_has_prefix(declaration, "__ct_") || g_str_has_prefix(declaration, "__dt_"))
		return strstr(name, "::");
	if (g_str_has_prefix(declaration, BUILTIN))
		declaration += strlen(BUILTIN);
	last = g_strdup(g_strrstr(name, "::") ? g_strrstr(name, "::") + 2 : name);
	/* The two spell operators and ABI tags differently. */
	if (g_str_has_prefix(last, "operator") && !g_ascii_isalnum(last[strlen("operator")]))
		return strstr(declaration, "operator");
	length = strcspn(last, "[<");
	last[length] = '\0';
	for (const char *at = declaration; length && (at = strstr(at, last)); at++) {
		if ((at == declaration || strchr(" :*&", at[-1])) && strchr("(./<[", at[length]))
			return true;
	}
	return false;
}

static bool is_about(const struct record *record, const struct remark *remark, const char *callee)
{
	g_autofree char *name = NULL;

	if (record->compiler == COMPILER_GCC)
		return declares(remark->callee, callee);
	name = bare_name(remark->callee);
	return !strcmp(name, callee);
}

static uint32_t copy_of(const GArray *frames)
{
	uint32_t copy = REMARK_OWN_COPY;

	for (unsigned int i = 1; i < frames->len; i++)
		copy = remark_copy_through(copy,
					   g_array_index(frames, struct source_frame, i).line);
	return copy;
}

/* A call is judged again wherever it is copied to. The last word on this very copy counts most. */
static const struct remark *find_remark(const struct verdicts *verdicts, const GPtrArray *remarks,
					const GArray *frames, const char *callee)
{
	const struct source_frame *frame = &g_array_index(frames, struct source_frame, 0);
	const struct remark *best = NULL;
	uint32_t copy = copy_of(frames);
	unsigned int best_merit = 0;

	for (unsigned int i = 0; i < remarks->len; i++) {
		const struct remark *remark = remarks->pdata[i];
		unsigned int merit = 2 * (remark->at.column == frame->column) +
				     (remark->copy == copy ||
				      !g_strcmp0(remark->symbol, verdicts->body->symbols[0]));

		if (merit >= best_merit &&
		    source_place_is_on(&remark->at, frame->file, frame->line) &&
		    is_about(verdicts->record, remark, callee)) {
			best = remark;
			best_merit = merit;
		}
	}
	return best;
}

static void judge_call(struct verdicts *verdicts, uint32_t index, const GArray *frames)
{
	const struct source_frame *frame = &g_array_index(frames, struct source_frame, 0);
	const GPtrArray *remarks = g_hash_table_lookup(verdicts->record->calls,
						       GUINT_TO_POINTER(frame->line));
	uint64_t target = body_instruction(verdicts->body, index)->target;
	const struct range *function = remarks ? body_locate(verdicts->body->binary, target) : NULL;
	g_autofree char *callee = NULL;
	const struct remark *remark;
	struct verdict *verdict;

	if (!function || !function->item || function->low != target)
		return;
	callee = bare_name(function->item);
	remark = find_remark(verdicts, remarks, frames, callee);
	if (!remark)
		return;
	verdict = verdicts_add(verdicts, remark, frame);
	verdict->callee = g_steal_pointer(&callee);
	verdicts->by_instruction[index] = verdict;
}

static void note_inlined(struct verdicts *verdicts, const GArray *frames, GHashTable *noted)
{
	for (unsigned int i = 1; i < frames->len; i++) {
		const struct source_frame *caller = &g_array_index(frames, struct source_frame, i);
		const char *callee = caller[-1].function;
		struct remark remark = { REMARK_INLINE,
					 .at = { caller->file, caller->line, caller->column } };

		if (callee && caller->file &&
		    g_hash_table_add(noted, g_strdup_printf("%p %p %u", callee, caller->file,
							    caller->line)))
			verdicts_add(verdicts, &remark, caller)->callee = bare_name(callee);
	}
}

/* A tail call is a jump to another function. */
static bool is_call(const struct body *body, const struct instruction *instruction)
{
	return instruction->target && (instruction->flow == FLOW_CALL ||
				       instruction->target - body->address >= body->size);
}

void verdicts_judge_calls(struct verdicts *verdicts)
{
	g_autoptr(GArray) frames = g_array_new(false, false, sizeof(struct source_frame));
	g_autoptr(GHashTable) noted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	const struct body *body = verdicts->body;

	for (uint32_t i = 0; i < body->instructions->len; i++) {
		binary_frames(body->binary, body_instruction(body, i)->address, frames);
		note_inlined(verdicts, frames, noted);
		if (frames->len && is_call(body, body_instruction(body, i)))
			judge_call(verdicts, i, frames);
	}
}
