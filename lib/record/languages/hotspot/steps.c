// SPDX-License-Identifier: MIT
/* The parts of a step that are the same on every CPU. */
#include "languages/hotspot/hotspot.h"

void hotspot_go_on(struct hotspot_writer *writer)
{
	as_set(&writer->as, INTERRUPTED, NUM(0));
	as_jump(&writer->as, writer->frame);
}

void hotspot_find_bytecode(struct hotspot_writer *writer, int address, struct mark outside)
{
	struct assembler *as = &writer->as;

	as_subtract(as, PLACE, address, AT(CONST_METHOD, vm_offset(&writer->vm, "ConstMethod")));
	hotspot_load(writer, SCRATCH, CONST_METHOD, "ConstMethod::_code_size");
	as_if(as, PLACE, NOT_BELOW, REG(SCRATCH), outside);
}

/* The return address of a frame that is to be interpreted from now on leads to a handler. */
static void undo_deoptimization(struct hotspot_writer *writer)
{
	struct assembler *as = &writer->as;
	struct mark original = as_mark(as);

	hotspot_load_address(writer, SCRATCH, "CompiledMethod::_deopt_handler_begin", BLOB,
			     "nmethod::_deopt_handler_offset");
	as_if(as, IP, UNEQUAL, REG(SCRATCH), original);
	hotspot_load(writer, SCRATCH, BLOB, "nmethod::_orig_pc_offset");
	as_add(as, SCRATCH, SCRATCH, REG(SP));
	as_word(as, IP, REG(SCRATCH));
	as_place(as, original);
}

void hotspot_add_compiled(struct hotspot_writer *writer)
{
	struct assembler *as = &writer->as;

	as->on_fault = writer->broken;
	hotspot_load_address(writer, CODE_START, "CodeBlob::_code_begin", BLOB,
			     "CodeBlob::_code_offset");
	undo_deoptimization(writer);
	as_subtract(as, PLACE, IP, REG(CODE_START));
	as_jump(as, writer->add_compiled);
	as_place(as, writer->added_compiled);
}

void hotspot_leave_whole_frame(struct hotspot_writer *writer)
{
	struct assembler *as = &writer->as;

	as_left(as, SCRATCH, SCRATCH, NUM(3));
	as_add(as, SP, SP, REG(SCRATCH));
	as_word(as, FP, AT(SP, -16));
	as_word(as, IP, AT(SP, -8));
	hotspot_go_on(writer);
}
