// SPDX-License-Identifier: GPL-2.0-only
/* The kernel's own stack on arm64, by its frame records. No unwinder that starts from registers is exported. */

#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>

#include "arch.h"
#include "walk.h"

#define INSTRUCTION 4
/* How far into a function it is still found to have no frame. */
#define MAX_FRAMELESS 128

#define IS_BL(code) (((code)&0xfc000000) == 0x94000000)
#define IS_RET(code) ((code) == 0xd65f03c0)
#define IS_AUTIASP(code) ((code) == 0xd50323bf)
/* add x29, sp, #N */
#define SETS_FRAME_POINTER(code) (((code)&0xffc003ff) == 0x910003fd)

struct frame_record {
	unsigned long fp;
	unsigned long lr;
};

/* x29 and x30 may hold anything, even the address of a device, and no read would refuse that. */
static bool read_code(struct profctl_session *session, u32 *code, unsigned long address,
		      size_t count)
{
	return profctl_kernel_is_text(session, address) &&
	       !copy_from_kernel_nofault(code, (const void *)address, count * INSTRUCTION);
}

/* The stack of interrupts is not exported, but a chain that starts there is walked from there. */
static bool is_on_a_stack(const struct task_struct *task, unsigned long address, size_t size)
{
	return address - (unsigned long)task_stack_page(task) <= THREAD_SIZE - size ||
	       address - round_down(current_stack_pointer, THREAD_SIZE) <= THREAD_SIZE - size;
}

/*
 * Whether the function at @pc has no record of its own, so that @lr is its caller and the first record
 * that caller's. That is so at its return, and if the call before @lr led here past no prologue.
 */
static bool is_frameless(struct profctl_session *session, unsigned long pc, unsigned long lr)
{
	u32 code[MAX_FRAMELESS];
	unsigned long count;

	if (!read_code(session, code, pc, 1))
		return false;
	if (IS_RET(code[0]) || IS_AUTIASP(code[0]))
		return true;
	if (!read_code(session, code, lr - INSTRUCTION, 1) || !IS_BL(code[0]))
		return false;
	count = (pc - (lr - INSTRUCTION + INSTRUCTION * sign_extend64(code[0], 25))) / INSTRUCTION;
	if (count > MAX_FRAMELESS || !read_code(session, code, pc - count * INSTRUCTION, count))
		return false;
	while (count--) {
		if (SETS_FRAME_POINTER(code[count]))
			return false;
	}
	return true;
}

static bool read_record(const struct task_struct *task, struct frame_record *record,
			unsigned long fp)
{
	if (fp % sizeof(long) || !is_on_a_stack(task, fp, sizeof(*record)) ||
	    copy_from_kernel_nofault(record, (const void *)fp, sizeof(*record)))
		return false;
	record->lr = profctl_unwind_strip(record->lr);
	return true;
}

/* From Linux 6.13 on, an exception leaves an empty record among its registers. */
static bool read_interrupted(const struct task_struct *task, struct frame_record *record,
			     unsigned long fp)
{
	const struct pt_regs *regs = (const void *)(fp - offsetof(struct pt_regs, stackframe));

	return is_on_a_stack(task, (unsigned long)regs, sizeof(*regs)) &&
	       !get_kernel_nofault(record->fp, (const unsigned long *)&regs->regs[29]) &&
	       !get_kernel_nofault(record->lr, (const unsigned long *)&regs->pc);
}

/* Every record adds a caller, so the session's depth ends even a chain that loops. */
static bool follow_records(struct profctl_session *session, struct profctl_sample *sample,
			   unsigned long fp)
{
	const unsigned long last = (unsigned long)&task_pt_regs(sample->task)->stackframe;
	struct frame_record record;

	for (; fp != last; fp = record.fp) {
		bool is_interrupted;

		if (!read_record(sample->task, &record, fp))
			return false;
		is_interrupted = !record.fp && !record.lr;
		if ((is_interrupted && !read_interrupted(sample->task, &record, fp)) ||
		    !profctl_walk_add_kernel_caller(session, sample, record.lr, is_interrupted))
			return false;
	}
	return true;
}

/*
 * Adds the callers of the code at @regs or, without those, of where the sample's task will go on.
 * Returns true if it got to where the kernel was entered.
 */
bool profctl_arch_walk_kernel(struct profctl_session *session, struct profctl_sample *sample,
			      struct pt_regs *regs)
{
	struct frame_record record;
	unsigned long fp, lr;

	if (!regs)
		return follow_records(session, sample, thread_saved_fp(sample->task));
	fp = regs->regs[29];
	lr = profctl_unwind_strip(regs->regs[30]);
	if (!lr) {
		/* Scheduler events come with made-up registers, whose pc is the first record's. */
		if (read_record(sample->task, &record, fp) && record.lr == regs->pc)
			fp = record.fp;
	} else if (is_frameless(session, regs->pc, lr) &&
		   !profctl_walk_add_kernel_caller(session, sample, lr, false)) {
		return false;
	}
	return follow_records(session, sample, fp);
}
