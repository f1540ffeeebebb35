// SPDX-License-Identifier: MIT
#include "unwind/sites_x86.h"

#include <stdlib.h>
#include <string.h>

/* Of an instruction, in bytes. */
#define USUAL_LENGTH 4

/* In instructions. */
#define DATA_REACH 16
#define MIN_FOREIGN_RETURNS 16
#define FOREIGN_RETURNS_ONE_IN 8

/* In a pattern this matches any byte. */
#define ANY "?"
#define ANY4 "????"
#define ENDBR64 "\xf3\x0f\x1e\xfa"
#define JMP_GOT "\xff\x25" ANY4
#define PUSH_GOT "\xff\x35" ANY4
#define PUSH_NUMBER "\x68" ANY4
#define JMP "\xe9" ANY4
#define BND "\xf2"
#define SYSCALL "\x0f\x05"
#define CLEAR_EBP "\x31\xed"
#define CLEAR_RBP "\x48\x31\xed"
#define PASS_RSP "\x48\x89\xe7"

struct pattern {
	const char *bytes;
	size_t size;
};

#define PATTERN(bytes)                   \
	{                                \
		bytes, sizeof(bytes) - 1 \
	}

/* Code that is known by sight, because its stack is not what it seems. */
struct stub {
	struct pattern pattern;
	uint8_t size;
	struct stub_row {
		uint8_t position;
		uint8_t kind; /* 0 if the second row is unused */
		uint8_t height;
	} rows[2];
};

#define HEIGHT(position, height)                        \
	{                                               \
		position, PROFCTL_UNWIND_OFFSET, height \
	}

static const struct stub stubs[] = {
	/* The head of a lazy PLT is entered with a symbol's number already pushed. */
	{ PATTERN(PUSH_GOT JMP_GOT), 16, { HEIGHT(0, 16), HEIGHT(6, 24) } },
	{ PATTERN(PUSH_GOT BND JMP_GOT), 16, { HEIGHT(0, 16), HEIGHT(6, 24) } },
	{ PATTERN(JMP_GOT PUSH_NUMBER JMP), 16, { HEIGHT(0, 8), HEIGHT(11, 16) } },
	{ PATTERN(ENDBR64 PUSH_NUMBER JMP), 16, { HEIGHT(0, 8), HEIGHT(9, 16) } },
	{ PATTERN(ENDBR64 PUSH_NUMBER BND JMP), 16, { HEIGHT(0, 8), HEIGHT(9, 16) } },
	/* In clone(), parent and child run the same code until they have tested the result. */
	{ PATTERN(SYSCALL "\x48\x85\xc0\x7c" ANY "\x74\x01\xc3"),
	  10,
	  { { 0, PROFCTL_UNWIND_CLONE, 8 } } },
	{ PATTERN(SYSCALL "\x85\xc0\x75" ANY CLEAR_EBP
			  "\x5f\x41\xff\xd1\x89\xc7\x31\xc0\xb0\x3c" SYSCALL),
	  20,
	  { { 0, PROFCTL_UNWIND_CLONE, 8 }, { 6, PROFCTL_UNWIND_ENTRY, 0 } } },
	/* rt_sigreturn, to which a signal handler returns. */
	{ PATTERN("\x48\xc7\xc0\x0f\0\0\0" SYSCALL), 9, { { 0, PROFCTL_UNWIND_SIGNAL, 0 } } },
	{ PATTERN("\xb8\x0f\0\0\0" SYSCALL), 7, { { 0, PROFCTL_UNWIND_SIGNAL, 0 } } },
};

static bool matches(const struct pattern *pattern, const uint8_t *bytes, size_t size)
{
	for (size_t i = 0; i < pattern->size; i++) {
		if (i == size ||
		    ((uint8_t)pattern->bytes[i] != bytes[i] && pattern->bytes[i] != ANY[0]))
			return false;
	}
	return true;
}

static bool read_stub(struct x86_site *site, const uint8_t *bytes, size_t size)
{
	for (size_t i = 0; i < sizeof(stubs) / sizeof(*stubs); i++) {
		if ((uint8_t)*stubs[i].pattern.bytes == *bytes && stubs[i].size <= size &&
		    matches(&stubs[i].pattern, bytes, size)) {
			site->instruction.length = stubs[i].size;
			site->standing = SITE_STUB;
			site->stub = i;
			return true;
		}
	}
	return false;
}

