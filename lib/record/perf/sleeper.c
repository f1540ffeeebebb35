// SPDX-License-Identifier: MIT
#include "perf/sleeper.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "target/proc.h"

/* Each line is "[<0>] NAME+0xOFFSET/0xSIZE". Only root may read them. */
static void read_kernel_frames(struct sampler *sampler, const struct record *record, GArray *frames)
{
	g_autofree char *text = proc_read((pid_t)record->pid, (pid_t)record->tid, "stack");
	char *rest = text;

	for (char *line = strsep(&rest, "\n"); rest; line = strsep(&rest, "\n")) {
		uint64_t address = kernel_address_of(&sampler->kernel,
						     line + strcspn(line, " ") + 1);

		/* With a frame left out, the next would pass for a caller. */
		if (!address) {
			g_array_set_size(frames, 0);
			return;
		}
		g_array_append_val(frames, address);
	}
}

/* "NUMBER ARGUMENT... SP IP", where -1 stands for no system call. It takes the right to ptrace. */
static bool read_user_state(struct record *record, struct tick *tick)
{
	g_autofree char *text = proc_read((pid_t)record->pid, (pid_t)record->tid, "syscall");
	g_auto(GStrv) words = g_strsplit(text ?: "", " ", -1);
	struct record_sample *sample = &record->sample;
	unsigned int count = g_strv_length(words);
	long number;

	if (count < 3)
		return false;
	number = strtol(words[0], NULL, 10);
	sample->registers[ARCH_SP] = strtoull(words[count - 2], NULL, 16);
	sample->user_ip = strtoull(words[count - 1], NULL, 16);
	/* A kernel thread has none. */
	if (!sample->user_ip)
		return true;
	sample->user_abi = sample->registers[ARCH_SP] > UINT32_MAX ? PERF_SAMPLE_REGS_ABI_64 :
								     PERF_SAMPLE_REGS_ABI_32;
	if (number < 0)
		tick->details |= PROFCTL_WAIT_TRAP;
	else if (sample->user_abi == PERF_SAMPLE_REGS_ABI_64)
		tick->details |= PROFCTL_WAIT_CALL | (uint64_t)number << PROFCTL_WAIT_CALL_SHIFT;
	return true;
}

bool sleeper_read(struct sampler *sampler, uint32_t pid, uint32_t tid, struct tick *tick)
{
	g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	struct record record = {
		.type = RECORD_STOP,
		.pid = pid,
		.tid = tid,
		.sample = { .in_kernel = true, .reads_thread = tid },
	};

	if (!read_user_state(&record, tick))
		return false;
	read_kernel_frames(sampler, &record, frames);
	record.sample.kernel_frames = (const uint64_t *)frames->data;
	record.sample.nr_kernel_frames = frames->len;
	record.sample.ip = frames->len ? *record.sample.kernel_frames : 0;
	/* Now, since a process that is new to the sampler has no mappings for earlier times. */
	tasks_find(&sampler->tasks, pid, tid);
	record.time = clock_ns(CLOCK_MONOTONIC);
	return sampler_place(sampler, &record, tick);
}
