// SPDX-License-Identifier: GPL-2.0-only

#include <linux/mm.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>
#include <asm/switch_to.h>
#include <asm/unwind.h>
#include <asm/vdso.h>

#include "arch.h"
#include "walk.h"

void __init profctl_arch_init(void)
{
}

/* _stext, wherever KASLR put it, and an address between the image's text and any other. */
void profctl_arch_kernel_image(unsigned long *start, unsigned long *end)
{
	*start = profctl_kernel_find_edge(__START_KERNEL_map);
	*end = MODULES_VADDR;
}

bool profctl_arch_find_vdso(struct mm_struct *mm, unsigned long address, struct profctl_vdso *vdso)
{
	const struct vdso_image *image = mm->context.vdso_image;

	vdso->start = (__force unsigned long)mm->context.vdso;
	if (!image || !vdso->start || address - vdso->start >= image->size)
		return false;
	vdso->size = image->size;
	vdso->compat = ((const u8 *)image->data)[EI_CLASS] == ELFCLASS32;
	return true;
}

/* The registers that @task entered the kernel with, or NULL if they may not all be saved yet. */
struct pt_regs *profctl_arch_user_regs(struct task_struct *task, struct pt_regs *kernel_regs)
{
	struct pt_regs *regs = task_pt_regs(task);

	if (in_nmi() && (kernel_regs->sp > (unsigned long)regs ||
			 kernel_regs->sp < (unsigned long)task_stack_page(task)))
		return NULL;
	return user_mode(regs) ? regs : NULL;
}

/* How user code came into the kernel, as PROFCTL_WAIT_*. A 32-bit program has other numbers. */
u64 profctl_arch_entry(struct pt_regs *user_regs)
{
	if ((s32)user_regs->orig_ax < 0)
		return PROFCTL_WAIT_TRAP;
	return user_64bit_mode(user_regs) ?
		       PROFCTL_WAIT_CALL | (u64)user_regs->orig_ax << PROFCTL_WAIT_CALL_SHIFT :
		       0;
}

/* Where a task that is off the CPU will go on. */
unsigned long profctl_arch_resume_address(const struct task_struct *task)
{
	return READ_ONCE_NOCHECK(((struct inactive_task_frame *)task->thread.sp)->ret_addr);
}

/* In irq_work, whose interrupt does not set get_irq_regs(). NULL if they cannot be found. */
struct pt_regs *profctl_arch_interrupted_regs(void)
{
	struct unwind_state state;

	for (unwind_start(&state, current, NULL, NULL); !unwind_done(&state);
	     unwind_next_frame(&state)) {
		bool partial = false;
		struct pt_regs *regs = unwind_get_entry_regs(&state, &partial);

		if (regs)
			return partial ? NULL : regs;
	}
	return NULL;
}

void profctl_arch_start_cursor(struct profctl_unwind_cursor *cursor, struct pt_regs *regs)
{
	u64 *to = cursor->regs;

	cursor->ip = regs->ip;
	/* In DWARF's order. */
	*to++ = regs->ax;
	*to++ = regs->dx;
	*to++ = regs->cx;
	*to++ = regs->bx;
	*to++ = regs->si;
	*to++ = regs->di;
	*to++ = regs->bp;
	*to++ = regs->sp;
	*to++ = regs->r8;
	*to++ = regs->r9;
	*to++ = regs->r10;
	*to++ = regs->r11;
	*to++ = regs->r12;
	*to++ = regs->r13;
	*to++ = regs->r14;
	*to++ = regs->r15;
	cursor->known = U16_MAX;
	cursor->interrupted = true;
	cursor->switches = 0;
	cursor->trail_length = 0;
}

unsigned long profctl_arch_thread_pointer(const struct task_struct *task)
{
	return task->thread.fsbase;
}

/*
 * Safe in any context. Once one copy has succeeded, the CPU is known to be on current's page
 * tables (in a context switch or while patching text it is not), and plain reads will do.
 */
bool profctl_arch_copy_from_user(void *to, unsigned long from, size_t size)
{
	/* It checks the address by a branch alone, and a recipe may have chosen it. */
	return !copy_from_user_nmi(to, (void __user *)profctl_arch_clamp_to_user(from), size);
}

/*
 * Adds the callers of the code at @regs or, without those, of where the sample's task will go on.
 * Returns true if it got to where the kernel was entered.
 */
bool profctl_arch_walk_kernel(struct profctl_session *session, struct profctl_sample *sample,
			      struct pt_regs *regs)
{
	struct unwind_state state;
	unsigned long address;

	if (!regs) {
		unwind_start(&state, sample->task, NULL, NULL);
		unwind_next_frame(&state);
	} else if (regs->flags & X86_EFLAGS_FIXED) {
		unwind_start(&state, current, regs, NULL);
	} else {
		/* Scheduler events come with made-up registers, of which only ip and sp are set. */
		unwind_start(&state, current, NULL, (unsigned long *)regs->sp);
	}

	for (; !unwind_done(&state); unwind_next_frame(&state)) {
		struct pt_regs *entry = unwind_get_entry_regs(&state, NULL);

		address = unwind_get_return_address(&state);
		if (!address)
			return entry;
		if (!profctl_walk_add_kernel_caller(session, sample, address, entry))
			return false;
	}
	return !unwind_error(&state);
}