/* A library's entry address may be that of any function, so look for what start-up code does. */
static bool is_start_up_code(const uint8_t *bytes, size_t size)
{
	static const struct pattern starts[] = {
		PATTERN(PASS_RSP),	   PATTERN(CLEAR_RBP),	       PATTERN(CLEAR_EBP),
		PATTERN(ENDBR64 PASS_RSP), PATTERN(ENDBR64 CLEAR_RBP), PATTERN(ENDBR64 CLEAR_EBP),
	};

	for (size_t i = 0; i < sizeof(starts) / sizeof(*starts); i++) {
		if (matches(&starts[i], bytes, size))
			return true;
	}
	return false;
}

/* A site that does not go on, until it is given an instruction. */
static struct x86_site *add_site(struct vector *sites, uint32_t place, enum x86_standing standing)
{
	struct x86_site *site = vector_append(sites, sizeof(*site));

	if (site)
		*site = (struct x86_site){ .place = place,
					   .instruction.effect = EFFECT_TRAP,
					   .standing = standing };
	return site;
}

/* An odd number of zeros before a function would swallow its first byte. */
static uint8_t count_filling(const uint8_t *bytes, size_t size, uint64_t address)
{
	uint8_t count = 0;

	while (count < UINT8_MAX && count < size && !bytes[count])
		count++;
	return count > 1 || !((address + count) % sizeof(uint32_t)) ? count : 0;
}

static bool read_code(struct vector *sites, const struct flow_code *code, uint32_t place,
		      uint64_t entry)
{
	bool has_ended = true;

	for (size_t position = 0; position < code->size;) {
		struct x86_site *site = add_site(sites, place + position, SITE_OPEN);
		const uint8_t *bytes = code->bytes + position;
		size_t size = code->size - position;

		if (!site)
			return false;
		site->instruction.length =
			has_ended ? count_filling(bytes, size, code->address + position) : 0;
		if (!site->instruction.length && !read_stub(site, bytes, size))
			site->instruction = x86_decode(bytes, size);
		if (code->address + position == entry && is_start_up_code(bytes, size))
			site->standing = SITE_ENTRY;
		if (site->instruction.effect != EFFECT_PADDING)
			has_ended = !x86_site_goes_on(site) ||
				    site->instruction.effect == EFFECT_CALL;
		position += site->instruction.length;
	}
	return add_site(sites, place + code->size, SITE_BORDER);
}

/* The site that holds the byte which site @from jumps to or calls, or 0. */
static uint32_t find_target(const struct vector *all, uint32_t from, int64_t place)
{
	const struct x86_site *sites = all->items;
	int64_t low = from, high = from, last = (int64_t)all->count - 1;
	int64_t step = 1 + llabs(place - sites[from].place) / USUAL_LENGTH;

	if (place < 0 || place >= sites[last].place)
		return 0;
	/* Most targets are near, and a search of the whole would miss the cache at each step. */
	for (; sites[low].place > place; step *= 2) {
		high = low;
		low = low > step ? low - step : 0;
	}
	for (; sites[high].place <= place; step *= 2) {
		low = high;
		high = last - high > step ? high + step : last;
	}
	for (int64_t count = high - low; count > 1; count -= count / 2)
		low += sites[low + count / 2].place <= place ? count / 2 : 0;
	return sites[low].standing == SITE_BORDER ? 0 : low;
}

static void link_site(const struct vector *all, uint32_t from)
{
	struct x86_site *sites = all->items, *site = &sites[from];
	int64_t place = (int64_t)site->place + site->instruction.length + site->instruction.value;
	uint32_t to = find_target(all, from, place);

	if (!to || sites[to].place != place)
		return;
	if (site->instruction.effect == EFFECT_CALL) {
		sites[to].is_called = true;
		return;
	}
	site->target = to;
	site->next_jumper = sites[to].first_jumper;
	sites[to].first_jumper = from;
}

/* Start-up code ends with a call that does not return, if not with a jump. */
static void extend_entry(struct x86_site *site)
{
	for (; site->standing == SITE_ENTRY && x86_site_goes_on(site) &&
	       site[1].standing == SITE_OPEN && !site[1].is_called;
	     site++) {
		if (site->instruction.effect == EFFECT_CALL &&
		    site[1].instruction.effect == EFFECT_PADDING)
			return;
		site[1].standing = SITE_ENTRY;
	}
}

/* Data among the code decodes to jumps too, but seldom for long without something invalid. */
static void mark_data(struct x86_site *sites, size_t count)
{
	for (size_t i = 0, marked = 0; i < count; i++) {
		if (sites[i].instruction.effect != EFFECT_INVALID)
			continue;
		if (i > marked + DATA_REACH)
			marked = i - DATA_REACH;
		for (; marked < count && marked <= i + DATA_REACH; marked++)
			sites[marked].may_be_data = true;
	}
}

