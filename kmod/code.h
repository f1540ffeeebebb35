/* SPDX-License-Identifier: GPL-2.0-only */
/* Code modules: what a tick's address is turned into. */
#ifndef PROFCTL_CODE_H
#define PROFCTL_CODE_H

#include <linux/kallsyms.h>
#include <linux/mutex.h>
#include <linux/notifier.h>
#include <linux/rbtree_latch.h>
#include <linux/rculist.h>
#include <linux/sched.h>
#include <linux/xarray.h>

#include "blob.h"
#include "compat.h"
#include "pin.h"
#include "policy.h"
#include "table.h"

struct profctl_sample;
struct profctl_session;
struct vm_area_struct;

#define PROFCTL_JIT_BLANKS 16

/*
 * What tells user code modules apart. It holds no reference to the inode that it may point at.
 * Any change to a file changes its key: new code never adds to the ticks of old code.
 */
struct profctl_key {
	unsigned long object;
	u64 detail[3];
};

/* The process that anonymous code belongs to, noted by the tick for the worker. */
struct profctl_process {
	struct profctl_key key;
	struct pid *pid;
	u64 start_ns;
	kuid_t uid;
	char comm[TASK_COMM_LEN];
};

/* User code that has no code module yet: what could be learnt of it only through its process. */
struct profctl_sighting {
	struct profctl_key key;
	struct profctl_module info;
	struct profctl_pin *pin;
	char name[];
};

enum profctl_unwind_state {
	PROFCTL_TABLE_MISSING,
	PROFCTL_TABLE_WANTED,
	PROFCTL_TABLE_READY, /* NULL stands for frame pointers */
	PROFCTL_TABLE_REFUSED,
};

enum profctl_standing {
	PROFCTL_CODE_CURRENT,
	/* Ticks cannot find it, and it has no unwind table. If its code runs again, that gets another. */
	PROFCTL_CODE_RETIRED,
	PROFCTL_CODE_DOOMED, /* and the archive is about to give up its ticks */
};

/**
 * struct profctl_code - a code module
 * @hash: user code and named generated code: its place in codes->by_key
 * @key: their identity
 * @seen: the epochs of the last odd and even table that it was looked up for. Ticks into two
 *	tables overlap for a moment, and must not overwrite the newer epoch with the older.
 * @measured: ticks in it are counted, rather than misses
 * @in_kernel: they go to the kernel's line of the ledger
 * @lacks_operands: they found no room
 * @room_wanted: the size of its refused unwind table, if that would fit among fewer others; or 0
 * @unwind_state: changed under codes->lock; READY is stored last, with release semantics
 * @unwind: the unwind table
 * @recipe: NULL, or as constant as @unwind
 * @unwind_blob: what holds @unwind
 * @recipe_blob: and @recipe
 * @operands: NULL, or an array of struct profctl_operand that is as constant as @unwind
 * @text_start: a file: the lowest offset that has been seen mapped executable
 * @text_end: and the end of the highest
 * @pin: of a file, or of the /tmp of anonymous code's process; may be NULL
 * @latch: kernel text: its place in codes->by_address
 * @base: kernel text: its address
 * @symbols: unloaded kernel text: its functions
 * @symbols_size: their bytes
 * @cold: its place in a list of those that are being collected
 * @standing: changed under both of the session's locks
 * @weight: once it is retired: the ticks of the heaviest node in it, with all below
 * @uid: a file or anonymous code: the user of the process that it was first seen in
 * @size: its own bytes
 * @info: what a dump says of it; @info.flags is under codes->lock
 * @name: its name
 *
 * Ticks find it under RCU. It is freed only with the session's and the deferred ticks' locks held,
 * and never while a tick that has not been discarded refers to it; kernel text that no tick has
 * ever seen also goes when it is unloaded.
 */
