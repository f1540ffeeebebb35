/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What a walk knows of a frame on arm64. Only unwind_walk.h includes this. */
#ifndef PROFCTL_UNWIND_WALK_ARM64_H
#define PROFCTL_UNWIND_WALK_ARM64_H

#define PROFCTL_UNWIND_MACHINE PROFCTL_UNWIND_MACHINE_ARM64

#define PROFCTL_UNWIND_CODE_ALIGNMENT 4
/* How much of a stack a tick has the time to copy. The kernel reads user memory a word at a time. */
#define PROFCTL_UNWIND_MAX_COPY (384 << 10)
/* A fault takes no longer than copying this. */
#define PROFCTL_UNWIND_FAULT_AS_COPY (4 << 10)

/**
 * struct profctl_unwind_cursor - one frame of a walk; plain data that may be copied and resumed
 * @ip: the frame's instruction pointer
 * @regs: its registers, in DWARF's numbering
 * @known: a bit for each of @regs that is valid. A frame pointer does not tell how large its frame
 *	is, so after a step by one the stack pointer is not: the true one is that or higher.
 * @interrupted: @ip is exact (the leaf, or under a signal frame), not a return address
 * @switches: the walker's own, as is all that follows
 * @trail_length: frames added to @trail; it does not count while @interrupted
 * @trail: a ring of where the last frames saved x19 to x28. Few frames need those, so they are read
 *	only on demand, and in @regs they are as they were before the trail.
 *
 * To start, zero it, then set @ip, all of @regs, all bits of @known and @interrupted.
 */
struct profctl_unwind_cursor {
	__u64 ip;
	__u64 regs[PROFCTL_UNWIND_REGISTERS];
	__u32 known;
	bool interrupted;
	__u8 switches;
	__u32 trail_length;
	struct profctl_unwind_trace {
		__u64 cfa;
		struct profctl_unwind_preserved preserved;
	} trail[PROFCTL_UNWIND_TRAIL];
};

/*
 * What a word of the stack points at, if it is a return address. Only the CPU knows which bits are
 * its signature, and one that signs nothing takes xpaclri for a nop.
 */
static inline __u64 profctl_unwind_strip(__u64 word)
{
	register __u64 link __asm__("x30") = word;

	__asm__("hint #7" : "+r"(link));
	return link;
}

/* As PROFCTL_RECIPE_SP. */
static inline __u64 profctl_cursor_recipe_sp(const struct profctl_unwind_cursor *cursor)
{
	return cursor->regs[PROFCTL_UNWIND_SP] - !(cursor->known & 1U << PROFCTL_UNWIND_SP);
}

/* To a frame at a return address, of which no more than this is known. */
static inline void profctl_cursor_move(struct profctl_unwind_cursor *cursor, __u64 ip, __u64 sp,
				       __u64 fp, __u64 link)
{
	cursor->ip = profctl_unwind_strip(ip);
	cursor->regs[PROFCTL_UNWIND_SP] = sp + sp % 2;
	cursor->regs[PROFCTL_UNWIND_BP] = fp;
	cursor->regs[PROFCTL_UNWIND_LR] = link;
	cursor->known = (__u32)(sp % 2 == 0) << PROFCTL_UNWIND_SP | 1U << PROFCTL_UNWIND_BP |
			(__u32)(link != 0) << PROFCTL_UNWIND_LR;
	cursor->interrupted = false;
	cursor->trail_length = 0;
}

#endif
