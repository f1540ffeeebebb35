// SPDX-License-Identifier: GPL-2.0-only
/*
 * The generic netlink family. Notices are unicast to subscribers, because a multicast group cannot
 * be limited to a session's owner.
 */

#include <linux/module.h>
#include <linux/slab.h>
#include <net/genetlink.h>
#include <net/sock.h>

#include "netlink.h"
#include "registry.h"
#include "session.h"

#define MAX_SUBSCRIBERS 16

/*
 * It holds a reference to @socket. The kernel frees a closing socket's port before it tells of the
 * release, so for a moment @port may be another socket's, and only @socket says who is meant.
 */
struct subscriber {
	struct list_head list;
	struct sock *socket;
	u32 port;
	u32 session;
};

static LIST_HEAD(subscribers);
static DEFINE_MUTEX(subscribers_lock);
static struct genl_family family;

static struct profctl_viewer sender_of(const struct sk_buff *request)
{
	return profctl_viewer_of_opener(NETLINK_CB(request).sk->sk_socket->file);
}

struct listing {
	struct sk_buff *reply;
	struct netlink_callback *callback;
};

static int list_session(struct profctl_session *session, void *data)
{
	struct netlink_callback *callback = ((struct listing *)data)->callback;
	struct sk_buff *reply = ((struct listing *)data)->reply;
	struct profctl_status status;
	void *header;

	header = genlmsg_put(reply, NETLINK_CB(callback->skb).portid, callback->nlh->nlmsg_seq,
			     &family, NLM_F_MULTI, PROFCTL_CMD_GET_SESSIONS);
	if (!header)
		return -EMSGSIZE;

	profctl_session_describe(session, &status);
	profctl_tally_describe_live(session, &status);
	if (nla_put(reply, PROFCTL_ATTR_STATUS, sizeof(status), &status)) {
		genlmsg_cancel(reply, header);
		return -EMSGSIZE;
	}
	genlmsg_end(reply, header);
	callback->args[0] = session->id;
	return 0;
}

/* Called again, to go on after the last session listed, until it adds nothing. */
static int get_sessions(struct sk_buff *reply, struct netlink_callback *callback)
{
	struct profctl_viewer viewer = sender_of(callback->skb);
	struct listing listing = { reply, callback };
	int err = profctl_registry_visit_all(&viewer, callback->args[0], list_session, &listing);

	return reply->len ?: err;
}

static int check_subscriber(const struct subscriber *new)
{
	const struct subscriber *old;
	unsigned int count = 0;

	list_for_each_entry(old, &subscribers, list) {
		if (old->session != new->session)
			continue;
		if (old->socket == new->socket)
			return -EEXIST;
		count++;
	}
	return count < MAX_SUBSCRIBERS ? 0 : -EUSERS;
}

static int add_subscriber(struct profctl_session *session, void *data)
{
	struct subscriber *subscriber = data;
	int err;

	mutex_lock(&subscribers_lock);
	err = check_subscriber(subscriber);
	if (!err) {
		sock_hold(subscriber->socket);
		list_add(&subscriber->list, &subscribers);
	}
	mutex_unlock(&subscribers_lock);
	return err;
}

static int subscribe(struct sk_buff *request, struct genl_info *info)
{
	struct profctl_viewer viewer = sender_of(request);
	struct subscriber *subscriber;
	int err;

	if (GENL_REQ_ATTR_CHECK(info, PROFCTL_ATTR_SESSION))
		return -EINVAL;
	subscriber = kzalloc(sizeof(*subscriber), GFP_KERNEL_ACCOUNT);
	if (!subscriber)
		return -ENOMEM;
	subscriber->socket = NETLINK_CB(request).sk;
	subscriber->port = info->snd_portid;
	subscriber->session = nla_get_u32(info->attrs[PROFCTL_ATTR_SESSION]);

	err = profctl_registry_visit_one(&viewer, subscriber->session, "", add_subscriber,
					 subscriber);
	if (err)
		kfree(subscriber);
	return err;
}

static bool has_left(const struct subscriber *subscriber)
{
	return sock_flag(subscriber->socket, SOCK_DEAD);
}

static void send_notice(const struct subscriber *to, enum profctl_notice notice, u32 module)
{
	struct sk_buff *message = genlmsg_new(3 * nla_total_size(sizeof(u32)), GFP_KERNEL);
	void *header;

	if (!message)
		return;
	header = genlmsg_put(message, to->port, 0, &family, 0, PROFCTL_CMD_NOTIFY);
	if (!header || nla_put_u32(message, PROFCTL_ATTR_SESSION, to->session) ||
	    nla_put_u32(message, PROFCTL_ATTR_NOTICE, notice) ||
	    (module && nla_put_u32(message, PROFCTL_ATTR_MODULE, module)) || has_left(to)) {
		nlmsg_free(message);
		return;
	}
	genlmsg_end(message, header);
	/* It does not wait: a subscriber that does not read loses notices. */
	genlmsg_unicast(sock_net(to->socket), message, to->port);
}

void profctl_netlink_notify(const struct profctl_session *session, enum profctl_notice notice,
			    u32 module)
{
	const struct subscriber *subscriber;

	mutex_lock(&subscribers_lock);
	list_for_each_entry(subscriber, &subscribers, list) {
		if (subscriber->session == session->id)
			send_notice(subscriber, notice, module);
	}
	mutex_unlock(&subscribers_lock);
}

/* Removes the subscribers to session @id, which may be 0, and all that have left. */
static void remove_subscribers(u32 id)
{
	struct subscriber *subscriber, *next;

	mutex_lock(&subscribers_lock);
	list_for_each_entry_safe(subscriber, next, &subscribers, list) {
		if (subscriber->session == id || has_left(subscriber)) {
			list_del(&subscriber->list);
			sock_put(subscriber->socket);
			kfree(subscriber);
		}
	}
	mutex_unlock(&subscribers_lock);
}

void profctl_netlink_forget(const struct profctl_session *session)
{
	remove_subscribers(session->id);
}

static int socket_event(struct notifier_block *block, unsigned long event, void *data)
{
	const struct netlink_notify *socket = data;

	if (event == NETLINK_URELEASE && socket->protocol == NETLINK_GENERIC)
		remove_subscribers(0);
	return NOTIFY_DONE;
}

static struct notifier_block socket_notifier = { .notifier_call = socket_event };

static const struct nla_policy subscribe_policy[] = {
	[PROFCTL_ATTR_SESSION] = { .type = NLA_U32 },
};

static const struct genl_ops operations[] = {
	{
		.cmd = PROFCTL_CMD_GET_SESSIONS,
		.dumpit = get_sessions,
	},
	{
		.cmd = PROFCTL_CMD_SUBSCRIBE,
		.doit = subscribe,
		.policy = subscribe_policy,
		.maxattr = ARRAY_SIZE(subscribe_policy) - 1,
	},
};

static struct genl_family family __ro_after_init = {
	.name = PROFCTL_GENL_NAME,
	.version = PROFCTL_GENL_VERSION,
	.module = THIS_MODULE,
	.ops = operations,
	.n_ops = ARRAY_SIZE(operations),
	.netnsok = true,
	.parallel_ops = true,
};

int __init profctl_netlink_init(void)
{
	int err = netlink_register_notifier(&socket_notifier);

	if (err)
		return err;
	err = genl_register_family(&family);
	if (err)
		netlink_unregister_notifier(&socket_notifier);
	return err;
}

void profctl_netlink_exit(void)
{
	genl_unregister_family(&family);
	netlink_unregister_notifier(&socket_notifier);
}
