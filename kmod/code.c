// SPDX-License-Identifier: GPL-2.0-only
/* The registry of a session's code modules: their numbers, lifetimes and unwind tables. */

#include <linux/random.h>

#include "data.h"
#include "session.h"
#include "transfer.h"
#include "unwind_walk.h"

#define BUDGET_PER_CHAIN 4096

void profctl_codes_prepare(struct profctl_codes *codes, struct profctl_budget *budget)
{
	profctl_blob_store_init(&codes->unwind_tables, budget);
	mutex_init(&codes->lock);
	xa_init_flags(&codes->by_id, XA_FLAGS_ALLOC1 | XA_FLAGS_ACCOUNT);
	seqcount_latch_init(&codes->by_address.seq);
}

/*
 * Numbers a new code module, or returns ERR_PTR. Ticks cannot find it yet. @info is what is known
 * of it so far, and @only_name what the session's list of measured code calls it. Without a @name,
 * it is a blank: it has room for any kernel symbol, and is not counted yet.
 */
struct profctl_code *profctl_code_create(struct profctl_session *session,
					 const struct profctl_module *info, const char *name,
					 const char *only_name)
{
	size_t size = sizeof(struct profctl_code) + (name ? strlen(name) + 1 : KSYM_NAME_LEN);
	struct profctl_codes *codes = &session->codes;
	struct profctl_code *code;
	int err;

	lockdep_assert_held(&codes->lock);

	code = profctl_budget_alloc(&session->budget, size);
	if (IS_ERR(code))
		return code;
	code->size = size;
	if (name)
		memcpy(code->name, name, strlen(name));
	code->info = *info;
	code->info.size = sizeof(code->info);
	code->info.bucket = session->config.bucket;
	code->measured = !only_name || profctl_config_measures(&session->config, only_name);

	err = xa_alloc_cyclic(&codes->by_id, &code->info.id, code, XA_LIMIT(1, PROFCTL_MAX_ID),
			      &codes->next_id, PROFCTL_GFP);
	if (err < 0) {
		profctl_budget_free(&session->budget, code, size);
		return ERR_PTR(-ENOMEM);
	}
	if (name)
		WRITE_ONCE(codes->count, codes->count + 1);
	return code;
}

static void set_unwind_state(struct profctl_codes *codes, struct profctl_code *code,
			     enum profctl_unwind_state state)
{
	lockdep_assert_held(&codes->lock);

	if (code->unwind_state == PROFCTL_TABLE_WANTED)
		atomic_dec(&codes->tables_wanted);
	if (state == PROFCTL_TABLE_WANTED)
		atomic_inc(&codes->tables_wanted);
	/* Pairs with the walk's load of the state, after which it uses code->unwind. */
	smp_store_release(&code->unwind_state, state);
}

/* Takes away the number of a code module that no tick can reach any more. */
void profctl_code_forget(struct profctl_session *session, struct profctl_code *code)
{
	struct profctl_codes *codes = &session->codes;

	set_unwind_state(codes, code, PROFCTL_TABLE_MISSING);
	xa_erase(&codes->by_id, code->info.id);
	WRITE_ONCE(codes->count, codes->count - 1);
}

static void put_tables(struct profctl_codes *codes, struct profctl_code *code)
{
	profctl_blob_put(&codes->unwind_tables, code->unwind_blob);
	profctl_blob_put(&codes->unwind_tables, code->recipe_blob);
	profctl_blob_put(&codes->unwind_tables, code->operands);
	code->unwind_blob = NULL;
	code->recipe_blob = NULL;
	code->operands = NULL;
	WRITE_ONCE(code->lacks_operands, false);
}

void profctl_code_free(struct profctl_session *session, struct profctl_code *code)
{
	profctl_pin_drop(code->pin);
	profctl_budget_free(&session->budget, code->symbols, code->symbols_size);
	put_tables(&session->codes, code);
	profctl_budget_free(&session->budget, code, code->size);
}

