// SPDX-License-Identifier: MIT
#include "capture/monitor.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>

#include "capture/refusal.h"

typedef struct nl_sock Socket;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Socket, nl_socket_free)

struct follower {
	monitor_notice_fn handle;
	void *data;
	bool stopped;
};

static const struct nla_policy policy[PROFCTL_ATTR_MAX + 1] = {
	[PROFCTL_ATTR_SESSION] = { .type = NLA_U32 },
	[PROFCTL_ATTR_NOTICE] = { .type = NLA_U32 },
	[PROFCTL_ATTR_MODULE] = { .type = NLA_U32 },
};

static bool fail(int result, GError **error)
{
	return error_fail(error, "cannot ask the kernel module over netlink: %s",
			  nl_geterror(result));
}

static struct nl_sock *connect_to_family(int *family, nl_recvmsg_msg_cb_t receive, void *data,
					 GError **error)
{
	g_autoptr(Socket) socket = nl_socket_alloc();
	int result = socket ? genl_connect(socket) : -NLE_NOMEM;

	if (!result)
		result = genl_ctrl_resolve(socket, PROFCTL_GENL_NAME);
	if (result == -NLE_OBJ_NOTFOUND) {
		refusal_of_device(ENODEV, NULL, error);
		return NULL;
	}
	if (result < 0) {
		fail(result, error);
		return NULL;
	}
	*family = result;
	nl_socket_modify_cb(socket, NL_CB_VALID, NL_CB_CUSTOM, receive, data);
	return g_steal_pointer(&socket);
}

/* Any process can send to a netlink socket, but only the kernel from port 0. */
static bool parse(struct nl_msg *message, struct nlattr **attributes)
{
	return !nlmsg_get_src(message)->nl_pid &&
	       !genlmsg_parse(nlmsg_hdr(message), 0, attributes, PROFCTL_ATTR_MAX, policy);
}

static int receive_status(struct nl_msg *message, void *data)
{
	struct nlattr *attributes[PROFCTL_ATTR_MAX + 1];
	struct profctl_status status = {};

	if (parse(message, attributes) && attributes[PROFCTL_ATTR_STATUS]) {
		nla_memcpy(&status, attributes[PROFCTL_ATTR_STATUS], sizeof(status));
		g_array_append_val(data, status);
	}
	return NL_OK;
}

static int compare_ids(const void *left, const void *right)
{
	const struct profctl_status *a = left, *b = right;

	return (a->id > b->id) - (a->id < b->id);
}

GArray *monitor_list(GError **error)
{
	g_autoptr(GArray) sessions = g_array_new(FALSE, FALSE, sizeof(struct profctl_status));
	int family, result;
	g_autoptr(Socket) socket = connect_to_family(&family, receive_status, sessions, error);

	if (!socket)
		return NULL;
	result = genl_send_simple(socket, family, PROFCTL_CMD_GET_SESSIONS, PROFCTL_GENL_VERSION,
				  NLM_F_DUMP);
	if (result >= 0)
		result = nl_recvmsgs_default(socket);
	if (result < 0) {
		fail(result, error);
		return NULL;
	}
	g_array_sort(sessions, compare_ids);
	return g_steal_pointer(&sessions);
}

static int receive_notice(struct nl_msg *message, void *data)
{
	struct nlattr *attributes[PROFCTL_ATTR_MAX + 1];
	struct follower *follower = data;
	struct nlattr *module;

	if (!parse(message, attributes) || !attributes[PROFCTL_ATTR_NOTICE])
		return NL_OK;
	module = attributes[PROFCTL_ATTR_MODULE];
	if (!follower->handle(nla_get_u32(attributes[PROFCTL_ATTR_NOTICE]),
			      module ? nla_get_u32(module) : 0, follower->data))
		follower->stopped = true;
	return NL_OK;
}

/* Its acknowledgement is read among the events, which may overtake it. */
static int subscribe(struct nl_sock *socket, int family, uint32_t id)
{
	struct nl_msg *message = nlmsg_alloc();
	int result = -NLE_NOMEM;

	if (message &&
	    genlmsg_put(message, NL_AUTO_PORT, NL_AUTO_SEQ, family, 0, 0, PROFCTL_CMD_SUBSCRIBE,
			PROFCTL_GENL_VERSION) &&
	    !nla_put_u32(message, PROFCTL_ATTR_SESSION, id))
		result = nl_send_auto(socket, message);
	nlmsg_free(message);
	nl_socket_disable_seq_check(socket);
	return result;
}

bool monitor_follow(struct session *session, monitor_notice_fn handle, void *data, GError **error)
{
	struct follower follower = { .handle = handle, .data = data };
	g_autoptr(Socket) socket = NULL;
	struct profctl_status status;
	int family, result;

	if (!session_status(session, &status, error))
		return false;
	socket = connect_to_family(&family, receive_notice, &follower, error);
	if (!socket)
		return false;

	result = subscribe(socket, family, status.id);
	/* NLE_NOMEM means that events were lost. They are only hints, so reading goes on. */
	while (!follower.stopped && (result >= 0 || result == -NLE_NOMEM)) {
		struct pollfd events[] = { { .fd = nl_socket_get_fd(socket), .events = POLLIN },
					   { .fd = session->fd } };

		if (TEMP_FAILURE_RETRY(poll(events, G_N_ELEMENTS(events), -1)) < 0)
			return fail(nl_syserr2nlerr(errno), error);
		if (!events[0].revents)
			return true;
		result = nl_recvmsgs_default(socket);
	}
	return follower.stopped || fail(result, error);
}
