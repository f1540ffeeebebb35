// SPDX-License-Identifier: GPL-2.0-only
/* Turns the archive, the history and the code modules into the records of <linux/profctl.h>. */

#include <linux/capability.h>
#include <linux/slab.h>

#include "dump.h"
#include "session.h"
#include "transfer.h"

#define RECORD_ALIGNMENT 8

struct status_record {
	struct profctl_record header;
	struct profctl_status status;
};

struct module_record {
	struct profctl_record header;
	struct profctl_module module;
	char name[PATH_MAX + RECORD_ALIGNMENT];
};

struct node_record {
	struct profctl_record header;
	struct profctl_node node;
};

struct excerpt_record {
	struct profctl_record header;
	struct profctl_excerpt excerpt;
	char bytes[PROFCTL_MAX_EXCERPT];
};

struct description_record {
	struct profctl_record header;
	struct profctl_description description;
	char texts[PROFCTL_MAX_CGROUP_SIZE + PROFCTL_MAX_ARGUMENTS_SIZE];
};

struct slice_record {
	struct profctl_record header;
	struct profctl_slice slice;
};

static int put_record(struct profctl_session *session, struct profctl_dump *dump,
		      const void *record, size_t length)
{
	u64 at = dump->length;

	dump->length += length;
	if (dump->length > dump->capacity)
		return 0;
	return profctl_transfer_out(session, u64_to_user_ptr(dump->buffer + at), record, length);
}

static int put_status(struct profctl_session *session, struct profctl_dump *dump)
{
	struct status_record record = { { PROFCTL_RECORD_STATUS, sizeof(record) } };

	profctl_session_describe(session, &record.status);
	profctl_tally_describe_archive(session, &record.status);
	return put_record(session, dump, &record, sizeof(record));
}

static void describe_code(const struct profctl_code *code, struct module_record *record)
{
	size_t length = strlen(code->name), padded = ALIGN(length + 1, RECORD_ALIGNMENT);
	struct profctl_module *module = &record->module;

	record->header.type = PROFCTL_RECORD_MODULE;
	record->header.length = offsetof(struct module_record, name) + padded;
	memcpy_and_pad(record->name, padded, code->name, length, 0);

	*module = code->info;
	if (code->unwind_state == PROFCTL_TABLE_WANTED)
		module->flags |= PROFCTL_MODULE_WANTS_TABLE;
	if (code->unwind_state == PROFCTL_TABLE_REFUSED)
		module->flags |= PROFCTL_MODULE_TABLE_REFUSED;
	if (READ_ONCE(code->lacks_operands))
		module->flags |= PROFCTL_MODULE_OPERANDS_REFUSED;
	if (code->pin)
		profctl_pin_describe(code->pin, module);
	if (module->kind == PROFCTL_MODULE_ANON)
		module->uid = from_kuid_munged(current_user_ns(), code->uid);
	/* The creator had CAP_SYSLOG, but this caller need not. */
	if (module->low && code->in_kernel && !ns_capable_noaudit(&init_user_ns, CAP_SYSLOG))
		module->low = 0;
}

/* Describes the first code module from number *@id on that a tick has looked up. */
static bool next_module(struct profctl_codes *codes, unsigned long *id,
			struct module_record *record)
{
	struct profctl_code *code;

	mutex_lock(&codes->lock);
	xa_for_each_start(&codes->by_id, *id, code, *id) {
		if (profctl_code_last_seen(code)) {
			/* A tick may have just named it. Pairs with the exchange in fill_blank(). */
			smp_rmb();
			describe_code(code, record);
			break;
		}
	}
	mutex_unlock(&codes->lock);
	return code;
}

static int put_modules(struct profctl_session *session, struct profctl_dump *dump)
{
	struct module_record *record = kmalloc(sizeof(*record), GFP_KERNEL);
	int err = 0;

	if (!record)
		return -ENOMEM;
	for (unsigned long id = 0; !err && next_module(&session->codes, &id, record); id++)
		err = put_record(session, dump, record, record->header.length);
	kfree(record);
	return err;
}

/* Through @record, because a FREE may free the store while a copy to user space waits. */
static int put_store(struct profctl_session *session, struct profctl_dump *dump,
		     const struct profctl_excerpts *store, struct excerpt_record *record)
{
	int err = 0;

	for (u32 slot = 0; !err && slot <= store->mask; slot++) {
		const void *bytes = profctl_excerpts_at(store, slot, &record->excerpt.id,
							&record->excerpt.length);
		size_t padded;

		if (!bytes)
			continue;
		padded = ALIGN(record->excerpt.length, RECORD_ALIGNMENT);
		record->header.type = PROFCTL_RECORD_EXCERPT;
		record->header.length = offsetof(struct excerpt_record, bytes) + padded;
		memcpy(record->bytes, bytes, padded);
		err = put_record(session, dump, record, record->header.length);
		cond_resched();
	}
	return err;
}

