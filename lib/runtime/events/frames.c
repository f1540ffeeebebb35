// SPDX-License-Identifier: MIT
/* From an address to its frame: through the cache, an index of all addresses, or the code itself. */
#include <errno.h>

#include "events/code.h"

#define CACHE_SIZE (sizeof(uint32_t) << FRAME_CACHE_BITS)
/* The low byte of the epoch is twice the number of calls to dlclose() in progress, and one. */
#define EPOCH_STEP 0x100
#define EPOCH_UNLOADING 1U
#define EPOCH_ONE_CALL 2U

/* The frame that an address last stood for. */
struct address {
	struct journal_record record;
	struct address_key {
		uint64_t address;
		uint64_t is_exact;
	} key;
	uint32_t frame;
};

uint32_t *frame_cache;
/* Never 0, which is the epoch of a new frame. */
uint32_t events_code_epoch = EPOCH_STEP;

static enum frame_shape shape_of(const struct profctl_unwind_rule *rule)
{
	if (rule->kind == PROFCTL_UNWIND_ENTRY)
		return FRAME_OUTERMOST;
	if (rule->kind != PROFCTL_UNWIND_OFFSET || !arch_saves_at_cfa(rule) ||
	    rule->saves.slots[ARCH_FP_SLOT] == PROFCTL_UNWIND_LOST)
		return FRAME_OTHER;
	if (rule->base == ARCH_SP)
		return FRAME_FROM_SP;
	return rule->base == ARCH_FP ? FRAME_FROM_FP : FRAME_OTHER;
}

static struct frame_record *examine(uint64_t address, bool is_exact)
{
	struct frame_record like = { .saved = { .address = address, .is_exact = is_exact } };
	/* A call may be the last instruction of its function. */
	uint64_t inside = address - !is_exact;
	struct dl_find_object object;
	struct loaded_file file;
	int saved = errno;

	if (!_dl_find_object((void *)(uintptr_t)inside, &object)) {
		like.saved.module = module_find(&object, inside, &like.saved.offset);
		like.saved.offset += !is_exact;
		like.rule.kind = PROFCTL_UNWIND_UNKNOWN;
		if (module_describe(&object, like.saved.module, &file))
			like.rule = rule_find(&file, inside, is_exact);
	}
	like.shape = shape_of(&like.rule);
	errno = saved;
	return journal_intern(JOURNAL_FRAME, (char *)&like + sizeof(struct journal_record),
			      offsetof(struct frame_record, epoch) - sizeof(struct journal_record),
			      sizeof(like));
}

struct frame_record *frame_find(uint64_t address, bool is_exact)
{
	uint32_t epoch = __atomic_load_n(&events_code_epoch, __ATOMIC_ACQUIRE);
	const struct address_key key = { address, is_exact };
	struct address *known = journal_intern(PRIVATE_ADDRESS, &key, sizeof(key), sizeof(*known));
	uint32_t *cache = journal_map_once((void **)&frame_cache, CACHE_SIZE);
	struct frame_record *frame;

	if (!known)
		return NULL;
	frame = journal_at(__atomic_load_n(&known->frame, __ATOMIC_ACQUIRE));
	if (!frame || __atomic_load_n(&frame->epoch, __ATOMIC_RELAXED) != epoch) {
		frame = examine(address, is_exact);
		if (!frame || epoch & EPOCH_UNLOADING)
			return frame;
		__atomic_store_n(&frame->epoch, epoch, __ATOMIC_RELAXED);
		__atomic_store_n(&known->frame, journal_ref(frame), __ATOMIC_RELEASE);
	}
	if (cache && !is_exact)
		__atomic_store_n(&cache[frame_cache_slot(address)], journal_ref(frame),
				 __ATOMIC_RELEASE);
	return frame;
}

uint32_t events_frame(const void *address)
{
	return journal_ref(frame_find((uintptr_t)address, true));
}

uint32_t events_return_frame(const void *address)
{
	return journal_ref(frame_find((uintptr_t)address, false));
}

static void advance_epoch(int calls)
{
	uint32_t old = __atomic_load_n(&events_code_epoch, __ATOMIC_RELAXED), new;

	do {
		new = (old & ~EPOCH_UNLOADING) + EPOCH_STEP + calls *EPOCH_ONE_CALL;
		new = new % EPOCH_STEP ? new | EPOCH_UNLOADING : new ?: EPOCH_STEP;
	} while (!__atomic_compare_exchange_n(&events_code_epoch, &old, new, false,
					      __ATOMIC_ACQ_REL, __ATOMIC_RELAXED));
}

int dlclose(void *handle)
{
	int result;

	advance_epoch(1);
	result = EVENTS_NEXT(dlclose)(handle);
	advance_epoch(-1);
	return result;
}
