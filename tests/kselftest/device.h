/* SPDX-License-Identifier: MIT */
/* The device, as the tests of the module drive it: bare ioctls, with no library in between. */
#ifndef KSELFTEST_DEVICE_H
#define KSELFTEST_DEVICE_H

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/profctl.h>
#include <poll.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define PATIENCE_MS 20000
#define SMALL_MEMORY (1 << 20)
#define TABLES (PROFCTL_BOUND | PROFCTL_USEKP)
#define OWN_TABLES (TABLES | PROFCTL_USER)

/* Settings for INIT. The budget is small unless given, which makes INIT quick. */
#define SETTINGS(...) (&(struct profctl_init){ .size = sizeof(struct profctl_init), __VA_ARGS__ })

#define pointer(to) ((uint64_t)(uintptr_t)(to))

/* The ioctl's result, or the negative errno. */
#define call(fd, verb, argument) result_of(ioctl(fd, PROFCTL_IOC_##verb, argument))

/* For a step that is not under test: its failure ends the process, and so fails the test. */
#define must(expression) check_step(expression, #expression)

static inline long result_of(long result)
{
	return result < 0 ? -errno : result;
}

static inline long check_step(long result, const char *step)
{
	if (result < 0)
		err(EXIT_FAILURE, "%s", step);
	return result;
}

static inline int open_device(void)
{
	return must(open("/dev/" PROFCTL_DEVICE_NAME, O_RDWR | O_CLOEXEC));
}

static inline int init_on(int fd, struct profctl_init *init)
{
	init->memory = init->memory ?: SMALL_MEMORY;
	return call(fd, INIT, init);
}

static inline int new_session(struct profctl_init *init)
{
	int fd = open_device();

	must(init_on(fd, init));
	return fd;
}

static inline int start_session(struct profctl_init *init)
{
	int fd = new_session(init);

	must(call(fd, ON, 0));
	return fd;
}

/* What INIT says to these settings. No session is left. */
static inline int try_init(struct profctl_init *init)
{
	int fd = open_device(), result = init_on(fd, init);

	if (!result)
		must(call(fd, FREE, 0));
	close(fd);
	return result;
}

static inline int attach(int fd, uint32_t id, const char *name)
{
	struct profctl_attach request = { .size = sizeof(request), .id = id };

	memcpy(request.name, name, strlen(name));
	return call(fd, ATTACH, &request);
}

static inline struct profctl_status status_of(int fd)
{
	struct profctl_status status = { .size = sizeof(status) };

	must(call(fd, STATUS, &status));
	return status;
}

/* What poll() reports of @events, or a hang-up, within @ms. */
static inline int events_of(int fd, short events, int ms)
{
	struct pollfd entry = { fd, events };

	must(poll(&entry, 1, ms));
	return entry.revents;
}

#endif
