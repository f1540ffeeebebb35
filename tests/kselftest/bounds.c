// SPDX-License-Identifier: MIT
/* The longest tick, for tables and stacks that are made to be slow. A microsecond is 1,000 instructions. */
// guest: icount

#include <alloca.h>
#include <sys/resource.h>
#include <ucontext.h>

#include "harness.h"
#include "tables.h"

#define TRACING "/sys/kernel/tracing/"
#define PAGE getpagesize()
#define UNCHANGED PROFCTL_UNWIND_UNCHANGED
#define MAPPINGS 64

/*
 * RETURN_SLOT is where these frames have their return address, in words from the CFA.
 * COUNT_DOWN_ON_STACK counts %0 down on the stack %1, and keeps the real one in %2.
 */
#ifdef __aarch64__
#define INSTRUCTION_ALIGNMENT 4
#define FRAME_SIZE 976
#define RETURN_SLOT (-2)
#define COUNTER "x0"
#define COUNTER_NUMBER PROFCTL_UNWIND_X0
#define COUNT_DOWN_ON_STACK "mov %2, sp; mov sp, %1; 1: sub %0, %0, 1; cbnz %0, 1b; mov sp, %2"

struct signal_frame {
	siginfo_t info;
	ucontext_t context;
};

#define saved_ip context.uc_mcontext.pc
#define saved_sp context.uc_mcontext.sp
#else
#define INSTRUCTION_ALIGNMENT 1
#define FRAME_SIZE sizeof(ucontext_t)
#define RETURN_SLOT (-1)
#define COUNTER "rax"
#define COUNTER_NUMBER PROFCTL_UNWIND_AX
#define COUNT_DOWN_ON_STACK "mov %%rsp, %2; mov %1, %%rsp; 1: dec %0; jnz 1b; mov %2, %%rsp"

struct signal_frame {
	ucontext_t context;
};

#define saved_ip context.uc_mcontext.gregs[REG_RIP]
#define saved_sp context.uc_mcontext.gregs[REG_RSP]
#endif

enum shape {
	NEW_RULES,
	FAULTING_SLOTS,
	SIGNAL_FRAMES,
	MANY_MAPPINGS,
	UNTOUCHED_STACK
};

FIXTURE(longest_tick){};

