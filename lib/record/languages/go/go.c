// SPDX-License-Identifier: MIT
/*
 * Go's unwind rules are in its table of functions ("unwind/go.h"). Four functions of its runtime go on
 * in another stack, and the recipe finds the old one where they left word of it. That is in the
 * structures g and m, whose few fields that have moved are found in the functions' own instructions.
 */
#include "languages/go/go.h"

#include <string.h>

#include "languages/language.h"
#include "unwind/go_module.h"
#include "unwind/go_table.h"

#define G_STACK_LOW 0
#define G_STACK_HIGH 8
#define G_M 48
#define G_SAVED_SP 56
#define G_SAVED_IP 64
#define M_G0 0

#define MAX_FUNCTION_SIZE 1024

enum {
	M = KEPT_BY_GO,
	/* Where the next callback further out has its frame on the system stack. */
	OUTER_CALLBACK,
	G = FIRST_TEMPORARY,
	G0,
	SCRATCH,
};

struct writer {
	struct assembler as;
	Elf *elf;
	struct go_body bodies[NR_SWITCHERS];
	struct go_layout layout;
	/* Leaves the frame to the unwind table. */
	struct mark give_up;
};

/* Of two functions with one name, the other is a wrapper, and shorter. */
static void note_body(struct go_body *body, Elf *elf, const struct go_table *table,
		      struct go_function *function)
{
	Elf_Data *code = image_read(elf, function->start,
				    MIN(function->end - function->start, MAX_FUNCTION_SIZE));
	struct go_run run = { 0 };

	if (!code || function->end - function->start <= body->end - body->start)
		return;
	*body = (struct go_body){ function->start,
				  function->end,
				  { code->d_buf, (const uint8_t *)code->d_buf + code->d_size },
				  0 };
	while (go_table_next_run(table, &function->heights, &run))
		body->height = MAX(body->height, run.value);
}

static void find_bodies(struct writer *writer, const struct go_table *table)
{
	static const char *const names[] = { "runtime.systemstack", "runtime.morestack",
					     "runtime.asmcgocall", "runtime.cgocallback" };
	struct go_function function;

	for (uint32_t i = 0; i < table->count; i++) {
		if (!go_table_read(table, i, &function) || !function.name)
			continue;
		for (int which = 0; which < NR_SWITCHERS; which++) {
			if (!strcmp(function.name, names[which]))
				note_body(&writer->bodies[which], writer->elf, table, &function);
		}
	}
}

/* From a return address of @body at or after @from. In between calls, it may be on either stack. */
static void begin_run(struct writer *writer, const struct go_body *body, const uint8_t *from)
{
	struct assembler *as = &writer->as;
	struct mark entry = as_here(as);

	if (from)
		as_file_range(as, writer->elf, body->start + (from - body->code.next), body->end,
			      entry, 0);
	as_if(as, INTERRUPTED, UNEQUAL, NUM(0), writer->give_up);
}

/* Sets M, G0, and G to the goroutine that the thread works for. */
static void find_thread(struct writer *writer)
{
	struct assembler *as = &writer->as;
	struct mark known = as_mark(as);

	as_if(as, M, UNEQUAL, NUM(0), known);
	as_op(as, PROFCTL_OP_CPU_REGISTER, G, writer->layout.g_register, REG(ZERO));
	as_word(as, G, AT(G, G_M));
	/* Assembly may use that register for anything. */
	as_word(as, G0, AT(G, M_G0));
	as_word(as, SCRATCH, AT(G0, G_M));
	as_if(as, SCRATCH, UNEQUAL, REG(G), writer->give_up);
	as_set(as, M, REG(G));
	as_place(as, known);
	as_word(as, G0, AT(M, M_G0));
	as_word(as, G, AT(M, writer->layout.current_g));
}

/* Without a goroutine, the thread has gone on to the scheduler, which never returns. */
static void go_to_goroutine(struct writer *writer)
{
	struct assembler *as = &writer->as;
	struct mark has_goroutine = as_mark(as);

	find_thread(writer);
	as_if(as, G, UNEQUAL, NUM(0), has_goroutine);
	as_end(as, PROFCTL_RECIPE_COMPLETE);
	as_place(as, has_goroutine);
	as_word(as, SP, AT(G, G_SAVED_SP));
	as_word(as, FP, AT(G, writer->layout.saved_fp));
}