struct profctl_code {
	struct hlist_node hash;
	struct profctl_key key;
	u64 seen[2];
	bool measured;
	bool in_kernel;
	bool lacks_operands;
	u32 room_wanted;
	enum profctl_unwind_state unwind_state;
	const void *unwind;
	const struct profctl_recipe *recipe;
	struct profctl_blob *unwind_blob;
	struct profctl_blob *recipe_blob;
	struct profctl_blob *operands;
	u64 text_start;
	u64 text_end;
	struct profctl_pin *pin;
	struct latch_tree_node latch;
	unsigned long base;
	void *symbols;
	size_t symbols_size;
	struct list_head cold;
	enum profctl_standing standing;
	u32 weight;
	kuid_t uid;
	u32 size;
	struct profctl_module info;
	char name[];
};

/* Kernel code, and the address that its offsets are counted from. */
struct profctl_text {
	struct profctl_code *code;
	unsigned long base;
};

/* All of a session's code modules. Written under @lock. */
struct profctl_codes {
	struct mutex lock;
	struct xarray by_id;
	u32 next_id;
	u32 count;
	size_t room; /* what INIT left of the budget */
	bool has_refused; /* some code module may be waiting for room */
	atomic_t sightings;
	struct profctl_blob_store unwind_tables;
	/* A table that LOAD_TABLE is copying in, for a FREE that overtakes it to give back. */
	void *incoming;
	size_t incoming_size;
	atomic_t tables_wanted;
	struct profctl_code *kernel;
	struct profctl_code *kernel_jit; /* generated code that has no name */
	struct profctl_code *ranges[PROFCTL_MAX_RANGES];
	struct latch_tree_root by_address;
	bool kernel_text_missing; /* some kernel module found no room */
	struct notifier_block module_notifier;
	/* Sized by the budget and secretly seeded, so that no program can make a chain long. */
	struct hlist_head *by_key;
	unsigned int key_bits;
	u64 seeds[4];
	struct profctl_code __rcu *jit_blanks[PROFCTL_JIT_BLANKS];
};

/* code.c: the registry */
void profctl_codes_prepare(struct profctl_codes *codes, struct profctl_budget *budget);
int profctl_codes_init(struct profctl_session *session);
void profctl_codes_destroy(struct profctl_session *session);
struct profctl_code *profctl_code_create(struct profctl_session *session,
					 const struct profctl_module *info, const char *name,
					 const char *only_name);
void profctl_code_forget(struct profctl_session *session, struct profctl_code *code);
void profctl_code_free(struct profctl_session *session, struct profctl_code *code);
void profctl_code_drop_table(struct profctl_session *session, struct profctl_code *code);
void profctl_code_want_table(struct profctl_session *session, struct profctl_code *code);
int profctl_code_load_table(struct profctl_session *session, const struct profctl_load_table *load);

/* code_room.c, under both of the session's locks */
void profctl_codes_collect(struct profctl_session *session, u64 oldest_epoch_kept);
bool profctl_codes_are_crowded(const struct profctl_session *session);
void profctl_codes_retire(struct profctl_session *session, u64 oldest_epoch_kept);
void profctl_codes_unpin_retired(struct profctl_session *session);
bool profctl_codes_are_crowded_by_retired(struct profctl_session *session);
void profctl_codes_doom_lightest(struct profctl_session *session);
void profctl_codes_free_doomed(struct profctl_session *session);
void profctl_codes_offer_room(struct profctl_session *session);

/* sighting.c */
struct profctl_sighting *profctl_sighting_new(struct profctl_session *session,
					      enum profctl_module_kind kind,
					      const struct profctl_key *key,
					      const struct vm_area_struct *vma, struct file *file);
void profctl_sighting_free(struct profctl_session *session, struct profctl_sighting *sighting);

/* code_user.c: files, the vDSO and anonymous code */
bool profctl_code_wants_pin(const struct profctl_session *session, const char *only_name);
struct profctl_code *profctl_code_add_user(struct profctl_session *session,
					   struct profctl_sighting *sighting,
					   const struct profctl_process *process);
void profctl_code_note_text(struct profctl_code *code, u64 start, u64 length);
struct profctl_pin *profctl_code_get_pin(struct profctl_session *session, unsigned long id);

/* code_kernel.c: the kernel image and kernel modules */
int profctl_kernel_find_image(void);
bool profctl_kernel_seems_image(unsigned long address);
bool profctl_kernel_is_text(struct profctl_session *session, unsigned long address);
unsigned long profctl_kernel_find_edge(unsigned long outside);
int profctl_kernel_follow(struct profctl_session *session);
void profctl_kernel_unfollow(struct profctl_session *session);
struct profctl_code *profctl_kernel_create_text(struct profctl_session *session,
						enum profctl_module_kind kind, const char *name,
						unsigned long base);
