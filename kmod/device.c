// SPDX-License-Identifier: GPL-2.0-only
/* /dev/profctl: arguments and dispatch. */

#include <linux/compat.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/nospec.h>
#include <linux/poll.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "device.h"
#include "dump.h"
#include "registry.h"
#include "session.h"
#include "version.h"

/* An open file. It holds a reference to @session, which may have been freed by another. */
struct client {
	struct mutex lock;
	struct profctl_session *session;
	bool binds; /* the session dies with this file */
};

/* One ioctl. @session is NULL for the verbs that need none, and else has a reference. */
struct call {
	struct client *client;
	struct profctl_session *session;
	union {
		unsigned long value;
		void __user *argument;
	};
};

/* The sizes of release one, for the structs that may grow. */
#define VERSION_MIN_SIZE offsetofend(struct profctl_version, release)
#define INIT_MIN_SIZE offsetofend(struct profctl_init, cpus_size)
#define ATTACH_MIN_SIZE offsetofend(struct profctl_attach, name)
#define STATUS_MIN_SIZE offsetofend(struct profctl_status, ledger)
#define DUMP_MIN_SIZE offsetofend(struct profctl_dump, length)
#define SYMBOL_MIN_SIZE offsetofend(struct profctl_symbol, name)
#define LOAD_TABLE_MIN_SIZE offsetofend(struct profctl_load_table, length)
#define REGIONS_MIN_SIZE offsetofend(struct profctl_regions, offset)

/* Returns the size of the caller's struct, or a negative error. */
static int read_size(const void __user *argument, size_t min_size)
{
	u32 size;

	if (get_user(size, (const u32 __user *)argument))
		return -EFAULT;
	if (size < min_size)
		return -EINVAL;
	return size > PAGE_SIZE ? -E2BIG : size;
}

static int read_argument(void *to, size_t size, const void __user *argument, size_t min_size)
{
	int user_size = read_size(argument, min_size);

	return user_size < 0 ? user_size : copy_struct_from_user(to, size, argument, user_size);
}

/* The size field tells the caller how much was filled in. */
static int write_result(void __user *argument, void *from, size_t size, size_t min_size)
{
	int user_size = read_size(argument, min_size);

	if (user_size < 0)
		return user_size;
	size = min_t(size_t, size, user_size);
	*(u32 *)from = size;
	return copy_to_user(argument, from, size) ? -EFAULT : 0;
}

static int ioctl_version(const struct call *call)
{
	struct profctl_version version = {
		.abi = PROFCTL_ABI_VERSION,
		.features =
			PROFCTL_FEATURE_STACKS | PROFCTL_FEATURE_HOOKS | PROFCTL_FEATURE_COUNTERS |
			PROFCTL_FEATURE_OFF_CPU | PROFCTL_FEATURE_CGROUP | PROFCTL_FEATURE_REGIONS |
			PROFCTL_FEATURE_SPARE_MEMORY | PROFCTL_FEATURE_COPIES |
			PROFCTL_FEATURE_JIT_NAMES | PROFCTL_FEATURE_MOVED_TEXT |
			PROFCTL_FEATURE_TARGETS | PROFCTL_FEATURE_WALL_TIME |
			PROFCTL_FEATURE_RECIPES | PROFCTL_FEATURE_HISTORY |
			PROFCTL_FEATURE_DESCRIPTIONS | PROFCTL_FEATURE_DATA | PROFCTL_FEATURE_PMU,
		.release = PROFCTL_VERSION,
	};

	return write_result(call->argument, &version, sizeof(version), VERSION_MIN_SIZE);
}

/* Locks the client, unless its session is live. */
static int lock_vacant(struct client *client)
{
	if (mutex_lock_killable(&client->lock))
		return -EINTR;
	if (client->session && READ_ONCE(client->session->live)) {
		mutex_unlock(&client->lock);
		return -EBUSY;
	}
	return 0;
}

/* Takes over the caller's reference. */
static void adopt(struct client *client, struct profctl_session *session, bool binds)
{
	lockdep_assert_held(&client->lock);

	if (client->session)
		profctl_session_put(client->session);
	client->session = session;
	client->binds = binds;
}

