/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Moves the ticks of one table to another, while both stand still. The source's index holds notes
 * meanwhile, and is clear afterwards. Its ledger is told of what was lost, and stays with it.
 */
#ifndef PROFCTL_ARCHIVE_H
#define PROFCTL_ARCHIVE_H

#include "table.h"

struct profctl_session;

/* Where a node's ticks have gone: a node of the other table or none, and what that has cost. */
#define PROFCTL_MOVE_NODE GENMASK(25, 0)
#define PROFCTL_MOVE_COARSER BIT(26) /* that node is not its equal */
#define PROFCTL_MOVE_LOST_LABELS BIT(27)
#define PROFCTL_MOVE_LOST_STACK BIT(28)
#define PROFCTL_MOVE_LOST_BUCKET BIT(29)
#define PROFCTL_MOVE_DROPPED_USER BIT(30)
#define PROFCTL_MOVE_DROPPED_KERNEL BIT(31)

/**
 * struct profctl_fold - what has to give way
 * @nodes: about how many may be left
 * @has_doomed_code: all that refers to a code module that is doomed
 * @doomed_excerpts: all that refers to this store, if it is not NULL
 */
struct profctl_fold {
	u32 nodes;
	bool has_doomed_code;
	const struct profctl_excerpts *doomed_excerpts;
};

/* Up to here a table takes whole paths. The rest is for the ticks of those that do not fit. */
static inline u32 profctl_archive_limit(u32 room)
{
	return room - room / 16;
}

/* Also adds the slice, in a session with history. */
void profctl_archive_merge(struct profctl_session *session, struct profctl_table *to,
			   struct profctl_table *from);

/* @to is empty, and the history's slices refer to it from now on. */
void profctl_archive_fold(struct profctl_session *session, struct profctl_table *to,
			  struct profctl_table *from, const struct profctl_fold *fold);

/* Sets the weight of each retired code module. */
void profctl_archive_weigh_code(struct profctl_session *session, const struct profctl_table *table,
				struct profctl_table *empty);

/* Returns false if the move has lost nothing. */
bool profctl_ledger_book_move(struct profctl_ledger *ledger, u32 move, u64 ticks);

#endif
