// SPDX-License-Identifier: MIT
#include "usage/exits.h"

#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <linux/acct.h>
#include <linux/taskstats.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>

#include "base/clock.h"

/* For about ten thousand exits. The thread empties it once in a while, and not at each. */
#define BUFFER_SIZE (8 << 20)
#define PAUSE_MS 50
/* The first that tells a thread's process. */
#define LEAST_VERSION 12

struct exits {
	struct nl_sock *socket;
	GThread *thread;
	int stop_fd;

	/* Guards the socket and what follows. */
	GMutex lock;
	GArray *readings;
	/* From the pid of a process that lives to its index there, plus one. */
	GHashTable *open;
	bool is_short;
};

static struct stats stats_of(const struct taskstats *task)
{
	uint64_t user = task->ac_utime * 1000, system = task->ac_stime * 1000,
		 exact = task->cpu_run_virtual_total;

	/* The two are counted in the scheduler's ticks, and so only tell how to part the exact time. */
	if (exact) {
		system = system ? (__uint128_t)exact * system / (user + system) : 0;
		user = exact - system;
	}
	return (struct stats){
		.known = ALL_STATS,
		.values = { [STAT_USER_NS] = user,
			    [STAT_SYSTEM_NS] = system,
			    [STAT_PEAK_BYTES] = task->hiwater_rss << 10,
			    [STAT_MINOR_FAULTS] = task->ac_minflt,
			    [STAT_MAJOR_FAULTS] = task->ac_majflt,
			    [STAT_VOLUNTARY_SWITCHES] = task->nvcsw,
			    [STAT_INVOLUNTARY_SWITCHES] = task->nivcsw,
			    [STAT_READ_BYTES] = task->read_char,
			    [STAT_WRITTEN_BYTES] = task->write_char,
			    [STAT_DISK_READ_BYTES] = task->read_bytes,
			    [STAT_DISK_WRITTEN_BYTES] = task->write_bytes },
	};
}

static void add_thread(struct exits *exits, const struct taskstats *task)
{
	guint number =
		GPOINTER_TO_UINT(g_hash_table_lookup(exits->open, GUINT_TO_POINTER(task->ac_tgid)));
	struct stats thread = stats_of(task);
	struct reading *reading;

	if (!number && exits->readings->len == EXITS_MAX) {
		exits->is_short = true;
		return;
	}
	if (!number) {
		struct reading first = { .pid = (pid_t)task->ac_tgid, .threads.known = ALL_STATS };

		number = g_array_append_val(exits->readings, first)->len;
		g_hash_table_insert(exits->open, GUINT_TO_POINTER(task->ac_tgid),
				    GUINT_TO_POINTER(number));
	}
	reading = &g_array_index(exits->readings, struct reading, number - 1);
	stats_sum(&reading->threads, &thread);
	reading->parent = (pid_t)task->ac_ppid;
	if (task->ac_pid == task->ac_tgid || !*reading->comm)
		memcpy(reading->comm, task->ac_comm, sizeof(reading->comm) - 1);
	if (!(task->ac_flag & AGROUP))
		return;
	/* It is read up to a pause later, which shifts both alike. */
	reading->end_ns = clock_ns(CLOCK_BOOTTIME);
	reading->start_ns = reading->end_ns - MIN(task->ac_tgetime * 1000, reading->end_ns);
	g_hash_table_remove(exits->open, GUINT_TO_POINTER(task->ac_tgid));
}

/* Any process can send to a netlink socket, but only the kernel from port 0. */
static int receive(struct nl_msg *message, void *exits)
{
	struct nlattr *outer = nlmsg_find_attr(nlmsg_hdr(message), GENL_HDRLEN,
					       TASKSTATS_TYPE_AGGR_PID);
	struct nlattr *inner =
		outer ? nla_find(nla_data(outer), nla_len(outer), TASKSTATS_TYPE_STATS) : NULL;
	struct taskstats task = {};

	if (inner && !nlmsg_get_src(message)->nl_pid)
		nla_memcpy(&task, inner, sizeof(task));
	/* A kernel thread has no memory. */
	if (task.version >= LEAST_VERSION && task.hiwater_vm)
		add_thread(exits, &task);
	return NL_OK;
}

