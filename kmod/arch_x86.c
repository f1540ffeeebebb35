// SPDX-License-Identifier: GPL-2.0-only

#include <linux/mm.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>
#include <asm/unwind.h>
#include <asm/vdso.h>

#include "arch.h"
#include "walk.h"

#ifndef CONFIG_X86_64
#error "profctl supports x86-64 only"
#endif

/* The addresses between which the kernel image lies, wherever KASLR put it. */
void profctl_arch_kernel_image(unsigned long *lowest, unsigned long *end)
{
	*lowest = __START_KERNEL_map;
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

/* The registers that current entered the kernel with, or NULL if they may not all be saved yet. */
struct pt_regs *profctl_arch_user_regs(struct pt_regs *kernel_regs)
{
	struct pt_regs *regs = task_pt_regs(current);

	if (in_nmi() && (kernel_regs->sp > (unsigned long)regs ||
			 kernel_regs->sp < (unsigned long)task_stack_page(current)))
		return NULL;
	return user_mode(regs) ? regs : NULL;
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

/* The walker does not know 32-bit code. */
bool profctl_arch_can_walk(struct pt_regs *regs)
{
	return user_64bit_mode(regs);
}

void profctl_arch_start_cursor(struct profctl_unwind_cursor *cursor, struct pt_regs *regs)
{
	const u64 by_dwarf_number[] = {
		regs->ax,  regs->dx,  regs->cx,	 regs->bx,  regs->si,  regs->di,
		regs->bp,  regs->sp,  regs->r8,	 regs->r9,  regs->r10, regs->r11,
		regs->r12, regs->r13, regs->r14, regs->r15,
	};

	cursor->ip = regs->ip;
	memcpy(cursor->regs, by_dwarf_number, sizeof(cursor->regs));
	cursor->known = U16_MAX;
	cursor->interrupted = true;
	cursor->switches = 0;
	cursor->trail_length = 0;
}

unsigned long profctl_arch_thread_pointer(void)
{
	return current->thread.fsbase;
}

/*
 * Safe in any context. Once one copy has succeeded, the CPU is known to be on current's page
 * tables (in a context switch or while patching text it is not), and plain reads will do.
 */
bool profctl_arch_copy_from_user(void *to, unsigned long from, size_t size)
{
	return !copy_from_user_nmi(to, (void __user *)from, size);
}

/* Adds the callers of the code at @regs. Returns true if it got to where the kernel was entered. */
bool profctl_arch_walk_kernel(struct profctl_session *session, struct profctl_sample *sample,
			      struct pt_regs *regs)
{
	struct unwind_state state;
	unsigned long address;

	/* Scheduler events come with made-up registers, of which only ip and sp are set. */
	if (regs->flags & X86_EFLAGS_FIXED)
		unwind_start(&state, current, regs, NULL);
	else
		unwind_start(&state, current, NULL, (unsigned long *)regs->sp);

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