static int put_excerpts(struct profctl_session *session, struct profctl_dump *dump)
{
	struct excerpt_record *record;
	int err;

	/* Excerpts are memory of processes, and this caller need not be who loaded the recipe. */
	if (!session->scripts ||
	    (session->owner.perfmon && !ns_capable_noaudit(&init_user_ns, CAP_SYS_PTRACE)))
		return 0;
	record = kvmalloc(sizeof(*record), GFP_KERNEL);
	if (!record)
		return -ENOMEM;
	err = put_store(session, dump, &session->scripts->excerpts.stores[0], record);
	if (!err)
		err = put_store(session, dump, &session->scripts->excerpts.stores[1], record);
	kvfree(record);
	return err;
}

static int put_descriptions(struct profctl_session *session, struct profctl_dump *dump)
{
	struct description_record *record = kvmalloc(sizeof(*record), GFP_KERNEL);
	const struct profctl_described *cursor = NULL;
	int err = 0;

	if (!record)
		return -ENOMEM;
	profctl_descriptions_file(session);
	while (!err) {
		size_t size = profctl_descriptions_next(session, &cursor, &record->description,
							record->texts);
		size_t padding = ALIGN(size, RECORD_ALIGNMENT) - size;

		if (!size)
			break;
		memset(record->texts + size - sizeof(record->description), 0, padding);
		record->header.type = PROFCTL_RECORD_DESCRIPTION;
		record->header.length = sizeof(record->header) + size + padding;
		err = put_record(session, dump, record, record->header.length);
		cond_resched();
	}
	kvfree(record);
	return err;
}

static int put_nodes(struct profctl_session *session, struct profctl_dump *dump)
{
	const struct profctl_table *table = session->tally.archive;
	struct node_record record = { { PROFCTL_RECORD_NODE, sizeof(record) } };
	u32 used = profctl_table_used(table);
	u64 length = dump->length + (u64)used * sizeof(record);
	int err = 0;

	if (length > dump->capacity) {
		dump->length = length;
		return 0;
	}
	for (u32 number = 1; !err && number <= used; number++) {
		const struct profctl_table_node *node = profctl_table_node(table, number);

		record.node.parent = node->parent;
		record.node.kind = profctl_tag_kind(node->tag);
		record.node.id = profctl_tag_id(node->tag);
		memcpy(record.node.comm, node->value, sizeof(record.node.comm));
		record.node.ticks = atomic64_read(profctl_table_ticks(table, number));
		err = put_record(session, dump, &record, sizeof(record));
		cond_resched();
	}
	return err;
}

/* Through the stack, for the same reason as excerpts. */
static int put_slice(struct profctl_session *session, struct profctl_dump *dump,
		     const struct profctl_history_slice *slice)
{
	struct slice_record record = { { PROFCTL_RECORD_SLICE, sizeof(record) }, slice->info };
	u32 nr_counts = record.slice.nr_counts;
	struct profctl_count counts[32];
	int err;

	record.header.length += nr_counts * sizeof(*counts);
	err = put_record(session, dump, &record, sizeof(record));
	for (u32 done = 0; !err && done < nr_counts; done += ARRAY_SIZE(counts)) {
		size_t length = min_t(u32, nr_counts - done, ARRAY_SIZE(counts)) * sizeof(*counts);

		memcpy(counts, slice->counts + done, length);
		err = put_record(session, dump, counts, length);
		cond_resched();
	}
	return err;
}

static int put_history(struct profctl_session *session, struct profctl_dump *dump)
{
	const struct profctl_history_slice *slice;

	list_for_each_entry(slice, &session->history.slices, list) {
		int err = put_slice(session, dump, slice);

		if (err)
			return err;
		cond_resched();
	}
	return 0;
}

int profctl_dump_write(struct profctl_session *session, struct profctl_dump *dump)
{
	int err;

	dump->length = 0;
	if (dump->flags & PROFCTL_DUMP_MODULES)
		return put_modules(session, dump);
	err = put_status(session, dump);
	if (!err)
		err = put_modules(session, dump);
	if (!err)
		err = put_excerpts(session, dump);
	if (!err && session->descriptions)
		err = put_descriptions(session, dump);
	if (!err)
		err = put_nodes(session, dump);
	if (!err && dump->flags & PROFCTL_DUMP_HISTORY)
		err = put_history(session, dump);
	return err;
}
