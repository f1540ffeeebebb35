// SPDX-License-Identifier: MIT
/*
 * Usage: mpi-ranks COUNT SLOW_RANK
 *
 * Writes r0.pprof and so on, as if each rank of a job had been recorded alone. There are 8 on a
 * machine, and machines are up to a second off in the time of day. In each step, all work for 10 ms
 * and the slow one for 50 ms more, all meet in MPI_Allreduce, and each sends 1,000 bytes to the next.
 */
#include <stdio.h>
#include <stdlib.h>

#include "mpi/format.h"
#include "profile/pprof.h"
#include "profile/ranks.h"
#include "profile/timeline.h"
#include "profile/timers.h"

#define MS 1000000L
#define STEPS 5
#define STEP_NS (100 * MS)
#define WORK_NS (10 * MS)
#define DELAY_NS (50 * MS)
#define LATENCY_NS 20000
#define JITTER_NS 1000L
#define BYTES 1000L

static const struct value_type types[] = {
	{ VALUE_MPI_TIME, "nanoseconds" }, { VALUE_MPI_CALLS, "count" },
	{ VALUE_MPI_BYTES, "bytes" },	   { VALUE_MPI_SENT, "bytes" },
	{ VALUE_MPI_RECEIVED, "bytes" },   { VALUE_MPI_MESSAGES, "count" },
};

static const struct stack *stack_in(struct profile *profile, const char *name)
{
	struct mapping *mapping = profile_mapping(profile, &(struct mapping){ .path = "/bin/app" });
	struct line line = { .function = profile_function(profile,
							  &(struct function){ .name = name }) };
	struct location *location = profile_named_location(profile, mapping, LOCATION_TOTAL, 0,
							   &line, 1);

	return profile_stack(profile, &location, 1, STACK_COMPLETE);
}

static void add_samples(struct profile *profile, uint32_t number, uint32_t next, int64_t delay_ns)
{
	int64_t wait_ns = STEPS * (DELAY_NS - delay_ns + LATENCY_NS);
	struct label labels[] = { { LABEL_RANK, .number = number },
				  { LABEL_MPI_CALL, .text = "MPI_Allreduce" },
				  { LABEL_PEER, .number = next },
				  { LABEL_MESSAGE_SIZE, .number = 1024, .unit = "bytes" } };

	profile_add_ticks(profile, stack_in(profile, "solve"), profile_labels(profile, labels, 1),
			  STEPS * WORK_NS / MS);
	if (delay_ns)
		profile_add_ticks(profile, stack_in(profile, "refine_mesh"),
				  profile_labels(profile, labels, 1), STEPS * delay_ns / MS);
	profile_add(profile, stack_in(profile, "solve"), profile_labels(profile, labels, 2),
		    (int64_t[]){ 0, 0, wait_ns, STEPS, STEPS * 8L, STEPS * 8L, STEPS * 8L, 0 });
	labels[1].text = "MPI_Sendrecv";
	profile_add(profile, stack_in(profile, "solve"), profile_labels(profile, labels, 4),
		    (int64_t[]){ 0, 0, STEPS * (int64_t)LATENCY_NS, STEPS, STEPS * BYTES,
				 STEPS * BYTES, STEPS * BYTES, STEPS });
}

/* The rank's own times are ahead of the job's by @lead_ns. */
static void add_steps(struct profile *profile, struct rank *rank, int64_t lead_ns, int64_t delay_ns)
{
	const struct rank_series like = { 1, "MPI_Allreduce", true, STEPS, NULL };
	GArray *rounds = ranks_add_series(profile, rank, &like)->rounds;

	for (int i = 0; i < STEPS; i++) {
		uint64_t entry_ns = lead_ns + i * STEP_NS + WORK_NS + delay_ns;
		uint64_t exit_ns = entry_ns + DELAY_NS - delay_ns + LATENCY_NS +
				   (rank->number + i) % 3 * JITTER_NS;
		const struct rank_call calls[] = {
			{ entry_ns, exit_ns - entry_ns, profile_string(profile, like.call), 1 },
			{ exit_ns, LATENCY_NS, profile_string(profile, "MPI_Sendrecv"), 1 },
		};
		struct rank_message message = { exit_ns, BYTES, 0, (rank->number + 1) % rank->size,
						1 };

		g_array_index(rounds, struct rank_round,
			      i) = (struct rank_round){ entry_ns, exit_ns - entry_ns };
		g_array_append_vals(rank->calls, calls, G_N_ELEMENTS(calls));
		g_array_append_val(rank->sends, message);
		message.time_ns += LATENCY_NS;
		message.peer = (rank->number + rank->size - 1) % rank->size;
		g_array_append_val(rank->receives, message);
	}
}

static bool write_rank(uint32_t number, uint32_t size, bool is_slow)
{
	g_autoptr(Profile) profile = profile_new_ticks(PROFILE_EVENT_CPU_TIME, MS);
	g_autofree char *path = g_strdup_printf("r%u.pprof", number);
	g_autofree char *clock = g_strdup_printf("machine %u", number / 8);
	int64_t machine = number / 8, lead_ns = number % 7 * MS;
	const struct rank like = {
		.number = number,
		.size = size,
		.library = "Generated MPI",
		.clock = clock,
		.origin_ns = (machine + 1) * 5000 * MS - lead_ns,
		.date_ns = 1700000000000 * MS + machine * 337 % 1000 * MS - lead_ns,
	};
	FILE *file = fopen(path, "w");

	for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
		profile_add_value_type(profile, &types[i]);
	timeline_create(profile);
	add_samples(profile, number, (number + 1) % size, is_slow ? DELAY_NS : 0);
	add_steps(profile, ranks_add(profile, &like), lead_ns, is_slow ? DELAY_NS : 0);
	return file && pprof_write(profile, file, NULL) && !fclose(file);
}

int main(int argc, char **argv)
{
	uint32_t size = strtoul(argv[1], NULL, 10), slow = strtoul(argv[2], NULL, 10);

	for (uint32_t number = 0; number < size; number++) {
		if (!write_rank(number, size, number == slow))
			return 1;
	}
	return 0;
}
