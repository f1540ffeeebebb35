// SPDX-License-Identifier: MIT
/*
 * Which loop of the source each loop of the machine code is. Clang puts a loop's remarks at its
 * keyword, and GCC at the test that ends it; as a rule, the branch that ends the loop has that
 * place. If there are several such tests, GCC takes the first statement of the body.
 */
#include "remarks/verdicts.h"

/* How far below "do" or "while (1)", which have no code, the first code of the body may be. */
#define MAX_LINES_TO_BODY 20
/* How far from their common test the outer part of a loop that was split may start. */
#define MAX_LINES_TO_SHARED 5

/* How a loop was recognised, in rising order. */
enum proof {
	PROOF_NONE,
	PROOF_NEARBY, /* no other loop has the place, and it is the nearest to its first line */
	PROOF_SHARED, /* it ends at the same test as a loop inside it: that one was split */
	PROOF_LINE, /* a branch that controls it is on that line */
	PROOF_PLACE, /* an instruction in it has the place */
	PROOF_BRANCH, /* a branch that controls it has the place; its role is added */
};

struct match {
	unsigned int proof;
	const struct remark *remark; /* any of those at the place */
	struct source_frame frame;
	uint32_t copy;
	GArray *instructions; /* uint32_t: those that are in no loop inside it */
	bool has_inner_loop;
	bool has_packed_code;
	/* The loop's first line in the function that it is written in. */
	struct source_frame first;
	uint32_t last_line;
	uint32_t first_copy;
	unsigned int first_depth;
};

struct loop_judge {
	struct verdicts *verdicts;
	const struct loops *loops;
	const GPtrArray *remarks;
	GHashTable *by_line; /* -> array of the remarks that are on it */
	struct match *matches; /* by loop */
	GHashTable *settled; /* the remarks that a loop of the code has spoken for */
};

static bool is_at_same_place(const struct remark *a, const struct remark *b)
{
	return a->at.file == b->at.file && a->at.line == b->at.line && a->at.column == b->at.column;
}

static const GPtrArray *remarks_on(const struct loop_judge *judge, uint32_t line)
{
	static const GPtrArray none;

	return g_hash_table_lookup(judge->by_line, GUINT_TO_POINTER(line)) ?: &none;
}

static uint32_t copy_at(const GArray *frames, unsigned int level)
{
	uint32_t copy = REMARK_OWN_COPY;

	while (++level < frames->len)
		copy = remark_copy_through(copy,
					   g_array_index(frames, struct source_frame, level).line);
	return copy;
}

/* By a loop within @loop or, if that is NO_LOOP, by any. */
static bool is_taken(const struct loop_judge *judge, const struct remark *remark, uint32_t loop)
{
	for (uint32_t other = 0; other < judge->loops->parents->len; other++) {
		const struct match *match = &judge->matches[other];

		if (other != loop && match->proof > PROOF_NEARBY &&
		    is_at_same_place(match->remark, remark) &&
		    loops_contain(judge->loops, loop, other))
			return true;
	}
	return false;
}

static unsigned int proof_of(const struct loop_judge *judge, const struct match *match,
			     enum loop_role role, const struct remark *remark, uint32_t column)
{
	bool is_same_column = remark->at.column == column;

	/* The code that sets up an inner loop has that loop's place too. */
	if (match->has_inner_loop && is_taken(judge, remark, match - judge->matches))
		return is_same_column && role >= ROLE_EXIT ? PROOF_SHARED : PROOF_NONE;
	if (is_same_column && role)
		return PROOF_BRANCH + role;
	/* Clang speaks only of innermost loops. */
	if (match->has_inner_loop && judge->verdicts->record->compiler == COMPILER_CLANG)
		return PROOF_NONE;
	if (is_same_column)
		return PROOF_PLACE;
	return role ? PROOF_LINE : PROOF_NONE;
}

static void weigh_frame(const struct loop_judge *judge, struct match *match, enum loop_role role,
			const GArray *frames, unsigned int level)
{
	const struct source_frame *frame = &g_array_index(frames, struct source_frame, level);
	const GPtrArray *remarks = remarks_on(judge, frame->line);

	for (unsigned int i = 0; i < remarks->len; i++) {
		const struct remark *remark = remarks->pdata[i];
		unsigned int proof;

		if (!source_place_is_on(&remark->at, frame->file, frame->line))
			continue;
		if (remark->kind == REMARK_PACK)
			match->has_packed_code |= remark->at.column == frame->column && !level;
		if (remark->kind != REMARK_VECTORIZE)
			continue;
		proof = proof_of(judge, match, role, remark, frame->column);
		if (proof > match->proof) {
			match->proof = proof;
			match->remark = remark;
			match->frame = *frame;
			match->copy = copy_at(frames, level);
		}
	}
}

/* A loop is written in the outermost function that one of its branches is in. */
static void note_depth(struct match *match, enum loop_role role, const GArray *frames)
{
	if (role && frames->len && (!match->first_depth || frames->len < match->first_depth)) {
		match->first_depth = frames->len;
		match->first_copy = copy_at(frames, 0);
		match->first = g_array_index(frames, struct source_frame, 0);
	}
}

