// SPDX-License-Identifier: GPL-2.0-only

#include <linux/mm.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>
#include <asm/irq_regs.h>
#include <asm/mmu_context.h>

#include "arch.h"
#include "code.h"

static unsigned long vdso_size __ro_after_init = PAGE_SIZE;

/* The vDSO's size is not exported, but whoever loads the module has it mapped. */
void __init profctl_arch_init(void)
{
	struct mm_struct *mm = current->mm;
	const struct vm_area_struct *vma;

	if (!mm || is_compat_task())
		return;
	mmap_read_lock(mm);
	vma = vma_lookup(mm, (unsigned long)mm->context.vdso);
	if (vma && !vma->vm_file && vma->vm_flags & VM_DONTEXPAND)
		vdso_size = vma->vm_end - (unsigned long)mm->context.vdso;
	mmap_read_unlock(mm);
}

/* Other code may lie right beside the image, on either side, so this skips no page. */
static unsigned long find_edge(long step)
{
	unsigned long address = (unsigned long)schedule;

	while (profctl_kernel_seems_image(address)) {
		address += step;
		cond_resched();
	}
	return profctl_kernel_find_edge(address);
}

void profctl_arch_kernel_image(unsigned long *start, unsigned long *end)
{
	*start = find_edge(-PAGE_SIZE);
	*end = find_edge(PAGE_SIZE) + 1;
}

bool profctl_arch_find_vdso(struct mm_struct *mm, unsigned long address, struct profctl_vdso *vdso)
{
	vdso->start = (unsigned long)mm->context.vdso;
	vdso->compat = mm->context.flags & MMCF_AARCH32;
	vdso->size = vdso->compat ? PAGE_SIZE : vdso_size;
	return vdso->start && address - vdso->start < vdso->size;
}

/* The registers that @task entered the kernel with. Even an NMI is masked until they are saved. */
struct pt_regs *profctl_arch_user_regs(struct task_struct *task, struct pt_regs *kernel_regs)
{
	struct pt_regs *regs = task_pt_regs(task);

	return user_mode(regs) ? regs : NULL;
}

/* How user code came into the kernel, as PROFCTL_WAIT_*. A 32-bit program has other numbers. */
u64 profctl_arch_entry(struct pt_regs *user_regs)
{
	if (!in_syscall(user_regs))
		return PROFCTL_WAIT_TRAP;
	return compat_user_mode(user_regs) ?
		       0 :
		       PROFCTL_WAIT_CALL | (u64)user_regs->syscallno << PROFCTL_WAIT_CALL_SHIFT;
}

/* Where a task that is off the CPU will go on. */
unsigned long profctl_arch_resume_address(const struct task_struct *task)
{
	return profctl_unwind_strip(thread_saved_pc(task));
}

/* In irq_work. NULL if its interrupt has come so late that the thread is back in its own code. */
struct pt_regs *profctl_arch_interrupted_regs(void)
{
	struct pt_regs *regs = get_irq_regs();

	return regs && !user_mode(regs) ? regs : NULL;
}

void profctl_arch_start_cursor(struct profctl_unwind_cursor *cursor, struct pt_regs *regs)
{
	cursor->ip = regs->pc;
	memcpy(cursor->regs, regs->regs, sizeof(regs->regs));
	cursor->regs[PROFCTL_UNWIND_SP] = regs->sp;
	cursor->known = U32_MAX;
	cursor->interrupted = true;
	cursor->switches = 0;
}

/* A program sets it without the kernel, which saves it only at a switch. */
unsigned long profctl_arch_thread_pointer(const struct task_struct *task)
{
	return task == current ? read_sysreg(tpidr_el0) : task->thread.uw.tp_value;
}

/* An NMI can come amid a context switch. With software PAN each access loads current's own tables. */
static bool is_on_own_tables(void)
{
	const u64 address_bits = GENMASK_ULL(47, 1);

	return !in_nmi() || system_uses_ttbr0_pan() ||
	       (read_sysreg(ttbr0_el1) & address_bits) ==
		       phys_to_ttbr(virt_to_phys(current->mm->pgd));
}

/*
 * Safe in any context, unlike copy_from_user_nofault(), whose check of the buffer can take a lock.
 * Once one copy has succeeded, plain reads will do.
 */
bool profctl_arch_copy_from_user(void *to, unsigned long from, size_t size)
{
	const void __user *source = (const void __user *)from;
	unsigned long left;

	if (!current->mm || !access_ok(source, size) || !is_on_own_tables())
		return false;
	pagefault_disable();
	left = raw_copy_from_user(to, source, size);
	pagefault_enable();
	return !left;
}
