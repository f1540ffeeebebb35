/* SPDX-License-Identifier: MIT */
/* The half of --mpi that reads what is not in samples. */
#ifndef COLLECT_MPI_H
#define COLLECT_MPI_H

#include "collect/collector.h"
#include "mpi/format.h"
#include "profile/ranks.h"

/* Adds it with its series and events, whose times count from @origin_ns. False if it is nonsense. */
bool mpi_add_rank(struct journal_reader *journal, const struct mpi_rank *saved, uint64_t origin_ns,
		  struct profile *profile);

#endif