struct profctl_text profctl_kernel_find(struct profctl_session *session,
					struct profctl_sample *sample, unsigned long address);
bool profctl_kernel_look_up(unsigned long address, char name[KSYM_SYMBOL_LEN],
			    unsigned long *offset, unsigned long *length);
int profctl_kernel_symbol(struct profctl_session *session, struct profctl_symbol *symbol);

/* code_jit.c: code that the kernel generates */
struct profctl_text profctl_jit_find(struct profctl_session *session, struct profctl_sample *sample,
				     unsigned long address);
void profctl_jit_renew_blanks(struct profctl_session *session);

/* elf.c */
u32 profctl_read_build_id(struct file *file, u8 build_id[PROFCTL_BUILD_ID_SIZE]);
unsigned int profctl_read_segments(struct file *file,
				   struct profctl_segment segments[PROFCTL_MAX_SEGMENTS]);

static inline u64 profctl_file_stamp(const struct inode *inode)
{
	struct timespec64 ctime = profctl_inode_ctime(inode);

	return (u64)ctime.tv_sec << 32 ^ ctime.tv_nsec;
}

static inline struct profctl_key profctl_file_key(const struct inode *inode)
{
	return (struct profctl_key){
		(unsigned long)inode,
		{ inode->i_ino ^ (u64)inode->i_generation << 32, profctl_file_stamp(inode),
		  i_size_read(inode) },
	};
}

/* Process numbers are small, so this is no inode's address, and the vDSO's key has no process. */
static inline struct profctl_key profctl_anon_key(const struct task_struct *task)
{
	return (struct profctl_key){ task->tgid,
				     { task->group_leader->start_time, task->self_exec_id } };
}

/*
 * Whether a file still has the key that @code was made for. It has been seen mapped since interrupts
 * were last on, and inodes are freed through RCU.
 */
static inline bool profctl_code_is_untouched(const struct profctl_code *code)
{
	const struct inode *inode = (const struct inode *)code->key.object;

	return code->info.kind != PROFCTL_MODULE_FILE ||
	       (code->key.detail[1] == profctl_file_stamp(inode) &&
		code->key.detail[2] == i_size_read(inode));
}

static inline struct hlist_head *profctl_codes_chain(const struct profctl_codes *codes,
						     const struct profctl_key *key)
{
	u64 hash = key->object * codes->seeds[0] + key->detail[0] * codes->seeds[1] +
		   key->detail[1] * codes->seeds[2] + key->detail[2] * codes->seeds[3];

	return &codes->by_key[hash >> (64 - codes->key_bits)];
}

/* The caller is an RCU reader, as with interrupts off, or holds defer->lock. */
static inline struct profctl_code *profctl_code_find(struct profctl_codes *codes,
						     const struct profctl_key *key)
{
	struct profctl_code *code;

	hlist_for_each_entry_rcu(code, profctl_codes_chain(codes, key), hash, true) {
		if (code->key.object == key->object && code->key.detail[0] == key->detail[0] &&
		    code->key.detail[1] == key->detail[1] && code->key.detail[2] == key->detail[2])
			return code;
	}
	return NULL;
}

/* Keeps @code from being collected for as long as @table may refer to it. */
static inline void profctl_code_touch(struct profctl_code *code, const struct profctl_table *table)
{
	u64 *seen = &code->seen[table->epoch & 1];

	if (unlikely(READ_ONCE(*seen) != table->epoch))
		WRITE_ONCE(*seen, table->epoch);
}

static inline u64 profctl_code_last_seen(const struct profctl_code *code)
{
	return max(READ_ONCE(code->seen[0]), READ_ONCE(code->seen[1]));
}

static inline bool profctl_code_is_user(const struct profctl_code *code)
{
	return code->info.kind == PROFCTL_MODULE_FILE || code->info.kind == PROFCTL_MODULE_VDSO ||
	       code->info.kind == PROFCTL_MODULE_ANON;
}

#endif
