// SPDX-License-Identifier: MIT
/*
 * storm ACTOR SECONDS SEED: one kind of load on the module. It prints how many rounds it made, and
 * fails on a dump that does not balance or a result that the interface does not allow.
 */
#include <linux/genetlink.h>
#include <pthread.h>
#include <stdbool.h>
#include <sys/socket.h>

#include "kselftest/tables.h"

#define THREADS 4
#define FILES 3
#define COUNT(array) (sizeof(array) / sizeof(*(array)))

static __thread unsigned int seed;
static int files[FILES];
static time_t deadline;
static long rounds;

static unsigned int below(unsigned int limit)
{
	return rand_r(&seed) % limit;
}

static uint32_t sometimes(uint32_t bits)
{
	return below(2) ? bits : 0;
}

static int init_at_random(int fd)
{
	static const uint32_t events[] = {
		PROFCTL_EVENT_CPU_TIME,	 PROFCTL_EVENT_CPU_TIME,    PROFCTL_EVENT_OFF_CPU_TIME,
		PROFCTL_EVENT_WALL_TIME, PROFCTL_EVENT_PAGE_FAULTS, PROFCTL_EVENT_CONTEXT_SWITCHES,
		PROFCTL_EVENT_CYCLES
	};
	static const char names[] = "sto*\0modprobe";
	uint32_t flags = TABLES | sometimes(PROFCTL_USER) | sometimes(PROFCTL_USEDD) |
			 sometimes(PROFCTL_VERBOSE) |
			 sometimes(PROFCTL_DESCRIBE | PROFCTL_ARGUMENTS) |
			 sometimes(PROFCTL_STACKS | sometimes(PROFCTL_RECIPES)) |
			 sometimes(PROFCTL_NO_PIN) | sometimes(PROFCTL_BY_THREAD | PROFCTL_BY_TIME);
	uint32_t event = events[below(COUNT(events))];
	bool is_counted = event == PROFCTL_EVENT_PAGE_FAULTS ||
			  event == PROFCTL_EVENT_CONTEXT_SWITCHES;

	return init_on(fd,
		       SETTINGS(.flags = flags, .event = event,
				.period = is_counted			? 1 + below(20) :
					  event == PROFCTL_EVENT_CYCLES ? 500000 :
									  0,
				.names = pointer(names),
				.names_size = flags & PROFCTL_USER ? sometimes(sizeof(names)) : 0,
				.memory = PROFCTL_MIN_MEMORY << (2 + below(4))));
}

/* It fills the stores of excerpts with pieces of stacks. A session without the flag refuses it. */
static int load_greedy_recipe(int fd, uint32_t module)
{
	const int excerpt = PROFCTL_RECIPE_FIRST_FREE, length = excerpt + 1;
	const struct recipe recipe = RECIPE(OP(ADD, length, .value = 200),
					    OP(KEEP, excerpt, PROFCTL_RECIPE_SP, length, 2),
					    OP(FRAME, excerpt));
	struct profctl_load_table load = { sizeof(load), module, .recipe = pointer(&recipe),
					   .recipe_length = sizeof(recipe) };

	return call(fd, LOAD_TABLE, &load);
}

static int dump_and_answer(int fd)
{
	struct dump dump;
	int result = try_dump(fd, &dump);

	for (size_t i = 0; i < dump.nr_modules; i++) {
		struct profctl_load_table none = { sizeof(none), dump.modules[i]->id };

		close(call(fd, OPEN_MODULE, none.module));
		if (dump.modules[i]->flags & PROFCTL_MODULE_WANTS_TABLE &&
		    load_greedy_recipe(fd, none.module))
			call(fd, LOAD_TABLE, &none);
	}
	free_dump(&dump);
	return result;
}

/* Through a second file, which may be closed with a snapshot held. */
static int visit(int fd)
{
	struct profctl_status status = { .size = sizeof(status) };
	int other = open_device();
	int result = call(fd, STATUS, &status) ?: attach(other, status.id, "");

	result = result ?: call(other, SNAPSHOT, 0) ?: dump_and_answer(other);
	if (!result && below(2))
		result = call(other, ACK, below(2));
	close(other);
	return result;
}

static int any_verb(int fd)
{
	switch (below(16)) {
	case 0:
		return call(fd, FREE, 0);
	case 1 ... 3:
		return init_at_random(fd);
	case 4 ... 7:
		return call(fd, ON, 0);
	case 8:
		return call(fd, OFF, 0);
	case 9:
		return call(fd, CLEAR, 0);
	case 10 ... 11:
		return dump_and_answer(fd);
	case 12 ... 13:
		return visit(fd);
	case 14:
		return events_of(fd, POLLIN | POLLPRI, 1);
	default:
		spin(2);
		return 0;
	}
}

static void race_verbs(void)
{
	int result = any_verb(files[below(FILES)]);

	if (result < 0 && result != -ENOENT && result != -EBUSY && result != -EUSERS)
		errx(EXIT_FAILURE, "a verb failed: %s", strerror(-result));
}

/* Mostly zeros, so that some of it gets past the first checks. */
static void scramble(uint32_t *words, size_t count)
{
	static const uint32_t edges[] = { 1, 2, 4, 8, 64, 4096, 65536, INT32_MAX, UINT32_MAX };

	for (unsigned int changes = below(4); changes; changes--)
		words[below(count)] = below(2) ? edges[below(COUNT(edges))] : below(2048);
}

