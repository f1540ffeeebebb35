// SPDX-License-Identifier: MIT
#include "profile/timers.h"

struct timer_tree *timers_add_tree(struct profile *profile, const struct timer_tree *like)
{
	struct timer_tree *tree = g_memdup2(like, sizeof(*like));

	tree->process_name = profile_string(profile, like->process_name);
	tree->host = profile_string(profile, like->host);
	tree->thread_name = profile_string(profile, like->thread_name);
	tree->wanted &= MEASURES_ALL;
	tree->measured &= tree->wanted;
	tree->timers = g_array_new(false, false, sizeof(struct timer));
	tree->labels = NULL;
	g_ptr_array_add(profile->timer_trees, tree);
	return tree;
}

void timers_free_tree(void *tree)
{
	g_array_unref(((struct timer_tree *)tree)->timers);
	g_free(tree);
}

uint32_t timers_next_process(const struct profile *profile)
{
	unsigned int count = profile->timer_trees->len;

	return count ? timers_tree(profile, count - 1)->process + 1 : 0;
}

bool timers_add(struct profile *profile, struct timer_tree *tree, const struct timer *like)
{
	uint64_t all_bits = like->calls | like->recursions | like->min | like->max;
	struct timer timer = *like;

	for (enum timer_measure measure = 0; measure < NR_MEASURES; measure++)
		all_bits |= like->totals[measure];
	if (like->parent > tree->timers->len || all_bits >= TIMERS_MAX_TOTAL)
		return false;
	timer.depth = like->parent ? timers_at(tree, like->parent - 1)->depth + 1 : 0;
	if (timer.depth >= TIMERS_MAX_DEPTH)
		return false;
	timer.name = profile_string(profile, like->name);
	timer.stack = NULL;
	g_array_append_val(tree->timers, timer);
	return true;
}

void timers_copy(struct profile *to, const struct profile *from)
{
	uint32_t first_process = timers_next_process(to);

	for (unsigned int i = 0; i < from->timer_trees->len; i++) {
		const struct timer_tree *original = timers_tree(from, i);
		struct timer_tree *tree = timers_add_tree(to, original);

		tree->process += first_process;
		for (unsigned int at = 0; at < original->timers->len; at++)
			timers_add(to, tree, timers_at(original, at));
	}
}

uint64_t *timers_self(const struct timer_tree *tree, enum timer_measure measure)
{
	uint64_t *self = g_new(uint64_t, tree->timers->len);

	for (unsigned int i = 0; i < tree->timers->len; i++) {
		const struct timer *timer = timers_at(tree, i);

		self[i] = timer->totals[measure];
		if (timer->parent)
			self[timer->parent - 1] -= MIN(self[timer->parent - 1], self[i]);
	}
	return self;
}

void region_append(GString *path, const char *name)
{
	if (path->len)
		g_string_append_c(path, '/');
	for (; *name; name++) {
		if (*name == '/' || *name == '\\')
			g_string_append_c(path, '\\');
		g_string_append_c(path, *name);
	}
}

char *region_next(const char **path)
{
	const char *next = *path;
	GString *name;

	if (!*next)
		return NULL;
	name = g_string_new(NULL);
	for (; *next && *next != '/'; next++) {
		next += *next == '\\' && next[1];
		g_string_append_c(name, *next);
	}
	*path = next + (*next == '/');
	return g_string_free(name, false);
}