static void drain(struct exits *exits)
{
	struct pollfd socket = { .fd = nl_socket_get_fd(exits->socket), .events = POLLIN };

	while (poll(&socket, 1, 0) > 0)
		exits->is_short |= nl_recvmsgs_default(exits->socket) < 0;
}

static void *run(void *data)
{
	struct exits *exits = data;
	struct pollfd events[] = { { .fd = exits->stop_fd, .events = POLLIN },
				   { .fd = nl_socket_get_fd(exits->socket), .events = POLLIN } };

	while (poll(events, G_N_ELEMENTS(events), -1) < 0 || !events->revents) {
		g_mutex_lock(&exits->lock);
		drain(exits);
		g_mutex_unlock(&exits->lock);
		poll(events, 1, PAUSE_MS);
	}
	return NULL;
}

/* The kernel forgets a listener once it finds its socket closed. */
static bool subscribe(struct nl_sock *socket)
{
	int family = genl_connect(socket) ?: genl_ctrl_resolve(socket, TASKSTATS_GENL_NAME),
	    size = BUFFER_SIZE;
	g_autofree char *cpus = NULL;
	struct nl_msg *message;

	if (family < 0 ||
	    setsockopt(nl_socket_get_fd(socket), SOL_SOCKET, SO_RCVBUFFORCE, &size, sizeof(size)) ||
	    !g_file_get_contents("/sys/devices/system/cpu/possible", &cpus, NULL, NULL))
		return false;
	nl_socket_disable_seq_check(socket);
	message = nlmsg_alloc();
	if (!message)
		return false;
	genlmsg_put(message, NL_AUTO_PORT, NL_AUTO_SEQ, family, 0, 0, TASKSTATS_CMD_GET,
		    TASKSTATS_GENL_VERSION);
	nla_put_string(message, TASKSTATS_CMD_ATTR_REGISTER_CPUMASK, g_strchomp(cpus));
	return !nl_send_sync(socket, message);
}

struct exits *exits_listen(void)
{
	struct exits *exits = g_new(struct exits, 1);

	*exits = (struct exits){
		.socket = nl_socket_alloc(),
		.stop_fd = eventfd(0, EFD_CLOEXEC),
		.readings = g_array_new(FALSE, FALSE, sizeof(struct reading)),
		.open = g_hash_table_new(NULL, NULL),
	};
	g_mutex_init(&exits->lock);
	if (exits->socket && exits->stop_fd >= 0 && subscribe(exits->socket)) {
		nl_socket_modify_cb(exits->socket, NL_CB_VALID, NL_CB_CUSTOM, receive, exits);
		exits->thread = g_thread_try_new("profctl-exits", run, exits, NULL);
	}
	if (!exits->thread)
		g_clear_pointer(&exits, exits_close);
	return exits;
}

void exits_close(struct exits *exits)
{
	if (!exits)
		return;
	if (exits->thread) {
		eventfd_write(exits->stop_fd, 1);
		g_thread_join(exits->thread);
	}
	nl_socket_free(exits->socket);
	close(exits->stop_fd);
	g_array_unref(exits->readings);
	g_hash_table_unref(exits->open);
	g_mutex_clear(&exits->lock);
	g_free(exits);
}

GArray *exits_take(struct exits *exits, bool *is_short)
{
	GArray *readings;

	g_mutex_lock(&exits->lock);
	drain(exits);
	readings = exits->readings;
	*is_short = exits->is_short;
	exits->readings = g_array_new(FALSE, FALSE, sizeof(struct reading));
	g_hash_table_remove_all(exits->open);
	exits->is_short = false;
	g_mutex_unlock(&exits->lock);
	return readings;
}
