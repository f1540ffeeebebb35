/* SPDX-License-Identifier: GPL-2.0-only */
/* A session's settings: INIT's argument, checked and with the defaults filled in. */
#ifndef PROFCTL_CONFIG_H
#define PROFCTL_CONFIG_H

#include <linux/cpumask.h>
#include <linux/profctl.h>

/* Constant once parsed. */
struct profctl_config {
	u32 flags;
	u32 event;
	u32 rate;
	u32 bucket;
	u32 depth;
	u32 nr_ranges;
	u64 period;
	u64 slice_ns; /* of TIME labels */
	u64 history_ns;
	u64 history_slice_ns;
	size_t memory;
	size_t plain_memory; /* the default on two CPUs */
	size_t memory_for_cpus; /* what this machine's further CPUs call for */
	struct profctl_range *ranges;
	char *only;
	size_t only_size;
	struct profctl_target *targets;
	u32 nr_targets;
	char *names;
	size_t names_size;
	struct cgroup *cgroup;
	cpumask_var_t cpus;
	bool some_cpus;
	char name[PROFCTL_NAME_SIZE];
	struct profctl_pmu_event pmu_event;
};

/* Call profctl_config_destroy() whatever this returns. */
int profctl_config_parse(struct profctl_config *config, const struct profctl_init *init,
			 bool perfmon);
void profctl_config_destroy(struct profctl_config *config);

bool profctl_config_name_valid(const char name[PROFCTL_NAME_SIZE]);
bool profctl_config_measures(const struct profctl_config *config, const char *path);
bool profctl_config_has_kernel_range(const struct profctl_config *config);
bool profctl_range_in_kernel(const struct profctl_range *range);

#endif
