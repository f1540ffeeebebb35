/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What a walk knows of a frame on x86-64. Only unwind_walk.h includes this. */
#ifndef PROFCTL_UNWIND_WALK_X86_H
#define PROFCTL_UNWIND_WALK_X86_H

#define PROFCTL_UNWIND_MACHINE PROFCTL_UNWIND_MACHINE_X86_64

#define PROFCTL_UNWIND_CODE_ALIGNMENT 1
/* How much of a stack a tick has the time to copy. */
#define PROFCTL_UNWIND_MAX_COPY (512 << 10)
/* A fault takes about as long as copying this. */
#define PROFCTL_UNWIND_FAULT_AS_COPY (8 << 10)

/**
 * struct profctl_unwind_cursor - one frame of a walk; plain data that may be copied and resumed
 * @ip: the frame's instruction pointer
 * @regs: its registers, in DWARF's numbering
 * @known: a bit for each of @regs that is valid
 * @interrupted: @ip is exact (the leaf, or under a signal frame), not a return address
 * @switches: the walker's own, as is all that follows
 * @trail_length: frames ever added to @trail
 * @trail: a ring of where the last frames saved registers. Few frames need any but rbp, so the
 *	others are read only on demand, and in @regs they are as they were before the trail.
 *
 * To start, zero it, then set @ip, all of @regs, @known to 0xffff and @interrupted.
 */
struct profctl_unwind_cursor {
	__u64 ip;
	__u64 regs[PROFCTL_UNWIND_REGISTERS];
	__u32 known;
	bool interrupted;
	__u8 switches;
	__u32 trail_length;
	struct profctl_unwind_trace {
		__u64 anchor;
		struct profctl_unwind_saves saves;
	} trail[PROFCTL_UNWIND_TRAIL];
};

/* What a word of the stack points at, if it is a return address. */
static inline __u64 profctl_unwind_strip(__u64 word)
{
	return word;
}

static inline __u64 profctl_cursor_recipe_sp(const struct profctl_unwind_cursor *cursor)
{
	return cursor->regs[PROFCTL_UNWIND_SP];
}

/* To a frame at a return address, of which no more than this is known. */
static inline void profctl_cursor_move(struct profctl_unwind_cursor *cursor, __u64 ip, __u64 sp,
				       __u64 fp, __u64 link)
{
	cursor->ip = ip;
	cursor->regs[PROFCTL_UNWIND_SP] = sp;
	cursor->regs[PROFCTL_UNWIND_BP] = fp;
	cursor->known = 1U << PROFCTL_UNWIND_SP | 1U << PROFCTL_UNWIND_BP;
	cursor->interrupted = false;
	cursor->trail_length = 0;
}

#endif
