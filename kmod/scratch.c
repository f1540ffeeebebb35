// SPDX-License-Identifier: GPL-2.0-only

#include <linux/log2.h>

#include "session.h"

#define MAX_KNOWN_RULES 2048

/* All CPUs' known rules take at most this part of the budget. */
#define RULES_DIVISOR 64

static size_t callers_size(const struct profctl_session *session)
{
	return session->config.depth * sizeof(struct profctl_frame);
}

static size_t rules_size(const struct profctl_scratch *scratch)
{
	return (scratch->rules_mask + 1) * sizeof(*scratch->rules);
}

static int add_rules(struct profctl_session *session, struct profctl_scratch *scratch)
{
	size_t most = session->budget.limit / RULES_DIVISOR / cpumask_weight(session->config.cpus) /
		      sizeof(*scratch->rules);

	scratch->rules_mask = rounddown_pow_of_two(clamp_t(size_t, most, 1, MAX_KNOWN_RULES)) - 1;
	scratch->rules = profctl_budget_alloc(&session->budget, rules_size(scratch));
	return PTR_ERR_OR_ZERO(scratch->rules);
}

/* Returns NULL for a session without stacks, or ERR_PTR. */
struct profctl_scratch *profctl_scratch_new(struct profctl_session *session, bool for_cpu)
{
	struct profctl_scratch *scratch;
	int err;

	if (!session->config.depth)
		return NULL;
	scratch = profctl_budget_alloc(&session->budget, sizeof(*scratch));
	if (IS_ERR(scratch))
		return scratch;
	scratch->callers = profctl_budget_alloc(&session->budget, callers_size(session));
	err = PTR_ERR_OR_ZERO(scratch->callers);
	if (!err && for_cpu)
		err = add_rules(session, scratch);
	if (!err)
		return scratch;
	profctl_scratch_free(session, scratch);
	return ERR_PTR(err);
}

/* Accepts whatever profctl_scratch_new() returned. */
void profctl_scratch_free(struct profctl_session *session, struct profctl_scratch *scratch)
{
	if (IS_ERR_OR_NULL(scratch))
		return;
	profctl_budget_free(&session->budget, scratch->rules, rules_size(scratch));
	profctl_budget_free(&session->budget, scratch->callers, callers_size(session));
	profctl_budget_free(&session->budget, scratch, sizeof(*scratch));
}
