// SPDX-License-Identifier: MIT
#include "libprofctl/device.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "libprofctl/fail.h"

/* Pages that a dump does not reach cost nothing, and most dumps then take one call. */
#define FIRST_DUMP_CAPACITY (1U << 20)

int profctl_device_call(int fd, unsigned int request, unsigned long argument)
{
	return (int)TEMP_FAILURE_RETRY(ioctl(fd, request, argument));
}

static int call_with(int fd, unsigned int request, void *argument)
{
	return profctl_device_call(fd, request, (uintptr_t)argument);
}

int profctl_device_check_version(int fd, struct profctl_version *version)
{
	*version = (struct profctl_version){ .size = sizeof(*version) };
	if (call_with(fd, PROFCTL_IOC_VERSION, version) || version->abi != PROFCTL_ABI_VERSION)
		return fail_with(EPROTO);
	return 0;
}

int profctl_device_open(struct profctl_version *version)
{
	int fd = open(PROFCTL_DEVICE_PATH, O_RDWR | O_CLOEXEC);

	if (fd < 0)
		return fail_with(errno == ENOENT || errno == ENXIO ? ENODEV : errno);
	if (!profctl_device_check_version(fd, version))
		return fd;
	close_keeping_errno(fd);
	return -1;
}

int profctl_device_open_target(const struct profctl_options *options, int *target)
{
	*target = -1;
	if (options->init.flags & PROFCTL_CGROUP)
		*target = open(options->cgroup, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	else if (options->init.flags & PROFCTL_USER && options->pid &&
		 !profctl_options_list_targets(options))
		*target = (int)syscall(SYS_pidfd_open, options->pid, 0);
	else
		return 0;
	return *target < 0 ? -1 : 0;
}

/* Whether the process has exited, in which case its pid may by now be another's. */
static bool is_gone(int pidfd)
{
	return syscall(SYS_pidfd_send_signal, pidfd, 0, NULL, 0) && errno == ESRCH;
}

int profctl_device_init(int fd, const struct profctl_options *options, int target)
{
	struct profctl_init init = options->init;
	int result;

	init.size = sizeof(init);
	if (init.flags & PROFCTL_USER && !profctl_options_list_targets(options))
		init.pid = options->pid;
	if (init.nr_targets)
		init.targets = (uintptr_t)options->targets;
	if (init.names_size)
		init.names = (uintptr_t)options->names;
	if (init.flags & PROFCTL_CGROUP)
		init.cgroup_fd = target;
	if (init.nr_ranges)
		init.ranges = (uintptr_t)options->ranges;
	if (init.only_size)
		init.only = (uintptr_t)options->only;
	if (init.cpus_size)
		init.cpus = (uintptr_t)options->cpus;

	result = call_with(fd, PROFCTL_IOC_INIT, &init);
	if (!result && init.pid && is_gone(target)) {
		profctl_device_call(fd, PROFCTL_IOC_FREE, 0);
		result = fail_with(ESRCH);
	}
	if (target >= 0)
		close_keeping_errno(target);
	return result;
}

int profctl_device_attach(int fd, uint32_t id, const char *name)
{
	struct profctl_attach attach = { .size = sizeof(attach), .id = id };

	if (name) {
		if (!profctl_name_is_valid(name))
			return fail_with(EINVAL);
		memcpy(attach.name, name, strlen(name));
	}
	return call_with(fd, PROFCTL_IOC_ATTACH, &attach);
}

int profctl_device_status(int fd, struct profctl_status *status)
{
	*status = (struct profctl_status){ .size = sizeof(*status) };
	return call_with(fd, PROFCTL_IOC_STATUS, status);
}

void *profctl_device_dump(int fd, uint32_t flags, size_t *length)
{
	size_t capacity = FIRST_DUMP_CAPACITY;

	for (;;) {
		void *buffer = malloc(capacity);
		struct profctl_dump dump = {
			.size = sizeof(dump),
			.flags = flags,
			.buffer = (uintptr_t)buffer,
			.capacity = capacity,
		};

		if (!buffer)
			return NULL;
		if (!call_with(fd, PROFCTL_IOC_DUMP, &dump)) {
			*length = dump.length;
			return buffer;
		}
		free(buffer);
		if (errno != ENOSPC)
			return NULL;
		/* A session that is on grows between the calls. */
		capacity = dump.length + dump.length / 8;
	}
}

int profctl_device_symbol(int fd, uint32_t module, uint64_t offset, struct profctl_symbol *symbol)
{
	*symbol = (struct profctl_symbol){
		.size = sizeof(*symbol),
		.module = module,
		.offset = offset,
	};
	return call_with(fd, PROFCTL_IOC_SYMBOL, symbol);
}

int profctl_device_load_table(int fd, struct profctl_load_table load)
{
	load.size = sizeof(load);
	return call_with(fd, PROFCTL_IOC_LOAD_TABLE, &load);
}