/* For one whose table was refused, or that no tick can reach. It may then ask for another. */
void profctl_code_drop_table(struct profctl_session *session, struct profctl_code *code)
{
	struct profctl_codes *codes = &session->codes;

	set_unwind_state(codes, code, PROFCTL_TABLE_MISSING);
	put_tables(codes, code);
	code->room_wanted = 0;
}

static int add_ranges(struct profctl_session *session)
{
	for (u32 i = 0; i < session->config.nr_ranges; i++) {
		const struct profctl_range *range = &session->config.ranges[i];
		const struct profctl_module info = { .kind = PROFCTL_MODULE_RANGE,
						     .low = range->low,
						     .length = range->high - range->low };
		struct profctl_code *code = profctl_code_create(session, &info, "", NULL);

		if (IS_ERR(code))
			return PTR_ERR(code);
		code->in_kernel = profctl_range_in_kernel(range);
		code->info.bucket = range->bucket;
		session->codes.ranges[i] = code;
	}
	return 0;
}

static size_t chains_size(const struct profctl_codes *codes)
{
	return sizeof(*codes->by_key) << codes->key_bits;
}

int profctl_codes_init(struct profctl_session *session)
{
	struct profctl_codes *codes = &session->codes;
	int err;

	if (!(session->config.flags & PROFCTL_USEKP))
		return 0;
	for (int i = 0; i < ARRAY_SIZE(codes->seeds); i++)
		codes->seeds[i] = get_random_u64() | 1;
	codes->key_bits = ilog2(session->budget.limit / BUDGET_PER_CHAIN);
	codes->by_key = profctl_budget_alloc(&session->budget, chains_size(codes));
	if (IS_ERR(codes->by_key))
		return PTR_ERR(codes->by_key);

	mutex_lock(&codes->lock);
	err = add_ranges(session);
	mutex_unlock(&codes->lock);
	if (!err)
		err = profctl_kernel_follow(session);
	codes->room = profctl_budget_unclaimed(&session->budget);
	return err;
}

/* No tick runs or is deferred any more. */
void profctl_codes_destroy(struct profctl_session *session)
{
	struct profctl_codes *codes = &session->codes;
	struct profctl_code *code;
	unsigned long id;

	profctl_kernel_unfollow(session);
	xa_for_each(&codes->by_id, id, code) {
		profctl_code_free(session, code);
		cond_resched();
	}
	xa_destroy(&codes->by_id);
	profctl_budget_free(&session->budget, codes->incoming, codes->incoming_size);
	profctl_budget_free(&session->budget, codes->by_key, chains_size(codes));
}

void profctl_code_want_table(struct profctl_session *session, struct profctl_code *code)
{
	struct profctl_codes *codes = &session->codes;

	mutex_lock(&codes->lock);
	if (code->unwind_state == PROFCTL_TABLE_MISSING) {
		set_unwind_state(codes, code, PROFCTL_TABLE_WANTED);
		wake_up_interruptible_all(&profctl_pollers);
	}
	mutex_unlock(&codes->lock);
}

/* Sets *@blob to a checked copy. -ENOSPC if there is no room. */
static int copy_blob(struct profctl_session *session, u64 address, u64 length,
		     bool (*is_valid)(const void *bytes, size_t size), struct profctl_blob **blob)
{
	struct profctl_codes *codes = &session->codes;
	void *bytes;
	int err;

	bytes = profctl_transfer_alloc(session, length);
	if (bytes == ERR_PTR(-ENOBUFS) || bytes == ERR_PTR(-ENOMEM))
		return -ENOSPC;
	if (IS_ERR(bytes))
		return PTR_ERR(bytes);

	codes->incoming = bytes;
	codes->incoming_size = length;
	err = profctl_transfer_in(session, bytes, u64_to_user_ptr(address), length);
	if (!session->live)
		return err;
	codes->incoming = NULL;
	if (err || !is_valid(bytes, length)) {
		profctl_budget_free(&session->budget, bytes, length);
		return err ?: -EINVAL;
	}
	*blob = profctl_blob_adopt(&codes->unwind_tables, bytes, length);
	return *blob ? 0 : -ENOSPC;
}

