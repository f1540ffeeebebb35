// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "events/lifetime.h"
#include "events/settings.h"

#define TASKS "/proc/self/task/"

/* A JOURNAL_THREAD. */
struct thread {
	struct journal_thread saved;
	uint32_t older;
	bool has_ended;
};

/* A reference, with the generation of its journal in the high half. */
static EVENTS_TLS uint64_t own;
static uint64_t newest;

static pthread_key_t end_key;
static bool has_end_key;

static uint32_t unless_inherited(uint64_t tagged)
{
	return tagged >> 32 == journal_generation() ? (uint32_t)tagged : 0;
}

static void note_end(void *unused)
{
	struct thread *thread = journal_at(unless_inherited(own));

	if (thread) {
		prctl(PR_GET_NAME, thread->saved.name);
		__atomic_store_n(&thread->has_ended, true, __ATOMIC_RELAXED);
	}
}

/* Early, since only the first few keys can be set without malloc(). */
__attribute__((constructor)) static void create_end_key(void)
{
	has_end_key = !pthread_key_create(&end_key, note_end);
}

static uint32_t add_thread(void)
{
	struct thread *thread = journal_add(sizeof(*thread));
	uint64_t older = __atomic_load_n(&newest, __ATOMIC_ACQUIRE);

	if (!thread)
		return 0;
	thread->saved.tid = gettid();
	prctl(PR_GET_NAME, thread->saved.name);
	journal_publish(thread, JOURNAL_THREAD);
	own = (uint64_t)journal_generation() << 32 | journal_ref(thread);
	do {
		thread->older = unless_inherited(older);
	} while (!__atomic_compare_exchange_n(&newest, &older, own, false, __ATOMIC_ACQ_REL,
					      __ATOMIC_ACQUIRE));
	if (has_end_key)
		pthread_setspecific(end_key, thread);
	return own;
}

uint32_t events_thread(void)
{
	return unless_inherited(own) ?: add_thread();
}

uint32_t events_thread_label(void)
{
	static int by_thread = -1;

	if (__atomic_load_n(&by_thread, __ATOMIC_RELAXED) < 0)
		__atomic_store_n(&by_thread, !!events_setting(EVENTS_BY_THREAD_VARIABLE),
				 __ATOMIC_RELAXED);
	return __atomic_load_n(&by_thread, __ATOMIC_RELAXED) ? events_thread() : 0;
}

static void refresh_name(struct journal_thread *thread)
{
	char path[sizeof(TASKS "/comm") + EVENTS_DECIMAL_LENGTH], name[JOURNAL_NAME_SIZE] = "";
	ssize_t length;
	int fd;

	stpcpy(events_append_decimal(stpcpy(path, TASKS), thread->tid), "/comm");
	fd = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return;
	length = syscall(SYS_read, fd, name, sizeof(name));
	syscall(SYS_close, fd);
	if (length <= 0)
		return;
	/* In place of the newline. */
	name[length - 1] = '\0';
	memcpy(thread->name, name, sizeof(name));
}

void threads_refresh_names(void)
{
	uint32_t ref = unless_inherited(__atomic_load_n(&newest, __ATOMIC_ACQUIRE));
	int saved = errno;

	for (struct thread *thread = journal_at(ref); thread; thread = journal_at(thread->older)) {
		if (!__atomic_load_n(&thread->has_ended, __ATOMIC_RELAXED))
			refresh_name(&thread->saved);
	}
	errno = saved;
}