static void write_systemstack(struct writer *writer, const struct go_body *body)
{
	begin_run(writer, body, writer->layout.on_system_stack);
	go_to_goroutine(writer);
	go_leave_small_frame(&writer->as, body);
}

static void write_morestack(struct writer *writer, const struct go_body *body)
{
	int64_t saved_link = writer->layout.saved_link;
	struct assembler *as = &writer->as;

	begin_run(writer, body, body->code.next);
	go_to_goroutine(writer);
	as_word(as, IP, AT(G, G_SAVED_IP));
	if (saved_link)
		as_word(as, SCRATCH, AT(G, saved_link));
	as_op(as, PROFCTL_OP_END, saved_link ? SCRATCH : ZERO, PROFCTL_RECIPE_CALLER, REG(ZERO));
}

/* It keeps the goroutine and the depth in its stack; or no goroutine and the old SP. */
static void write_asmcgocall(struct writer *writer, const struct go_body *body)
{
	struct assembler *as = &writer->as;
	struct mark placed = as_mark(as);

	begin_run(writer, body, writer->layout.has_kept_g);
	as_word(as, G, AT(SP, writer->layout.kept_g));
	as_word(as, SCRATCH, AT(SP, writer->layout.kept_depth));
	as_if(as, G, EQUAL, NUM(0), placed);
	as_word(as, M, AT(G, G_M));
	as_word(as, G, AT(G, G_STACK_HIGH));
	as_subtract(as, SCRATCH, G, REG(SCRATCH));
	as_place(as, placed);
	as_set(as, SP, REG(SCRATCH));
	go_leave_small_frame(as, body);
}

/* It has a frame of the same size on both stacks. That on the system's leads to the C that called. */
static void write_cgocallback(struct writer *writer, const struct go_body *body)
{
	struct assembler *as = &writer->as;
	struct mark known = as_mark(as), leave = as_mark(as);

	begin_run(writer, body, body->code.next);
	find_thread(writer);
	as_word(as, SCRATCH, AT(G, G_STACK_LOW));
	as_if(as, SP, BELOW, REG(SCRATCH), leave);
	as_word(as, SCRATCH, AT(G, G_STACK_HIGH));
	as_if(as, SP, NOT_BELOW, REG(SCRATCH), leave);
	as_if(as, OUTER_CALLBACK, UNEQUAL, NUM(0), known);
	as_word(as, OUTER_CALLBACK, AT(G0, G_SAVED_SP));
	as_place(as, known);
	as_set(as, SP, REG(OUTER_CALLBACK));
	as_word(as, OUTER_CALLBACK, AT(SP, writer->layout.outer_callback));
	as_place(as, leave);
	go_leave_frame(as, body->height);
}

static GBytes *for_file(Elf *elf)
{
	struct writer writer = { .elf = elf };
	const struct go_body *bodies = writer.bodies;
	struct assembler *as = &writer.as;
	struct go_table table;

	if (!go_table_open(&table, elf))
		return NULL;
	find_bodies(&writer, &table);
	if (!go_find_layout(bodies, &writer.layout))
		return NULL;

	as_init(as);
	writer.give_up = as->on_fault = as_here(as);
	as_end(as, PROFCTL_RECIPE_STEP);
	write_systemstack(&writer, &bodies[SYSTEMSTACK]);
	write_morestack(&writer, &bodies[MORESTACK]);
	write_asmcgocall(&writer, &bodies[ASMCGOCALL]);
	write_cgocallback(&writer, &bodies[CGOCALLBACK]);
	return as_finish(as);
}

static bool check(Elf *elf, GError **error)
{
	struct go_module module;

	return go_find_module(elf, &module) ||
	       error_fail(error, "it is Go without a table of functions as from 1.18 on");
}

const struct language go_language = {
	.title = "Go",
	.is_in = go_is_program,
	.check = check,
	.for_file = for_file,
};