static int copy_recipe(struct profctl_session *session, struct profctl_code *code,
		       const struct profctl_load_table *load)
{
	const size_t max_size = sizeof(struct profctl_recipe) +
				PROFCTL_RECIPE_MAX_OPS * sizeof(struct profctl_recipe_op);
	int err;

	if (!(session->config.flags & PROFCTL_RECIPES) || load->recipe_length > max_size)
		return -EINVAL;
	/* It can read all of a process. Without CAP_PERFMON, each tick asks what ptrace would. */
	if (session->owner.perfmon && !capable(CAP_SYS_PTRACE))
		return -EPERM;
	err = copy_blob(session, load->recipe, load->recipe_length, profctl_recipe_validate,
			&code->recipe_blob);
	if (!err)
		err = profctl_scripts_prepare(session);
	return err == -ENOSPC || err == -ENOMEM ? -ENOBUFS : err;
}

/* Stacks matter more, so operands leave half of the room to later tables, and can be done without. */
static int copy_operands(struct profctl_session *session, struct profctl_code *code,
			 const struct profctl_load_table *load)
{
	int err = -ENOSPC;

	if (!(session->config.flags & PROFCTL_DATA) ||
	    load->operands_length > PROFCTL_MAX_TABLE_SIZE)
		return -EINVAL;
	if (load->operands_length <= profctl_budget_unclaimed(&session->budget) / 2)
		err = copy_blob(session, load->operands, load->operands_length,
				profctl_operands_validate, &code->operands);
	if (err != -ENOSPC || !session->live)
		return err;
	WRITE_ONCE(code->lacks_operands, true);
	return 0;
}

/*
 * Gives @code its copies, which ticks do not look at until it is READY. They are its own at once, since
 * a FREE may overtake this and free it.
 */
static int copy_table(struct profctl_session *session, struct profctl_code *code,
		      const struct profctl_load_table *load)
{
	int err = load->recipe_length ? copy_recipe(session, code, load) : 0;

	if (!err && load->length)
		err = copy_blob(session, load->table, load->length, profctl_unwind_validate,
				&code->unwind_blob);
	if (!err && load->operands_length)
		err = copy_operands(session, code, load);
	if (!session->live)
		return err;
	if (err) {
		put_tables(&session->codes, code);
		return err;
	}
	code->unwind = code->unwind_blob ? code->unwind_blob->bytes : NULL;
	code->recipe = code->recipe_blob ? code->recipe_blob->bytes : NULL;
	return 0;
}

int profctl_code_load_table(struct profctl_session *session, const struct profctl_load_table *load)
{
	struct profctl_codes *codes = &session->codes;
	struct profctl_code *code;
	int err = 0;

	/* This keeps user code from being freed, and its table from being loaded by another. */
	lockdep_assert_held(&session->table_lock);

	if (!(session->config.flags & PROFCTL_STACKS) || load->length > PROFCTL_MAX_TABLE_SIZE)
		return -EINVAL;

	mutex_lock(&codes->lock);
	code = xa_load(&codes->by_id, load->module);
	if (!code || !profctl_code_is_user(code) || code->standing != PROFCTL_CODE_CURRENT)
		err = -ENXIO;
	else if (code->unwind_state == PROFCTL_TABLE_READY)
		err = -EEXIST;
	mutex_unlock(&codes->lock);
	if (err)
		return err;

	err = copy_table(session, code, load);
	if (err && err != -ENOSPC)
		return err;

	mutex_lock(&codes->lock);
	set_unwind_state(codes, code, err ? PROFCTL_TABLE_REFUSED : PROFCTL_TABLE_READY);
	/* What the machine cannot spare, it could not for the next try either. */
	if (err && load->length < codes->room / 2 &&
	    profctl_budget_footprint(load->length) > profctl_budget_unclaimed(&session->budget)) {
		code->room_wanted = profctl_budget_footprint(load->length);
		codes->has_refused = true;
	} else {
		code->room_wanted = 0;
	}
	mutex_unlock(&codes->lock);

	/* At once, so that the caller sees which table those stacks want next. */
	profctl_defer_resume(session);
	return err;
}