/*
 * In the ABI a callee leaves its arguments on the stack. A language's runtime whose callees take
 * theirs off has no heights to follow, and relies on frame pointers itself.
 */
static void mark_foreign(struct x86_site *sites, size_t count)
{
	size_t returns = 0, foreign = 0;

	for (size_t i = 0; i < count; i++) {
		const struct x86_site *site = &sites[i];

		if (site->instruction.effect != EFFECT_RETURN || site->may_be_data)
			continue;
		returns++;
		foreign += site->instruction.value || site[-1].instruction.effect == EFFECT_PUSH;
	}
	if (foreign < MIN_FOREIGN_RETURNS || foreign < returns / FOREIGN_RETURNS_ONE_IN)
		return;
	for (size_t i = 0; i < count; i++)
		sites[i].standing = SITE_FOREIGN;
}

static void link_sites(const struct vector *all)
{
	const struct x86_site *sites = all->items;

	for (size_t i = 0; i < all->count; i++) {
		const struct x86_instruction *instruction = &sites[i].instruction;

		if (sites[i].standing != SITE_FOREIGN && !sites[i].may_be_data &&
		    (instruction->effect == EFFECT_BRANCH || instruction->effect == EFFECT_JUMP ||
		     (instruction->effect == EFFECT_CALL && instruction->value)))
			link_site(all, i);
	}
}

bool x86_sites_read(struct vector *all, const struct flow_code *codes, size_t count, uint64_t entry)
{
	struct x86_site *sites;

	if (!add_site(all, 0, SITE_BORDER))
		return false;
	for (size_t i = 0; i < count; i++) {
		size_t first = all->count;

		if (!read_code(all, &codes[i], codes[i].address - codes->address, entry))
			return false;
		sites = (struct x86_site *)all->items + first;
		mark_data(sites, all->count - first - 1);
		mark_foreign(sites, all->count - first - 1);
	}
	link_sites(all);
	sites = all->items;
	if (entry - codes->address < sites[all->count - 1].place)
		extend_entry(&sites[find_target(all, 0, (int64_t)(entry - codes->address))]);
	return true;
}

static bool add_row(struct vector *rows, uint64_t address, const struct profctl_unwind_rule *rule,
		    bool is_first)
{
	struct flow_row *row = rows->items;

	if (!is_first && !memcmp(&row[rows->count - 1].rule, rule, sizeof(*rule)))
		return true;
	row = vector_append(rows, sizeof(*row));
	if (row)
		*row = (struct flow_row){ address, *rule };
	return row;
}

static bool add_stub_rows(struct vector *rows, uint64_t address, const struct stub *stub)
{
	for (const struct stub_row *row = stub->rows; row < stub->rows + 2 && row->kind; row++) {
		struct profctl_unwind_rule rule = unwind_rule_at_call;

		rule.kind = row->kind;
		rule.offset = row->height;
		if (!add_row(rows, address + row->position, &rule, true))
			return false;
	}
	return true;
}

static bool is_filler(const struct x86_site *site)
{
	return site->standing <= SITE_KNOWN && (site->instruction.effect == EFFECT_TRAP ||
						site->instruction.effect == EFFECT_PADDING);
}

static bool add_site_rows(struct vector *rows, uint64_t address, const struct x86_site *site)
{
	struct profctl_unwind_rule rule = { .kind = PROFCTL_UNWIND_UNKNOWN };
	bool is_first = site[-1].standing == SITE_BORDER;
	const struct stub *stub = &stubs[site->stub];

	/* A handler's return address is looked up less one, like any other. */
	if (site->standing == SITE_STUB)
		return add_stub_rows(rows,
				     address - (stub->rows->kind == PROFCTL_UNWIND_SIGNAL &&
						(is_first || is_filler(site - 1))),
				     stub);
	if (site->standing == SITE_KNOWN)
		rule = x86_frame_rule(&site->frame);
	else if (site->standing == SITE_ENTRY)
		rule.kind = PROFCTL_UNWIND_ENTRY;
	else if (site->standing == SITE_FOREIGN)
		rule.kind = PROFCTL_UNWIND_FRAME_POINTER;
	else if (is_filler(site) && !is_first)
		return true;
	else if (is_filler(site))
		rule = unwind_rule_at_call; /* it runs if one function falls into the next */
	return add_row(rows, address, &rule, is_first);
}

bool x86_sites_write(const struct vector *all, uint64_t address, struct vector *rows)
{
	const struct x86_site *sites = all->items;

	for (size_t i = 0; i < all->count; i++) {
		if (sites[i].standing != SITE_BORDER &&
		    !add_site_rows(rows, address + sites[i].place, &sites[i]))
			return false;
	}
	return true;
}