static void note_line(struct match *match, const GArray *frames)
{
	const struct source_frame *frame;
	unsigned int level;

	if (!match->first_depth || frames->len < match->first_depth)
		return;
	level = frames->len - match->first_depth;
	frame = &g_array_index(frames, struct source_frame, level);
	if (!frame->line || frame->function != match->first.function ||
	    frame->file != match->first.file)
		return;
	match->last_line = MAX(match->last_line, frame->line);
	if (!match->first.line || frame->line < match->first.line)
		match->first = *frame;
}

static uint32_t lines_away(const struct match *match, const struct remark *remark)
{
	return MAX(match->first.line, remark->at.line) - MIN(match->first.line, remark->at.line);
}

static void weigh_loop(const struct loop_judge *judge, struct match *match)
{
	g_autoptr(GArray) frames = g_array_new(false, false, sizeof(struct source_frame));
	const uint32_t *own = (const uint32_t *)match->instructions->data;
	const struct body *body = judge->verdicts->body;

	for (unsigned int i = 0; i < match->instructions->len; i++) {
		enum loop_role role = judge->loops->roles[own[i]];

		binary_frames(body->binary, body_instruction(body, own[i])->address, frames);
		note_depth(match, role, frames);
		for (unsigned int level = 0; level < frames->len; level++)
			weigh_frame(judge, match, role, frames, level);
	}
	for (unsigned int i = 0; i < match->instructions->len && match->proof < PROOF_BRANCH; i++) {
		binary_frames(body->binary, body_instruction(body, own[i])->address, frames);
		note_line(match, frames);
	}
	if (match->proof == PROOF_SHARED && lines_away(match, match->remark) > MAX_LINES_TO_SHARED)
		match->proof = PROOF_NONE;
}

/* Whether this loop only goes on from where another, which has a better proof, ends. */
static bool is_outdone(const struct loop_judge *judge, const struct match *match)
{
	if (!match->has_inner_loop || (match->proof != PROOF_LINE && match->proof != PROOF_PLACE))
		return false;
	for (uint32_t loop = 0; loop < judge->loops->parents->len; loop++) {
		const struct match *other = &judge->matches[loop];

		if (other->proof >= PROOF_BRANCH && other->copy == match->copy &&
		    is_at_same_place(other->remark, match->remark))
			return true;
	}
	return false;
}

static bool may_be_nearby(const struct loop_judge *judge, const struct match *match,
			  const struct remark *remark)
{
	bool is_clang = judge->verdicts->record->compiler == COMPILER_CLANG;

	return remark->kind == REMARK_VECTORIZE && !(is_clang && match->has_inner_loop) &&
	       remark->at.line >= match->first.function_line &&
	       remark->at.line <= (is_clang ? match->first.line : match->last_line) &&
	       lines_away(match, remark) <= MAX_LINES_TO_BODY &&
	       (!remark->copy || remark->copy == match->first_copy) &&
	       source_place_is_on(&remark->at, match->first.file, remark->at.line) &&
	       !is_taken(judge, remark, NO_LOOP);
}

static void match_nearby(const struct loop_judge *judge, struct match *match)
{
	for (unsigned int i = 0; i < judge->remarks->len; i++) {
		const struct remark *remark = judge->remarks->pdata[i];

		if ((match->proof &&
		     lines_away(match, remark) >= lines_away(match, match->remark)) ||
		    !may_be_nearby(judge, match, remark))
			continue;
		match->proof = PROOF_NEARBY;
		match->remark = remark;
		match->frame = match->first;
		match->copy = match->first_copy;
	}
}

/* A success outweighs any failure, and so does the end of the loop. */
static int weight_of(const struct remark *remark)
{
	if (remark->kind == REMARK_VECTORIZE)
		return remark->missed ? 1 : 3;
	return remark->kind == REMARK_REMOVE ? 2 : 0;
}

/*
 * The remark that counts among those at the place of @like: of @copy if any is, and else of all
 * copies, which Clang does not tell apart.
 */
static const struct remark *last_word(const struct loop_judge *judge, const struct remark *like,
				      uint32_t copy)
{
	const GPtrArray *remarks = remarks_on(judge, like->at.line);
	const struct remark *of_copy = NULL, *of_all = like;

	for (unsigned int i = 0; i < remarks->len; i++) {
		const struct remark *remark = remarks->pdata[i];

		if (!is_at_same_place(remark, like))
			continue;
		if (weight_of(remark) > weight_of(of_all))
			of_all = remark;
		if (copy && remark->copy == copy &&
		    weight_of(remark) > (of_copy ? weight_of(of_copy) : 0))
			of_copy = remark;
	}
	return of_copy ?: of_all;
}

