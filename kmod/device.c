// SPDX-License-Identifier: GPL-2.0-only
/* /dev/profctl: arguments and dispatch. */

#include <linux/compat.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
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

static int ioctl_version(void __user *argument)
{
	struct profctl_version version = {
		.abi = PROFCTL_ABI_VERSION,
		.features = PROFCTL_FEATURE_STACKS | PROFCTL_FEATURE_HOOKS |
			    PROFCTL_FEATURE_COUNTERS | PROFCTL_FEATURE_OFF_CPU |
			    PROFCTL_FEATURE_CGROUP | PROFCTL_FEATURE_REGIONS,
		.release = PROFCTL_VERSION,
	};

	return write_result(argument, &version, sizeof(version), VERSION_MIN_SIZE);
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

static int ioctl_init(struct client *client, const void __user *argument)
{
	struct profctl_session *session;
	struct profctl_init init;
	int err;

	err = read_argument(&init, sizeof(init), argument, INIT_MIN_SIZE);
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

static int ioctl_attach(struct client *client, const void __user *argument)
{
	struct profctl_viewer viewer = profctl_viewer_of_current();
	struct profctl_session *session;
	struct profctl_attach attach;
	int err;

	err = read_argument(&attach, sizeof(attach), argument, ATTACH_MIN_SIZE);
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

static int ioctl_regions(const void __user *argument)
{
	struct region_request request = {};
	int err;

	err = read_argument(&request.regions, sizeof(request.regions), argument, REGIONS_MIN_SIZE);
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

static int ioctl_status(struct profctl_session *session, void __user *argument)
{
	struct profctl_status status;
	int err;

	err = lock_session(session);
	if (err)
		return err;
	profctl_session_describe(session, &status);
	profctl_tally_describe_live(session, &status);
	mutex_unlock(&session->lock);
	return write_result(argument, &status, sizeof(status), STATUS_MIN_SIZE);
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

static int ioctl_dump(struct client *client, struct profctl_session *session, void __user *argument)
{
	struct profctl_dump dump;
	int err;

	err = read_argument(&dump, sizeof(dump), argument, DUMP_MIN_SIZE);
	if (err)
		return err;
	if (dump.flags & ~PROFCTL_DUMP_MODULES)
		return -EINVAL;

	err = lock_tables(session);
	if (err)
		return err;
	err = write_dump(client, session, &dump);
	unlock_tables(session);
	if (!err)
		err = write_result(argument, &dump, sizeof(dump), DUMP_MIN_SIZE);
	return !err && dump.length > dump.capacity ? -ENOSPC : err;
}

static int ioctl_open_module(struct profctl_session *session, unsigned long id)
{
	struct profctl_pin pin;
	int result;

	result = lock_session(session);
	if (result)
		return result;
	result = profctl_code_get_pin(session, id, &pin);
	mutex_unlock(&session->lock);
	if (result)
		return result;
	result = profctl_pin_open(&pin);
	path_put(&pin.path);
	return result;
}

static int ioctl_symbol(struct profctl_session *session, void __user *argument)
{
	struct profctl_symbol symbol;
	int err;

	if (!(session->config.flags & PROFCTL_VERBOSE))
		return -EPERM;
	err = read_argument(&symbol, sizeof(symbol), argument, SYMBOL_MIN_SIZE);
	if (!err)
		err = lock_session(session);
	if (err)
		return err;
	err = profctl_kernel_symbol(session, &symbol);
	mutex_unlock(&session->lock);
	return err ?: write_result(argument, &symbol, sizeof(symbol), SYMBOL_MIN_SIZE);
}

static int ioctl_load_table(struct profctl_session *session, const void __user *argument)
{
	struct profctl_load_table load;
	int err;

	err = read_argument(&load, sizeof(load), argument, LOAD_TABLE_MIN_SIZE);
	if (!err)
		err = lock_tables(session);
	if (err)
		return err;
	err = profctl_code_load_table(session, &load);
	unlock_tables(session);
	return err;
}

static int acknowledge(struct client *client, struct profctl_session *session,
		       unsigned long verdict)
{
	if (session->holder != client || verdict > PROFCTL_ACK_DISCARD)
		return -EINVAL;
	session->holder = NULL;
	if (verdict == PROFCTL_ACK_DISCARD)
		profctl_tally_discard_frozen(session);
	return 0;
}

/* ACK, CLEAR and SNAPSHOT. */
static int ioctl_change_tables(struct client *client, struct profctl_session *session,
			       unsigned int command, unsigned long value)
{
	int err = lock_tables(session);

	if (err)
		return err;
	if (command == PROFCTL_IOC_ACK) {
		err = acknowledge(client, session, value);
	} else if (session->holder) {
		err = -EBUSY;
	} else if (command == PROFCTL_IOC_CLEAR) {
		profctl_tally_clear(session);
	} else {
		profctl_tally_freeze(session);
		session->holder = client;
	}
	unlock_tables(session);
	return err;
}

/* FREE, ON, OFF and LEAVE, which no other caller can hold up. */
static int ioctl_control(struct profctl_session *session, unsigned int command)
{
	int result = lock_session(session);

	if (result)
		return result;
	if (command == PROFCTL_IOC_FREE)
		profctl_session_free(session);
	else if (command != PROFCTL_IOC_LEAVE)
		result = profctl_session_turn(session, command == PROFCTL_IOC_ON);
	else if (session->config.flags & PROFCTL_USER)
		profctl_scope_leave(session);
	else
		result = -EINVAL;
	mutex_unlock(&session->lock);
	return result;
}

static long session_ioctl(struct client *client, struct profctl_session *session,
			  unsigned int command, unsigned long value)
{
	void __user *argument = (void __user *)value;

	switch (command) {
	case PROFCTL_IOC_FREE:
	case PROFCTL_IOC_ON:
	case PROFCTL_IOC_OFF:
	case PROFCTL_IOC_LEAVE:
		return ioctl_control(session, command);
	case PROFCTL_IOC_ACK:
	case PROFCTL_IOC_CLEAR:
	case PROFCTL_IOC_SNAPSHOT:
		return ioctl_change_tables(client, session, command, value);
	case PROFCTL_IOC_DUMP:
		return ioctl_dump(client, session, argument);
	case PROFCTL_IOC_STATUS:
		return ioctl_status(session, argument);
	case PROFCTL_IOC_OPEN_MODULE:
		return ioctl_open_module(session, value);
	case PROFCTL_IOC_SYMBOL:
		return ioctl_symbol(session, argument);
	case PROFCTL_IOC_LOAD_TABLE:
		return ioctl_load_table(session, argument);
	default:
		return -ENOTTY;
	}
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
	struct client *client = file->private_data;
	struct profctl_session *session;
	long result;

	switch (command) {
	case PROFCTL_IOC_VERSION:
		return ioctl_version((void __user *)value);
	case PROFCTL_IOC_INIT:
		return ioctl_init(client, (void __user *)value);
	case PROFCTL_IOC_ATTACH:
		return ioctl_attach(client, (void __user *)value);
	case PROFCTL_IOC_REGIONS:
		return ioctl_regions((void __user *)value);
	}
	if (command < PROFCTL_IOC_INIT || command > PROFCTL_IOC_LEAVE)
		return -ENOTTY;

	session = get_session(client);
	if (!session)
		return -ENOENT;
	/* Only so that a freed session is reported ahead of a bad argument. */
	result = READ_ONCE(session->live) ? session_ioctl(client, session, command, value) :
					    -ENOENT;
	profctl_session_put(session);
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
			session->holder = NULL;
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
