// SPDX-License-Identifier: GPL-2.0-only
/* How much memory could be taken from the machine and from a cgroup without anyone being killed. */

#include <linux/cgroup.h>
#include <linux/memcontrol.h>
#include <linux/mm.h>

#include "budget.h"

#ifdef CONFIG_MEMCG
/* The kernel's sums are not exported. A page is on one of the two kinds of list, never on both. */
static long file_pages_in_zone(const struct mem_cgroup_per_node *node, int zone)
{
	long pages = READ_ONCE(node->lru_zone_size[zone][LRU_INACTIVE_FILE]) +
		     READ_ONCE(node->lru_zone_size[zone][LRU_ACTIVE_FILE]);

#ifdef CONFIG_LRU_GEN
	for (int gen = 0; gen < MAX_NR_GENS; gen++)
		pages += READ_ONCE(node->lruvec.lrugen.nr_pages[gen][LRU_GEN_FILE][zone]);
#endif
	return pages;
}

/* The page cache of @top and its descendants, which gives way. Counts no further than @enough. */
static long cached_pages(struct mem_cgroup *top, long enough)
{
	struct cgroup_subsys_state *css;
	long pages = 0;
	int node;

	rcu_read_lock();
	css_for_each_descendant_pre(css, &top->css)
	{
		for_each_node_state(node, N_MEMORY)
		{
			for (int zone = 0; zone < MAX_NR_ZONES; zone++)
				pages += file_pages_in_zone(
					mem_cgroup_from_css(css)->nodeinfo[node], zone);
		}
		if (pages >= enough)
			break;
	}
	rcu_read_unlock();
	return pages;
}

/* Past memory.high nothing is killed, but everything in the cgroup is slowed down. */
static long available_in_cgroup(struct mem_cgroup *memcg, long enough)
{
	for (; memcg; memcg = parent_mem_cgroup(memcg)) {
		long limit = min(READ_ONCE(memcg->memory.max), READ_ONCE(memcg->memory.high));
		long unused = limit - page_counter_read(&memcg->memory);

		if (unused < enough)
			enough = min(enough, unused + cached_pages(memcg, enough - unused));
	}
	return enough;
}
#else
static long available_in_cgroup(struct mem_cgroup *memcg, long enough)
{
	return enough;
}
#endif

/* Bytes, and no more than @enough rounded up to a page. */
size_t profctl_memory_available(struct mem_cgroup *memcg, size_t enough)
{
	long pages = min_t(long, DIV_ROUND_UP(enough, PAGE_SIZE), si_mem_available());

	return max(available_in_cgroup(memcg, pages), 0L) * PAGE_SIZE;
}