static int ioctl_init(const struct call *call)
{
	struct client *client = call->client;
	struct profctl_session *session;
	struct profctl_init init;
	int err;

	err = read_argument(&init, sizeof(init), call->argument, INIT_MIN_SIZE);
	if (!err)
		err = lock_vacant(client);
	if (err)
		return err;
	session = profctl_session_create(&init);
	if (!IS_ERR(session))
		adopt(client, session, init.flags & PROFCTL_BOUND);
	mutex_unlock(&client->lock);
	return PTR_ERR_OR_ZERO(session);
}

static int take_reference(struct profctl_session *session, void *result)
{
	kref_get(&session->refs);
	*(struct profctl_session **)result = session;
	return 0;
}

static int ioctl_attach(const struct call *call)
{
	struct client *client = call->client;
	struct profctl_viewer viewer = profctl_viewer_of_current();
	struct profctl_session *session;
	struct profctl_attach attach;
	int err;

	err = read_argument(&attach, sizeof(attach), call->argument, ATTACH_MIN_SIZE);
	if (err)
		return err;
	if (!profctl_config_name_valid(attach.name) || !attach.id == !attach.name[0])
		return -EINVAL;

	err = lock_vacant(client);
	if (err)
		return err;
	err = profctl_registry_visit_one(&viewer, attach.id, attach.name, take_reference, &session);
	if (!err)
		adopt(client, session, false);
	mutex_unlock(&client->lock);
	return err;
}

struct region_request {
	struct profctl_regions regions;
	int sessions;
};

static int set_region_offset(struct profctl_session *session, void *data)
{
	struct region_request *request = data;

	if (session->config.flags & PROFCTL_USER)
		request->sessions += profctl_scope_set_region_offset(&session->scope,
								     request->regions.offset);
	return 0;
}

static int ioctl_regions(const struct call *call)
{
	struct region_request request = {};
	int err;

	err = read_argument(&request.regions, sizeof(request.regions), call->argument,
			    REGIONS_MIN_SIZE);
	if (err)
		return err;
	if (!IS_ALIGNED(request.regions.offset, sizeof(u64)))
		return -EINVAL;
	profctl_registry_visit_all(NULL, 0, set_region_offset, &request);
	return request.sessions;
}

/* Fails unless the session is live. */
static int lock_session(struct profctl_session *session)
{
	if (mutex_lock_killable(&session->lock))
		return -EINTR;
	if (session->live)
		return 0;
	mutex_unlock(&session->lock);
	return -ENOENT;
}

/* Takes both of the session's locks. */
static int lock_tables(struct profctl_session *session)
{
	int err;

	if (mutex_lock_killable(&session->table_lock))
		return -EINTR;
	err = lock_session(session);
	if (err)
		mutex_unlock(&session->table_lock);
	return err;
}

static void unlock_tables(struct profctl_session *session)
{
	mutex_unlock(&session->lock);
	mutex_unlock(&session->table_lock);
}

static int ioctl_status(const struct call *call)
{
	struct profctl_session *session = call->session;
	struct profctl_status status;
	int err;

	err = lock_session(session);
	if (err)
		return err;
	profctl_session_describe(session, &status);
	profctl_tally_describe_live(session, &status);
	mutex_unlock(&session->lock);
	return write_result(call->argument, &status, sizeof(status), STATUS_MIN_SIZE);
}

static int write_dump(struct client *client, struct profctl_session *session,
		      struct profctl_dump *dump)
{
	if (!(dump->flags & PROFCTL_DUMP_MODULES) && session->holder != client) {
		if (session->holder)
			return -EBUSY;
		profctl_tally_freeze(session);
	}
	return profctl_dump_write(session, dump);
}

static int ioctl_dump(const struct call *call)
{
	struct profctl_session *session = call->session;
	struct profctl_dump dump;
	int err;

	err = read_argument(&dump, sizeof(dump), call->argument, DUMP_MIN_SIZE);
	if (err)
		return err;
	if (dump.flags & ~(PROFCTL_DUMP_MODULES | PROFCTL_DUMP_HISTORY))
		return -EINVAL;

	err = lock_tables(session);
	if (err)
		return err;
	err = write_dump(call->client, session, &dump);
	unlock_tables(session);
	if (!err)
		err = write_result(call->argument, &dump, sizeof(dump), DUMP_MIN_SIZE);
	return !err && dump.length > dump.capacity ? -ENOSPC : err;
}

