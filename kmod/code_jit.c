// SPDX-License-Identifier: GPL-2.0-only
/*
 * Code that the kernel generates: BPF programs, their trampolines and dispatchers.
 *
 * Nothing tells a module when such code comes or goes, and its address is soon used again. Only
 * while it runs is its name certain, so each tick asks for the name, and the name finds the code
 * module. A tick cannot allocate one for a new name, so the worker keeps a few blanks ready.
 */

#include <linux/kallsyms.h>
#include <linux/stringhash.h>

#include "session.h"

#define BUDGET_PER_BLANK SZ_128K

/* Each takes about a thousand instructions. Generated code further up a stack has no name. */
#define MAX_LOOKUPS 16

/* What a blank's key.object goes through after 0. Neither is an inode or a process. */
#define BEING_FILLED (ULONG_MAX - 1)
#define JIT_OBJECT ULONG_MAX

static bool is_named(const struct profctl_code *code)
{
	/* Pairs with the exchange in fill_blank(). */
	return smp_load_acquire(&code->key.object) == JIT_OBJECT;
}

static struct profctl_code *find_filled(struct profctl_codes *codes, const struct profctl_key *key)
{
	for (int i = 0; i < PROFCTL_JIT_BLANKS; i++) {
		struct profctl_code *code = rcu_dereference_sched(codes->jit_blanks[i]);

		if (code && is_named(code) && !memcmp(&code->key, key, sizeof(*key)))
			return code;
	}
	return NULL;
}

/* Two CPUs may each fill one in for the same name. Readers of a dump add those up. */
static struct profctl_code *fill_blank(struct profctl_session *session,
				       const struct profctl_key *key, const char *name)
{
	for (int i = 0; i < PROFCTL_JIT_BLANKS; i++) {
		struct profctl_code *code = rcu_dereference_sched(session->codes.jit_blanks[i]);

		if (!code || READ_ONCE(code->key.object) ||
		    cmpxchg(&code->key.object, 0, BEING_FILLED))
			continue;
		strscpy(code->name, name, KSYM_NAME_LEN);
		code->info.length = key->detail[1];
		memcpy(code->key.detail, key->detail, sizeof(key->detail));
		/* Fully ordered: the worker goes by this, and a dump by the touch that follows. */
		xchg(&code->key.object, JIT_OBJECT);
		profctl_session_raise(session, PROFCTL_SIGNAL_BLANK_FILLED);
		return code;
	}
	return NULL;
}

/* With interrupts off, for an address that is running or will be returned to. */
struct profctl_text profctl_jit_find(struct profctl_session *session, struct profctl_sample *sample,
				     unsigned long address)
{
	const struct profctl_text unnamed = { session->codes.kernel_jit };
	char name[KSYM_SYMBOL_LEN] __uninitialized;
	unsigned long offset, length;
	struct profctl_code *code;
	struct profctl_key key;

	if (sample->jit_lookups == MAX_LOOKUPS)
		return unnamed;
	sample->jit_lookups++;
	/* The kernel counts the byte after a program as its own. */
	if (!profctl_kernel_look_up(address, name, &offset, &length) || offset >= length)
		return unnamed;
	/* A kernel module that was on its way in or out at INIT. Its symbols are slow to search. */
	if (strchr(name + strlen(name) + 1, '[')) {
		sample->jit_lookups = MAX_LOOKUPS;
		return unnamed;
	}

	key = (struct profctl_key){ JIT_OBJECT,
				    { full_name_hash(NULL, name, strlen(name)), length } };
	code = profctl_code_find(&session->codes, &key) ?: find_filled(&session->codes, &key);
	if (!code)
		code = fill_blank(session, &key, name);
	if (!code || strcmp(code->name, name))
		return unnamed;
	return (struct profctl_text){ code, address - offset };
}

/* Registers the blanks that ticks have filled in, and makes new ones as far as there is room. */
void profctl_jit_renew_blanks(struct profctl_session *session)
{
	size_t count = min_t(size_t, session->budget.limit / BUDGET_PER_BLANK, PROFCTL_JIT_BLANKS);
	struct profctl_codes *codes = &session->codes;

	if (!session->owner.perfmon)
		return;
	mutex_lock(&codes->lock);
	for (size_t i = 0; i < count; i++) {
		struct profctl_code *code = rcu_dereference_protected(
			codes->jit_blanks[i], lockdep_is_held(&codes->lock));

		if (code && !is_named(code))
			continue;
		if (code) {
			hlist_add_head_rcu(&code->hash, profctl_codes_chain(codes, &code->key));
			WRITE_ONCE(codes->count, codes->count + 1);
		}
		code = profctl_kernel_create_text(session, PROFCTL_MODULE_KERNEL_JIT, NULL, 0);
		rcu_assign_pointer(codes->jit_blanks[i], IS_ERR(code) ? NULL : code);
	}
	mutex_unlock(&codes->lock);
}