FIXTURE_VARIANT(longest_tick)
{
	uint32_t depth;
	double bound_us;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(longest_tick, by_default) { PROFCTL_DEFAULT_DEPTH, 200 };
FIXTURE_VARIANT_ADD(longest_tick, deepest) { PROFCTL_MAX_DEPTH, 1500 };
/* clang-format on */

FIXTURE_SETUP(longest_tick)
{
	must(setrlimit(RLIMIT_STACK, &(struct rlimit){ 64 << 20, RLIM_INFINITY }));
	write_text(TRACING "events/timer/hrtimer_expire_entry/enable", "1");
	write_text(TRACING "events/timer/hrtimer_expire_exit/enable", "1");
}

FIXTURE_TEARDOWN(longest_tick)
{
	close(must(open(TRACING "set_event", O_WRONLY | O_TRUNC)));
}

static double longest_traced_us(void)
{
	FILE *trace = fopen(TRACING "trace", "r");
	double entered = 0, longest = 0;
	char line[256];

	require(trace);
	while (fgets(line, sizeof(line), trace)) {
		char *event = strstr(line, ": hrtimer_expire_"), *time = event;

		if (!event)
			continue;
		while (time[-1] != ' ')
			time--;
		if (entered)
			longest = MAX(longest, strtod(time, NULL) - entered);
		entered = strstr(event, "function=clock_fired") ? strtod(time, NULL) : 0;
	}
	fclose(trace);
	return longest * 1e6;
}

static struct profctl_unwind_rule rule_of(enum shape shape)
{
	struct profctl_unwind_rule rule = {
		.kind = shape == SIGNAL_FRAMES ? PROFCTL_UNWIND_SIGNAL : PROFCTL_UNWIND_OFFSET,
		.base = PROFCTL_UNWIND_SP,
		.offset = shape == FAULTING_SLOTS ? 2 * PAGE : FRAME_SIZE,
		.saves.slots = { [0 ... PROFCTL_UNWIND_SLOTS - 1] = UNCHANGED },
	};

	if (shape == SIGNAL_FRAMES)
		rule.offset = sizeof(struct signal_frame);
	rule.saves.slots[PROFCTL_UNWIND_SLOT_BP] = RETURN_SLOT - 1;
#ifdef __aarch64__
	rule.saves.slots[PROFCTL_UNWIND_SLOT_LR] = RETURN_SLOT;
#endif
	return rule;
}

/* Each return address is another, so that no rule is known beforehand. */
static void lay_frames(enum shape shape, char *sp, uint32_t frames)
{
	int program = must(open("/proc/self/exe", O_RDONLY));
	const char *code[MAPPINGS];

	for (int i = 0; i < MAPPINGS; i++)
		code[i] = shape != MANY_MAPPINGS ? __start_spin_text - PAGE :
						   mmap(NULL, 2 * PAGE, PROT_READ | PROT_EXEC,
							MAP_PRIVATE, program, 0);
	for (uint32_t i = 0; i < frames; i++) {
		const char *ip = code[i % MAPPINGS] + INSTRUCTION_ALIGNMENT +
				 i * INSTRUCTION_ALIGNMENT % PAGE;
		struct signal_frame *frame = (struct signal_frame *)sp;

		sp += rule_of(shape).offset;
		if (shape == SIGNAL_FRAMES) {
			frame->saved_ip = pointer(ip);
			frame->saved_sp = pointer(sp);
		} else {
			((const char **)sp)[RETURN_SLOT] = ip;
		}
	}
}

static void count_down_on(char *sp)
{
	register long rounds asm(COUNTER) = 10000000;
	char *real = NULL;

	asm volatile(COUNT_DOWN_ON_STACK : "+r"(rounds), "+r"(sp), "+r"(real) : : "memory");
}

/* The frames are on the thread's own stack, since of that the most is copied. */
static NOT_INLINED void spin_under_frames(int fd, enum shape shape, uint32_t frames)
{
	size_t size = (size_t)(frames + 8) * rule_of(shape).offset + (1 << 20);
	/* The return address is a page's first word, and the saved frame pointer is in the page before. */
	char *page = (char *)roundup((uintptr_t)alloca(size), PAGE);
	char *sp = page - RETURN_SLOT * (long)sizeof(void *);

	must(madvise(page, size - 2 * PAGE, MADV_NOHUGEPAGE));
	if (shape != FAULTING_SLOTS && shape != UNTOUCHED_STACK)
		memset(sp, 0, size - 2 * PAGE);
	lay_frames(shape, sp, frames);
	if (shape == UNTOUCHED_STACK)
		must(madvise(page, size - 2 * PAGE, MADV_DONTNEED));

	close(must(open(TRACING "trace", O_WRONLY | O_TRUNC)));
	must(call(fd, ON, 0));
	count_down_on(sp);
	must(call(fd, OFF, 0));
}

/* Without a table the tick copies the stack, which is the only way to an untouched one. */
static double longest_with(enum shape shape, uint32_t depth, const struct recipe *recipe)
{
	int fd = new_session(SETTINGS(.flags = OWN_TABLES | PROFCTL_STACKS | PROFCTL_RECIPES,
				      .depth = depth, .memory = PROFCTL_DEFAULT_STACKS_MEMORY));
	struct table table = table_of(rule_of(shape));
	uint32_t program = spin_and_find_self(fd).id;

	if (recipe)
		must(load_recipe(fd, program, &table, recipe));
	else if (shape != UNTOUCHED_STACK)
		must(load(fd, program, &table, sizeof(table)));
	spin_under_frames(fd, shape, depth);
	require(dump_of(fd).ledger.user > 50);
	close(fd);
	return longest_traced_us();
}

static double longest_us(enum shape shape, uint32_t depth)
{
	return longest_with(shape, depth, NULL);
}

/* An ordinary tick takes 3 us, so the lower bound shows that the trap was sprung. */
#define SPRUNG_US 30

TEST_F(longest_tick, with_a_new_rule_for_each_frame)
{
	EXPECT_BETWEEN(longest_us(NEW_RULES, variant->depth), SPRUNG_US, variant->bound_us);
}

TEST_F(longest_tick, with_a_fault_for_each_frame)
{
	EXPECT_BETWEEN(longest_us(FAULTING_SLOTS, variant->depth), SPRUNG_US, variant->bound_us);
}

TEST_F(longest_tick, with_nothing_but_signal_frames)
{
	EXPECT_BETWEEN(longest_us(SIGNAL_FRAMES, variant->depth), SPRUNG_US, variant->bound_us);
}

TEST_F(longest_tick, with_another_mapping_for_each_frame)
{
	EXPECT_BETWEEN(longest_us(MANY_MAPPINGS, variant->depth), SPRUNG_US, variant->bound_us);
}

TEST_F(longest_tick, with_a_stack_that_was_never_touched)
{
	EXPECT_BETWEEN(longest_us(UNTOUCHED_STACK, variant->depth), SPRUNG_US, variant->bound_us);
}

TEST_F(longest_tick, with_recipes_that_do_their_worst)
{
	static char text[2 * UINT16_MAX];
	const int r = PROFCTL_RECIPE_FIRST_FREE, sp = PROFCTL_RECIPE_SP;
	const char *string = text;
	const struct {
		enum shape shape;
		struct recipe recipe;
	} cases[] = {
		{ SIGNAL_FRAMES, RECIPE() },
		{ NEW_RULES, RECIPE(OP(FRAME, .b = sp)) },
		{ NEW_RULES, RECIPE([0 ... RECIPE_OPS - 1] = OP(MIX, r)) },
		{ NEW_RULES, RECIPE([0 ... RECIPE_OPS - 1] = OP(IF_NOT_BELOW, 0)) },
		{ NEW_RULES, RECIPE([0 ... RECIPE_OPS - 1] = OP(SHIFT_SIGNED, r)) },
		{ NEW_RULES, RECIPE([0 ... RECIPE_OPS - 1] = OP(LOAD_PART, r, sp, 3)) },
		{ NEW_RULES, RECIPE([0 ... RECIPE_OPS - 1] = OP(LOAD, r)) },
		{ NEW_RULES, RECIPE([0 ... RECIPE_OPS - 1] = OP(REMEMBER, sp)) },
		{ NEW_RULES,
		  RECIPE([0 ... RECIPE_OPS - 1] = OP(MIX_STRING, r, .value = pointer(&string))) },
		{ NEW_RULES,
		  RECIPE([0 ... RECIPE_OPS - 1] = OP(KEEP, r, 0, sp, .value = pointer(text))) },
		/* The most new nodes, and then all the ops that are left. */
		{ NEW_RULES,
		  RECIPE(OP(CPU_REGISTER, r + 1, .c = COUNTER_NUMBER), OP(FRAME, .b = r + 1),
			 OP(ADD, r, r, .value = 1),
			 OP(IF_BELOW, r, .target = 1, .value = variant->depth - 2),
			 OP(SHIFT_SIGNED, r), OP(SHIFT_SIGNED, r), OP(IF_EQUAL, .target = 4)) },
	};

	memset(text, 0xff, sizeof(text));
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		EXPECT_BETWEEN(longest_with(cases[i].shape, variant->depth, &cases[i].recipe),
			       SPRUNG_US, variant->bound_us);
}

TEST_HARNESS_MAIN