static int ioctl_open_module(const struct call *call)
{
	struct profctl_session *session = call->session;
	struct profctl_pin *pin;
	int result;

	result = lock_session(session);
	if (result)
		return result;
	pin = profctl_code_get_pin(session, call->value);
	mutex_unlock(&session->lock);
	if (IS_ERR(pin))
		return PTR_ERR(pin);
	result = profctl_pin_open(pin);
	profctl_pin_put(pin);
	return result;
}

static int ioctl_symbol(const struct call *call)
{
	struct profctl_session *session = call->session;
	struct profctl_symbol symbol;
	int err;

	if (!(session->config.flags & PROFCTL_VERBOSE))
		return -EPERM;
	err = read_argument(&symbol, sizeof(symbol), call->argument, SYMBOL_MIN_SIZE);
	if (!err)
		err = lock_session(session);
	if (err)
		return err;
	err = profctl_kernel_symbol(session, &symbol);
	mutex_unlock(&session->lock);
	return err ?: write_result(call->argument, &symbol, sizeof(symbol), SYMBOL_MIN_SIZE);
}

static int ioctl_load_table(const struct call *call)
{
	struct profctl_session *session = call->session;
	struct profctl_load_table load;
	int err;

	err = read_argument(&load, sizeof(load), call->argument, LOAD_TABLE_MIN_SIZE);
	if (!err)
		err = lock_tables(session);
	if (err)
		return err;
	err = profctl_code_load_table(session, &load);
	unlock_tables(session);
	return err;
}

static void end_snapshot(struct profctl_session *session)
{
	session->holder = NULL;
	if (session->live)
		profctl_upkeep_wake(session);
}

static int ioctl_ack(const struct call *call)
{
	struct profctl_session *session = call->session;

	if (session->holder != call->client || call->value > PROFCTL_ACK_DISCARD)
		return -EINVAL;
	end_snapshot(session);
	if (call->value == PROFCTL_ACK_DISCARD)
		profctl_tally_discard_archive(session);
	return 0;
}

static int ioctl_clear(const struct call *call)
{
	if (call->session->holder)
		return -EBUSY;
	profctl_tally_clear(call->session);
	return 0;
}

static int ioctl_snapshot(const struct call *call)
{
	if (call->session->holder)
		return -EBUSY;
	profctl_tally_freeze(call->session);
	call->session->holder = call->client;
	return 0;
}

static int ioctl_free(const struct call *call)
{
	profctl_session_free(call->session);
	return 0;
}

static int ioctl_on(const struct call *call)
{
	return profctl_session_turn(call->session, true);
}

static int ioctl_off(const struct call *call)
{
	return profctl_session_turn(call->session, false);
}

static int ioctl_settle(const struct call *call)
{
	return call->session->on && !profctl_charge_open_waits(call->session, true);
}

static int ioctl_leave(const struct call *call)
{
	if (!(call->session->config.flags & PROFCTL_USER))
		return -EINVAL;
	profctl_scope_leave(call->session);
	return 0;
}

/* What a verb is called with. One that touches user memory or a file takes its locks itself. */
enum verb_needs {
	NEEDS_NOTHING,
	NEEDS_SESSION,
	NEEDS_SESSION_LOCKED, /* no other caller can hold these up */
	NEEDS_TABLES_LOCKED,
};

#define FIRST_VERB PROFCTL_IOC_INIT
#define VERB(name) (PROFCTL_IOC_##name - FIRST_VERB)

static const struct verb {
	int (*run)(const struct call *call);
	enum verb_needs needs;
} verbs[] = {
	[VERB(INIT)] = { ioctl_init, NEEDS_NOTHING },
	[VERB(ON)] = { ioctl_on, NEEDS_SESSION_LOCKED },
	[VERB(OFF)] = { ioctl_off, NEEDS_SESSION_LOCKED },
	[VERB(CLEAR)] = { ioctl_clear, NEEDS_TABLES_LOCKED },
	[VERB(DUMP)] = { ioctl_dump, NEEDS_SESSION },
	[VERB(FREE)] = { ioctl_free, NEEDS_SESSION_LOCKED },
	[VERB(VERSION)] = { ioctl_version, NEEDS_NOTHING },
	[VERB(ATTACH)] = { ioctl_attach, NEEDS_NOTHING },
	[VERB(STATUS)] = { ioctl_status, NEEDS_SESSION },
	[VERB(SNAPSHOT)] = { ioctl_snapshot, NEEDS_TABLES_LOCKED },
	[VERB(ACK)] = { ioctl_ack, NEEDS_TABLES_LOCKED },
	[VERB(OPEN_MODULE)] = { ioctl_open_module, NEEDS_SESSION },
	[VERB(SYMBOL)] = { ioctl_symbol, NEEDS_SESSION },
	[VERB(LOAD_TABLE)] = { ioctl_load_table, NEEDS_SESSION },
	[VERB(LEAVE)] = { ioctl_leave, NEEDS_SESSION_LOCKED },
	[VERB(REGIONS)] = { ioctl_regions, NEEDS_NOTHING },
	[VERB(SETTLE)] = { ioctl_settle, NEEDS_SESSION_LOCKED },
};

