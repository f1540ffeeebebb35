// SPDX-License-Identifier: GPL-2.0-only
/*
 * Works around a race in QEMU 7.2, with a thread for each CPU. While the kernel patches its
 * code, as enabling any tracepoint does, another CPU can translate the temporary int3 and keep that
 * translation after the byte has been replaced. The guest then dies on a breakpoint that is not
 * there. No real CPU does that, so this hides no fault of the kernel's.
 */

#include <linux/kdebug.h>
#include <linux/module.h>
#include <asm/special_insns.h>
#include <asm/text-patching.h>

/* Any write makes QEMU translate again. write_cr0() would refuse to lift the protection. */
static void rewrite(u8 *code)
{
	unsigned long cr0 = read_cr0();

	asm volatile("mov %1, %%cr0; lock orb $0, %0; mov %2, %%cr0"
		     : "+m"(*code)
		     : "r"(cr0 & ~X86_CR0_WP), "r"(cr0));
}

static int on_trap(struct notifier_block *block, unsigned long event, void *data)
{
	struct pt_regs *regs = ((struct die_args *)data)->regs;
	u8 *code;

	if (event != DIE_INT3 || user_mode(regs))
		return NOTIFY_DONE;
	code = (u8 *)regs->ip - INT3_INSN_SIZE;
	if (READ_ONCE(*code) == INT3_INSN_OPCODE)
		return NOTIFY_DONE;
	rewrite(code);
	regs->ip -= INT3_INSN_SIZE;
	pr_info("stale_int3: translating %pS again\n", code);
	return NOTIFY_STOP;
}

static struct notifier_block notifier = { .notifier_call = on_trap };

static int __init stale_int3_init(void)
{
	return register_die_notifier(&notifier);
}

module_init(stale_int3_init);
MODULE_DESCRIPTION("Survives a breakpoint that only the emulator remembers");
MODULE_LICENSE("GPL");
