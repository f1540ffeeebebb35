// SPDX-License-Identifier: MIT
/* The list of sessions and their notices, and who gets them. */

#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>

#include "harness.h"
#include "users.h"

/* A socket, and what has arrived on it. */
struct client {
	struct nl_sock *socket;
	int family;
	int error;
	struct profctl_status sessions[PROFCTL_MAX_SESSIONS];
	int nr_sessions;
	int notices[PROFCTL_NOTICE_TARGET_EXITED + 1];
	uint32_t last_module;
};

static int on_message(struct nl_msg *message, void *data)
{
	struct nlattr *attributes[PROFCTL_ATTR_MAX + 1];
	struct client *client = data;

	must(genlmsg_parse(nlmsg_hdr(message), 0, attributes, PROFCTL_ATTR_MAX, NULL));
	if (attributes[PROFCTL_ATTR_STATUS])
		nla_memcpy(&client->sessions[client->nr_sessions++],
			   attributes[PROFCTL_ATTR_STATUS], sizeof(struct profctl_status));
	if (attributes[PROFCTL_ATTR_NOTICE])
		client->notices[nla_get_u32(attributes[PROFCTL_ATTR_NOTICE])]++;
	if (attributes[PROFCTL_ATTR_MODULE])
		client->last_module = nla_get_u32(attributes[PROFCTL_ATTR_MODULE]);
	return NL_OK;
}

static int on_error(struct sockaddr_nl *from, struct nlmsgerr *error, void *client)
{
	((struct client *)client)->error = error->error;
	return NL_STOP;
}

static struct client *new_client(void)
{
	struct client *client = calloc(1, sizeof(*client));

	client->socket = nl_socket_alloc();
	must(genl_connect(client->socket));
	client->family = must(genl_ctrl_resolve(client->socket, PROFCTL_GENL_NAME));
	nl_socket_disable_seq_check(client->socket);
	nl_socket_modify_cb(client->socket, NL_CB_VALID, NL_CB_CUSTOM, on_message, client);
	nl_socket_modify_err_cb(client->socket, NL_CB_CUSTOM, on_error, client);
	return client;
}

/* Returns the kernel's error. An @id of 0 is left out. */
static int request(struct client *client, int command, int flags, uint32_t id)
{
	struct nl_msg *message = nlmsg_alloc();

	genlmsg_put(message, NL_AUTO_PORT, NL_AUTO_SEQ, client->family, 0, flags, command,
		    PROFCTL_GENL_VERSION);
	if (id)
		nla_put_u32(message, PROFCTL_ATTR_SESSION, id);
	client->error = 0;
	must(nl_send_auto(client->socket, message));
	nl_recvmsgs_default(client->socket);
	return client->error;
}

static int subscribe(struct client *client, uint32_t id)
{
	return request(client, PROFCTL_CMD_SUBSCRIBE, 0, id);
}

static struct client *list_sessions(void)
{
	struct client *client = new_client();

	must(request(client, PROFCTL_CMD_GET_SESSIONS, NLM_F_DUMP, 0));
	return client;
}

static bool receive(struct client *client, int ms)
{
	return events_of(nl_socket_get_fd(client->socket), POLLIN, ms) &&
	       nl_recvmsgs_default(client->socket) >= 0;
}

static bool await_notice(struct client *client, enum profctl_notice notice)
{
	while (!client->notices[notice] && receive(client, PATIENCE_MS))
		;
	return client->notices[notice];
}

TEST(every_session_is_listed_with_live_counts)
{
	int fd = start_session(SETTINGS(.flags = TABLES, .name = "first", .rate = 2000));
	struct client *list;

	for (int i = 1; i < PROFCTL_MAX_SESSIONS; i++)
		new_session(SETTINGS(.flags = PROFCTL_BOUND));
	spin(50);
	list = list_sessions();
	ASSERT_EQ(PROFCTL_MAX_SESSIONS, list->nr_sessions);
	EXPECT_STREQ("first", list->sessions[0].name);
	EXPECT_EQ(2000, list->sessions[0].rate);
	EXPECT_EQ(PROFCTL_STATE_ON, list->sessions[0].state);
	EXPECT_BETWEEN(list->sessions[0].ledger.user, 50, status_of(fd).ledger.user);
}

TEST(notices_reach_the_subscriber_alone)
{
	struct client *subscriber = new_client(), *other = new_client();
	pid_t target = held_child(spin(50));
	int fd = start_session(SETTINGS(.flags = OWN_TABLES, .pid = target));
	struct dump dump;

	ASSERT_EQ(0, subscribe(subscriber, status_of(fd).id));
	ASSERT_EQ(0, subscribe(other, status_of(new_session(SETTINGS(.flags = TABLES))).id));
	run_to_end(target);
	EXPECT_TRUE(await_notice(subscriber, PROFCTL_NOTICE_NEW_MODULE));
	EXPECT_TRUE(await_notice(subscriber, PROFCTL_NOTICE_TARGET_EXITED));
	dump = stop_and_dump(fd);
	EXPECT_NE(NULL, module_by_id(&dump, subscriber->last_module));
	EXPECT_FALSE(receive(other, 0));
}

TEST(a_table_that_fills_up_gives_one_notice)
{
	struct client *client = new_client();
	int fd = new_session(SETTINGS(.flags = TABLES | PROFCTL_BY_TIME,
				      .slice_ns = PROFCTL_MIN_SLICE_NS,
				      .memory = PROFCTL_MIN_MEMORY));

	ASSERT_EQ(0, subscribe(client, status_of(fd).id));
	must(call(fd, ON, 0));
	while (!(status_of(fd).state & PROFCTL_STATE_NEARLY_FULL))
		spin(50);
	spin(50);
	EXPECT_TRUE(await_notice(client, PROFCTL_NOTICE_NEARLY_FULL));
	while (receive(client, 50))
		;
	EXPECT_EQ(1, client->notices[PROFCTL_NOTICE_NEARLY_FULL]);
}

TEST(wrong_requests)
{
	uint32_t id = status_of(new_session(SETTINGS(.flags = PROFCTL_BOUND))).id;
	struct client *client = new_client();

	EXPECT_EQ(-EINVAL, subscribe(client, 0));
	EXPECT_EQ(-ENOENT, subscribe(client, id + 1));
	EXPECT_EQ(-EOPNOTSUPP, request(client, PROFCTL_CMD_NOTIFY, 0, id));
	EXPECT_EQ(0, subscribe(client, id));
	EXPECT_EQ(-EEXIST, subscribe(client, id));
}

TEST(subscribers_are_limited_and_go_with_their_socket)
{
	uint32_t id = status_of(new_session(SETTINGS(.flags = PROFCTL_BOUND))).id;
	struct client *last = NULL;

	for (int i = 0; i < 16; i++) {
		last = new_client();
		ASSERT_EQ(0, subscribe(last, id));
	}
	EXPECT_EQ(-EUSERS, subscribe(new_client(), id));
	nl_socket_free(last->socket);
	EXPECT_EQ(0, subscribe(new_client(), id));
}

TEST(another_user_neither_sees_nor_hears_a_session)
{
	uint32_t id = status_of(new_session(SETTINGS(.flags = TABLES))).id;

	become(BOB, CAPABILITY(PERFMON));
	new_session(SETTINGS(.flags = OWN_TABLES, .name = "his"));
	ASSERT_EQ(1, list_sessions()->nr_sessions);
	EXPECT_STREQ("his", list_sessions()->sessions[0].name);
	EXPECT_EQ(-ENOENT, subscribe(new_client(), id));
}

TEST_HARNESS_MAIN
