// SPDX-License-Identifier: GPL-2.0-only

#include <linux/random.h>

#include "session.h"
#include "transfer.h"

/*
 * Under both of the session's locks, of which it lets go of one meanwhile. Ticks look at the result
 * only for a code module that has a recipe, which is published afterwards.
 */
int profctl_scripts_prepare(struct profctl_session *session)
{
	size_t for_excerpts = profctl_excerpts_size(session->budget.limit);
	struct profctl_scripts *scripts;
	size_t head = struct_size(scripts, machines, nr_cpu_ids + 1);

	if (session->scripts)
		return 0;
	scripts = profctl_transfer_alloc(session, head + for_excerpts);
	if (IS_ERR(scripts))
		return PTR_ERR(scripts);

	scripts->size = head + for_excerpts;
	profctl_excerpts_init(&scripts->excerpts, (void *)scripts + head, for_excerpts,
			      get_random_u64());
	for (unsigned int i = 0; i <= nr_cpu_ids; i++)
		scripts->machines[i].tag = profctl_tag(PROFCTL_NODE_SCRIPT, 0);
	for (unsigned int i = 0; i < ARRAY_SIZE(session->tally.tables); i++)
		session->tally.tables[i].excerpts = scripts->excerpts.in_use;
	session->scripts = scripts;
	return 0;
}

void profctl_scripts_destroy(struct profctl_session *session)
{
	if (session->scripts)
		profctl_budget_free(&session->budget, session->scripts, session->scripts->size);
}