static int run_on_session(const struct verb *verb, const struct call *call)
{
	struct profctl_session *session = call->session;
	bool locks_tables = verb->needs == NEEDS_TABLES_LOCKED;
	int result;

	/* Only so that a freed session is reported ahead of a bad argument. */
	if (!READ_ONCE(session->live))
		return -ENOENT;
	if (verb->needs == NEEDS_SESSION)
		return verb->run(call);

	result = locks_tables ? lock_tables(session) : lock_session(session);
	if (result)
		return result;
	result = verb->run(call);
	if (locks_tables)
		unlock_tables(session);
	else
		mutex_unlock(&session->lock);
	return result;
}

/* Returns the client's session with a reference, live or not, or NULL. */
static struct profctl_session *get_session(struct client *client)
{
	struct profctl_session *session;

	mutex_lock(&client->lock);
	session = client->session;
	if (session)
		kref_get(&session->refs);
	mutex_unlock(&client->lock);
	return session;
}

static long device_ioctl(struct file *file, unsigned int command, unsigned long value)
{
	struct call call = { .client = file->private_data, .value = value };
	unsigned int number = command - FIRST_VERB;
	const struct verb *verb;
	int result;

	if (number >= ARRAY_SIZE(verbs))
		return -ENOTTY;
	verb = &verbs[array_index_nospec(number, ARRAY_SIZE(verbs))];
	if (verb->needs == NEEDS_NOTHING)
		return verb->run(&call);

	call.session = get_session(call.client);
	if (!call.session)
		return -ENOENT;
	result = run_on_session(verb, &call);
	profctl_session_put(call.session);
	return result;
}

static __poll_t device_poll(struct file *file, struct poll_table_struct *table)
{
	struct profctl_session *session;
	__poll_t events = 0;

	poll_wait(file, &profctl_pollers, table);
	session = get_session(file->private_data);
	if (!session)
		return EPOLLHUP;

	if (atomic_read(&session->codes.tables_wanted))
		events |= EPOLLIN | EPOLLRDNORM;
	if (test_bit(PROFCTL_SIGNAL_TARGET_EXITED, &session->raised))
		events |= EPOLLPRI;
	if (!READ_ONCE(session->live))
		events = EPOLLHUP;
	profctl_session_put(session);
	return events;
}

static int device_open(struct inode *inode, struct file *file)
{
	struct client *client = kzalloc(sizeof(*client), GFP_KERNEL_ACCOUNT);

	if (!client)
		return -ENOMEM;
	mutex_init(&client->lock);
	file->private_data = client;
	return stream_open(inode, file);
}

static int device_release(struct inode *inode, struct file *file)
{
	struct client *client = file->private_data;
	struct profctl_session *session = client->session;

	if (session) {
		mutex_lock(&session->lock);
		if (session->holder == client)
			end_snapshot(session);
		if (session->live && client->binds)
			profctl_session_free(session);
		mutex_unlock(&session->lock);
		profctl_session_put(session);
	}
	mutex_destroy(&client->lock);
	kfree(client);
	return 0;
}

static const struct file_operations device_operations = {
	.owner = THIS_MODULE,
	.open = device_open,
	.release = device_release,
	.poll = device_poll,
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = PROFCTL_DEVICE_NAME,
	.fops = &device_operations,
	.mode = 0600,
};

int __init profctl_device_init(void)
{
	return misc_register(&device);
}

void profctl_device_exit(void)
{
	misc_deregister(&device);
}