static void noisy_ioctl(void)
{
	static const uint32_t sizes[] = {
		[0x0] = sizeof(struct profctl_init),
		[0x4] = sizeof(struct profctl_dump),
		[0x6] = sizeof(struct profctl_version),
		[0x7] = sizeof(struct profctl_attach),
		[0x8] = sizeof(struct profctl_status),
		[0xc] = sizeof(struct profctl_symbol),
		[0xd] = sizeof(struct profctl_load_table),
		[0xf] = sizeof(struct profctl_regions),
		[0x11] = 0,
	};
	static __thread uint32_t data[1024];
	unsigned int number = below(COUNT(sizes));
	unsigned long command = PROFCTL_IOC_INIT + number;
	union {
		uint32_t words[1024];
		struct profctl_init init;
		struct profctl_attach attach;
		struct profctl_dump dump;
		struct profctl_load_table load;
	} argument = { { sizes[number] } };
	int result;

	scramble(data, 32);
	if (command == PROFCTL_IOC_INIT) {
		argument.init.flags = TABLES | below(2048);
		argument.init.ranges = argument.init.only = argument.init.cpus = pointer(data);
		argument.init.targets = argument.init.names = pointer(data);
	} else if (command == PROFCTL_IOC_LOAD_TABLE) {
		argument.load.table = pointer(data);
	}
	scramble(argument.words, sizes[number] ? sizes[number] / 4 : 1);
	/* Neither the guest's memory nor the sessions of other actors are ours to take. */
	if (command == PROFCTL_IOC_INIT) {
		argument.init.flags |= PROFCTL_BOUND;
		argument.init.memory = (argument.init.memory ?: SMALL_MEMORY) % (8 * SMALL_MEMORY) +
				       1;
		argument.init.rate %= PROFCTL_DEFAULT_RATE;
	} else if (command == PROFCTL_IOC_ATTACH) {
		argument.attach.id = -argument.attach.id & INT32_MAX << 1;
	}

	result = ioctl(files[below(FILES)], command, sizes[number] ? pointer(&argument) : below(8));
	if (command == PROFCTL_IOC_OPEN_MODULE && result >= 0)
		close(result);
}

struct message {
	struct nlmsghdr header;
	struct genlmsghdr generic;
	struct nlattr attribute;
	uint32_t payload[8];
};

static int family_of_module(int socket)
{
	struct message ask = { { 32, GENL_ID_CTRL, NLM_F_REQUEST },
			       { CTRL_CMD_GETFAMILY },
			       { NLA_HDRLEN + sizeof(PROFCTL_GENL_NAME), CTRL_ATTR_FAMILY_NAME } };
	struct message reply;

	memcpy(ask.payload, PROFCTL_GENL_NAME, sizeof(PROFCTL_GENL_NAME));
	must(send(socket, &ask, ask.header.nlmsg_len, 0));
	/* A notice that was on its way to the port's last owner may come first. */
	do
		must(recv(socket, &reply, sizeof(reply), 0));
	while (reply.header.nlmsg_type > GENL_ID_CTRL);
	/* The name comes first, and then the number. */
	if (reply.payload[2] != (CTRL_ATTR_FAMILY_ID << 16 | (NLA_HDRLEN + 2)))
		errx(EXIT_FAILURE, "the module has no netlink family: a reply of type %u",
		     reply.header.nlmsg_type);
	return (uint16_t)reply.payload[3];
}

static void noisy_netlink(void)
{
	int fd = must(socket(AF_NETLINK, SOCK_RAW, NETLINK_GENERIC)), family = family_of_module(fd);

	for (int i = 0; i < 8; i++) {
		struct message message = {
			{ 28, family,
			  NLM_F_REQUEST | sometimes(NLM_F_DUMP) | sometimes(NLM_F_ACK) },
			{ below(5), PROFCTL_GENL_VERSION },
			{ NLA_HDRLEN + 4, PROFCTL_ATTR_SESSION },
			{ 1 + below(64) },
		};

		scramble((uint32_t *)&message, sizeof(message) / 4);
		message.header.nlmsg_type = family;
		must(send(fd, &message, sizeof(message), 0));
		if (below(2))
			recv(fd, &message, sizeof(message), MSG_DONTWAIT);
	}
	close(fd);
}

static void make_noise(void)
{
	if (below(16))
		noisy_ioctl();
	else
		noisy_netlink();
}

static void churn(void)
{
	char path[32];
	void *code;

	switch (below(4)) {
	case 0:
		reap(in_child(spin(below(3))));
		break;
	case 1:
		reap(in_child(execl("/bin/true", "true", NULL)));
		break;
	case 2:
		code = make_anonymous_code();
		spin_at(code, 1);
		munmap(code, 1);
		break;
	default:
		snprintf(path, sizeof(path), "/tmp/storm-%d", gettid());
		code = make_code_file(path);
		unlink(path);
		spin_at(code, 1);
		munmap(code, 1);
	}
}

static const struct {
	const char *name;
	void (*round)(void);
} actors[] = { { "verbs", race_verbs }, { "noise", make_noise }, { "churn", churn } }, *actor;

static void *act(void *own_seed)
{
	seed = (uintptr_t)own_seed;
	while (time(NULL) <= deadline) {
		actor->round();
		__atomic_fetch_add(&rounds, 1, __ATOMIC_RELAXED);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[THREADS];

	for (size_t i = 0; argc == 4 && i < COUNT(actors); i++) {
		if (!strcmp(argv[1], actors[i].name))
			actor = &actors[i];
	}
	if (!actor)
		errx(2, "usage: storm verbs|noise|churn SECONDS SEED");
	deadline = time(NULL) + atol(argv[2]);
	for (int i = 0; i < FILES; i++)
		files[i] = open_device();
	for (long i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, act, (void *)(atol(argv[3]) * THREADS + i));
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	printf("%ld\n", rounds);
	return 0;
}
