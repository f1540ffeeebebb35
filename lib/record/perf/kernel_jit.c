// SPDX-License-Identifier: MIT
/*
 * Records tell of BPF programs, trampolines and the like as they come and go. Of those that were
 * there first, bpf() quickly lists the programs. The rest is only in /proc/kallsyms, which is slow
 * and gives no sizes. Code without a symbol lies in between, so a size is never guessed.
 */
#include "perf/kernel_jit.h"

#include <inttypes.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <linux/bpf.h>

#include "base/clock.h"
#include "perf/kallsyms.h"

/* BPF code is given whole chunks of this size. That of ftrace and kprobes has whole pages. */
#define BPF_CHUNK_SIZE 64

/* The kernel's limit on the functions of one program. */
#define MAX_FUNCTIONS 256

struct jit_symbol {
	uint64_t start;
	/* If it is not exact, it is the least. */
	uint32_t size;
	bool has_exact_size;
	/* bpf() gives only the beginning of a name that comes from BTF. */
	bool has_whole_name;
	char *name;
	/* When it was listed, or 0 if a record told of it. */
	uint64_t since;
	/* From its first tick on. */
	struct code *code;
};

static int compare_addresses(const void *a, const void *b, void *unused)
{
	const uint64_t *first = a, *second = b;

	return (*first > *second) - (*first < *second);
}

static void free_symbol(void *data)
{
	struct jit_symbol *symbol = data;

	code_unref(symbol->code);
	g_free(symbol->name);
	g_free(symbol);
}

static struct jit_symbol *last_up_to(const struct kernel_jit *jit, uint64_t address)
{
	GTreeNode *next = g_tree_upper_bound(jit->symbols, &address);
	GTreeNode *node = next ? g_tree_node_previous(next) : g_tree_node_last(jit->symbols);

	return node ? g_tree_node_value(node) : NULL;
}

static struct jit_symbol *find_overlap(const struct kernel_jit *jit, uint64_t start, uint32_t size)
{
	struct jit_symbol *symbol = last_up_to(jit, start + MAX(size, 1) - 1);

	return symbol && symbol->start + symbol->size > start ? symbol : NULL;
}

static void remove_range(struct kernel_jit *jit, uint64_t start, uint32_t size)
{
	struct jit_symbol *symbol;

	while ((symbol = find_overlap(jit, start, size)))
		g_tree_remove(jit->symbols, &symbol->start);
}

/* What is known already comes from records, which may be behind the lists but will catch up. */
static void add(struct kernel_jit *jit, struct jit_symbol like, const char *name)
{
	struct jit_symbol *symbol;

	if (!like.start || !like.size || find_overlap(jit, like.start, like.size))
		return;
	symbol = g_memdup2(&like, sizeof(like));
	symbol->name = g_strdup(name);
	g_tree_insert(jit->symbols, &symbol->start, symbol);
}

static int bpf(enum bpf_cmd command, union bpf_attr *attributes)
{
	return (int)syscall(SYS_bpf, command, attributes, sizeof(*attributes));
}

static bool describe_program(uint32_t id, struct bpf_prog_info *info)
{
	union bpf_attr attributes;
	bool is_described;
	int fd;

	memset(&attributes, 0, sizeof(attributes));
	attributes.prog_id = id;
	fd = bpf(BPF_PROG_GET_FD_BY_ID, &attributes);
	if (fd < 0)
		return false;
	attributes.info.bpf_fd = fd;
	attributes.info.info_len = sizeof(*info);
	attributes.info.info = (uintptr_t)info;
	is_described = !bpf(BPF_OBJ_GET_INFO_BY_FD, &attributes);
	close(fd);
	return is_described;
}

static void add_program(struct kernel_jit *jit, uint32_t id)
{
	uint64_t starts[MAX_FUNCTIONS] = { 0 }, tags[MAX_FUNCTIONS] = { 0 };
	uint32_t sizes[MAX_FUNCTIONS] = { 0 };
	struct bpf_prog_info info = {
		.nr_jited_ksyms = MAX_FUNCTIONS,
		.jited_ksyms = (uintptr_t)starts,
		.nr_jited_func_lens = MAX_FUNCTIONS,
		.jited_func_lens = (uintptr_t)sizes,
		.nr_prog_tags = MAX_FUNCTIONS,
		.prog_tags = (uintptr_t)tags,
	};
	struct jit_symbol like = { .has_exact_size = true };

	if (!describe_program(id, &info))
		return;
	like.since = clock_ns(CLOCK_MONOTONIC);
	like.has_whole_name = !info.nr_func_info && info.nr_jited_ksyms == 1;
	for (uint32_t i = 0; i < MIN(info.nr_jited_ksyms, MAX_FUNCTIONS); i++) {
		const char *own = i ? "" : info.name;
		g_autofree char *name = g_strdup_printf("bpf_prog_%016" PRIx64 "%s%s",
							(uint64_t)GUINT64_FROM_BE(tags[i]),
							*own ? "_" : "", own);

		like.start = starts[i];
		like.size = sizes[i];
		add(jit, like, name);
	}
}