/* Once one loop of a nest is vectorised, what is said of the others is no failure. */
static bool is_vectorized_anyway(const struct loop_judge *judge, uint32_t loop)
{
	for (uint32_t other = 0; other < judge->loops->parents->len; other++) {
		const struct match *match = &judge->matches[other];

		if (match->proof && match->remark->kind == REMARK_VECTORIZE &&
		    !match->remark->missed &&
		    (loops_contain(judge->loops, loop, other) ||
		     loops_contain(judge->loops, other, loop)))
			return true;
	}
	return judge->matches[loop].has_packed_code;
}

static void settle_place(const struct loop_judge *judge, const struct remark *like)
{
	const GPtrArray *remarks = remarks_on(judge, like->at.line);

	for (unsigned int i = 0; i < remarks->len; i++) {
		const struct remark *remark = remarks->pdata[i];

		if (weight_of(remark) && is_at_same_place(remark, like))
			g_hash_table_add(judge->settled, remarks->pdata[i]);
	}
}

/* Clang tries each loop once, so a failure at the place of a success is that of another copy. */
static bool has_failed_copy(const struct loop_judge *judge, const struct remark *success)
{
	const GPtrArray *remarks = remarks_on(judge, success->at.line);

	if (judge->verdicts->record->compiler != COMPILER_CLANG || success->missed ||
	    success->kind != REMARK_VECTORIZE)
		return false;
	for (unsigned int i = 0; i < remarks->len; i++) {
		const struct remark *remark = remarks->pdata[i];

		if (remark->missed && is_at_same_place(remark, success))
			return true;
	}
	return false;
}

static void judge_matches(const struct loop_judge *judge)
{
	for (uint32_t loop = 0; loop < judge->loops->parents->len; loop++) {
		struct match *match = &judge->matches[loop];

		if (match->proof)
			match->remark = last_word(judge, match->remark, match->copy);
	}
	for (uint32_t loop = 0; loop < judge->loops->parents->len; loop++) {
		const struct match *match = &judge->matches[loop];
		struct verdict *verdict;

		if (!match->proof)
			continue;
		settle_place(judge, match->remark);
		if (match->remark->missed && is_vectorized_anyway(judge, loop))
			continue;
		verdict = verdicts_add(judge->verdicts, match->remark, &match->frame);
		verdict->is_partial = has_failed_copy(judge, match->remark);
		judge->verdicts->by_loop[loop] = verdict;
	}
}

/* They have no ticks, but a listing shows them. */
static void judge_the_rest(const struct loop_judge *judge)
{
	for (unsigned int i = 0; i < judge->remarks->len; i++) {
		const struct remark *remark = judge->remarks->pdata[i];

		if (!g_hash_table_contains(judge->settled, remark) &&
		    (!weight_of(remark) || last_word(judge, remark, 0) == remark))
			verdicts_add(judge->verdicts, remark, NULL);
	}
}

static GHashTable *index_by_line(const GPtrArray *remarks)
{
	GHashTable *by_line = g_hash_table_new_full(NULL, NULL, NULL,
						    (GDestroyNotify)g_ptr_array_unref);

	for (unsigned int i = 0; i < remarks->len; i++) {
		void *line = GUINT_TO_POINTER(((struct remark *)remarks->pdata[i])->at.line);

		if (!g_hash_table_contains(by_line, line))
			g_hash_table_insert(by_line, line, g_ptr_array_new());
		g_ptr_array_add(g_hash_table_lookup(by_line, line), remarks->pdata[i]);
	}
	return by_line;
}

void verdicts_judge_loops(struct verdicts *verdicts, const GPtrArray *remarks)
{
	const struct loops *loops = verdicts->body->loops;
	g_autofree struct match *matches = g_new0(struct match, loops->parents->len);
	g_autoptr(GHashTable) by_line = index_by_line(remarks);
	g_autoptr(GHashTable) settled = g_hash_table_new(NULL, NULL);
	struct loop_judge judge = { verdicts, loops, remarks, by_line, matches, settled };

	for (uint32_t loop = 0; loop < loops->parents->len; loop++) {
		matches[loop].instructions = g_array_new(false, false, sizeof(uint32_t));
		if (loops_parent(loops, loop) != NO_LOOP)
			matches[loops_parent(loops, loop)].has_inner_loop = true;
	}
	for (uint32_t i = 0; i < verdicts->body->instructions->len; i++) {
		if (loops->innermost[i] != NO_LOOP)
			g_array_append_val(matches[loops->innermost[i]].instructions, i);
	}
	/* From the inside out. */
	for (uint32_t loop = loops->parents->len; loop--;) {
		weigh_loop(&judge, &matches[loop]);
		g_array_unref(matches[loop].instructions);
	}
	for (uint32_t loop = 0; loop < loops->parents->len; loop++) {
		if (is_outdone(&judge, &matches[loop]))
			matches[loop].proof = PROOF_NONE;
		if (!matches[loop].proof && matches[loop].first.line)
			match_nearby(&judge, &matches[loop]);
	}
	judge_matches(&judge);
	judge_the_rest(&judge);
}
