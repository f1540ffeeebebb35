// SPDX-License-Identifier: GPL-2.0-only
/*
 * Works around a race in QEMU 7.2, with a thread for each CPU. While the kernel patches its
 * code, as enabling any tracepoint does, another CPU can translate the temporary int3 and keep that
 * translation after the byte has been replaced. The guest then dies on a breakpoint that is not
 * there. A breakpoint that is there and stays ends as a soft lockup, so it still fails the test.
 */

#include <linux/kdebug.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/vmalloc.h>
#include <asm/text-patching.h>

#define RETURN_ZERO_OPCODE 0x2e /* the first prefix of a static call that only clears %eax */
#define NOP2_OPCODE 0x66
#define NOP5_OPCODE 0x0f

static unsigned long kprobes_handler;
module_param(kprobes_handler, ulong, 0);
MODULE_PARM_DESC(kprobes_handler, "The address of kprobe_int3_handler(), if it is to be silenced");

/* Does what is in memory, if it is one of the instructions that the kernel patches in. */
static bool emulate(struct pt_regs *regs, const u8 *code)
{
	unsigned long at = (unsigned long)code;
	s32 distance;

	memcpy(&distance, code + 1, sizeof(distance));
	switch (*code) {
	case RETURN_ZERO_OPCODE:
		regs->ax = 0;
		fallthrough;
	case NOP5_OPCODE:
		regs->ip = at + JMP32_INSN_SIZE;
		return true;
	case NOP2_OPCODE:
		regs->ip = at + JMP8_INSN_SIZE;
		return true;
	case JMP8_INSN_OPCODE:
		regs->ip = at + JMP8_INSN_SIZE + (s8)distance;
		return true;
	case CALL_INSN_OPCODE:
		int3_emulate_push(regs, at + CALL_INSN_SIZE);
		fallthrough;
	case JMP32_INSN_OPCODE:
		regs->ip = at + JMP32_INSN_SIZE + distance;
		return true;
	case RET_INSN_OPCODE:
		regs->ip = int3_emulate_pop(regs);
		return true;
	case INT3_INSN_OPCODE:
		/* It is being patched again, since the kernel's own handler looked. */
		regs->ip = at;
		return true;
	default:
		return false;
	}
}

static int on_trap(struct notifier_block *block, unsigned long event, void *data)
{
	struct pt_regs *regs = ((struct die_args *)data)->regs;
	const u8 *code;

	if (event != DIE_INT3 || user_mode(regs))
		return NOTIFY_DONE;
	code = (const u8 *)regs->ip - INT3_INSN_SIZE;
	pr_warn_once("stale_int3: emulating the instruction at %pS\n", code);
	return emulate(regs, code) ? NOTIFY_STOP : NOTIFY_DONE;
}

static struct notifier_block notifier = { .notifier_call = on_trap };

/*
 * In 6.1 the handler of kprobes comes first, and retries for ever a breakpoint that has gone. No
 * test uses kprobes, so it is made to return 0, "not mine". Only one CPU is up yet.
 */
static int silence(const void *handler)
{
	static const u8 return_zero[] = { 0x31, 0xc0, RET_INSN_OPCODE };
	struct page *page = virt_to_page(handler);
	void *writable = vmap(&page, 1, VM_MAP, PAGE_KERNEL);

	if (!writable)
		return -ENOMEM;
	memcpy(writable + offset_in_page(handler), return_zero, sizeof(return_zero));
	vunmap(writable);
	return 0;
}

static int __init stale_int3_init(void)
{
	int error = kprobes_handler ? silence((void *)kprobes_handler) : 0;

	return error ?: register_die_notifier(&notifier);
}

module_init(stale_int3_init);
MODULE_DESCRIPTION("Survives a breakpoint that only the emulator remembers");
MODULE_LICENSE("GPL");