/* This takes CAP_SYS_ADMIN. */
static void list_programs(struct kernel_jit *jit)
{
	union bpf_attr attributes;

	jit->has_programs = true;
	memset(&attributes, 0, sizeof(attributes));
	while (!bpf(BPF_PROG_GET_NEXT_ID, &attributes)) {
		add_program(jit, attributes.next_id);
		attributes.start_id = attributes.next_id;
	}
}

static void add_listed(uint64_t start, const char *name, bool is_bpf, void *data)
{
	struct kernel_jit *jit = data;
	struct jit_symbol *known = g_tree_lookup(jit->symbols, &start);
	uint32_t unit = is_bpf ? BPF_CHUNK_SIZE : getpagesize();

	if (known && !known->has_whole_name && g_str_has_prefix(name, known->name)) {
		g_free(known->name);
		known->name = g_strdup(name);
	}
	add(jit,
	    (struct jit_symbol){ .start = start,
				 .size = unit - start % unit,
				 .has_whole_name = true,
				 .since = clock_ns(CLOCK_MONOTONIC) },
	    name);
}

void kernel_jit_complete(struct kernel_jit *jit)
{
	if (!jit->symbols || jit->has_kallsyms)
		return;
	if (!jit->has_programs)
		list_programs(jit);
	kallsyms_read_generated(add_listed, jit);
	jit->has_kallsyms = true;
}

void kernel_jit_init(struct kernel_jit *jit, struct codes *codes)
{
	*jit = (struct kernel_jit){
		.codes = codes,
		.symbols = g_tree_new_full(compare_addresses, NULL, NULL, free_symbol),
	};
}

void kernel_jit_follow(struct kernel_jit *jit, struct codes *codes)
{
	kernel_jit_init(jit, codes);
	list_programs(jit);
}

void kernel_jit_destroy(struct kernel_jit *jit)
{
	g_clear_pointer(&jit->symbols, g_tree_unref);
}

static void apply_change(struct kernel_jit *jit, const struct record_kernel_code *change)
{
	const struct jit_symbol like = { .start = change->start,
					 .size = change->size,
					 .has_exact_size = true,
					 .has_whole_name = true };

	remove_range(jit, change->start, change->size);
	/* A program that was loaded without CAP_BPF has no name. */
	if (!change->is_gone && *change->name)
		add(jit, like, change->name);
}

/*
 * The kernel's call chains stop at code that has no symbol, so a caller proves that the symbol
 * before it reaches that far. A kernel module is not that near.
 */
static void learn_sizes(struct kernel_jit *jit, const struct record *record)
{
	for (uint32_t i = 1; i < record->sample.nr_kernel_frames; i++) {
		uint64_t address = record->sample.kernel_frames[i];
		struct jit_symbol *symbol = last_up_to(jit, address);

		if (symbol && !symbol->has_exact_size && symbol->since <= record->time &&
		    address / getpagesize() == symbol->start / getpagesize())
			symbol->size = MAX(symbol->size, address - symbol->start + 1);
	}
}

void kernel_jit_apply(struct kernel_jit *jit, const struct record *record)
{
	if (!jit->symbols)
		return;
	if (record->type == RECORD_SAMPLE && jit->has_kallsyms) {
		learn_sizes(jit, record);
	} else if (record->type == RECORD_KERNEL_CODE && record->time >= jit->gap_end) {
		apply_change(jit, &record->kernel_code);
	} else if (record->type == RECORD_GAP) {
		jit->gap_end = MAX(jit->gap_end, record->gap_end);
		jit->has_programs = false;
		jit->has_kallsyms = false;
		g_tree_remove_all(jit->symbols);
	}
}

struct code *kernel_jit_find(struct kernel_jit *jit, uint64_t address, uint64_t time)
{
	struct jit_symbol *symbol = jit->symbols ? find_overlap(jit, address, 1) : NULL;

	if (!symbol || time < symbol->since)
		return NULL;
	if (symbol->code)
		return symbol->code;
	if (!symbol->has_whole_name)
		kernel_jit_complete(jit);
	symbol->code = code_new(jit->codes, PROFCTL_MODULE_KERNEL_JIT, symbol->name, "[kernel]");
	symbol->code->module.info.length = symbol->has_exact_size ? symbol->size : 0;
	symbol->code->symbols = kallsyms_new(symbol->start, symbol->size);
	return symbol->code;
}
