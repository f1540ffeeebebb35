// SPDX-License-Identifier: MIT
/*
 * A JVM listens on a socket in its /tmp once it has had SIGQUIT while a file there asked for that.
 * Any other program dies of the signal, and a JVM that will not listen prints all its threads. So
 * much is checked first. The JVM's files are not trusted: no link in them leads out of its root.
 */
#include "collect/hotspot.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include <linux/openat2.h>

#include "target/proc.h"

#define PATIENCE_SECONDS 10
#define RETRY_MS 10
#define MAX_ANSWER 1024
#define REFUSING_OPTION "-XX:+DisableAttachMechanism"
/* The first character of this counter says whether the JVM listens. It is among the first. */
#define CAPABILITIES "sun.rt.jvmCapabilities"
#define MAX_COUNTERS_SIZE (64 << 10)
#define RESTART "; or start it under 'profctl record --jvm'"

struct hotspot {
	pid_t pid;
	pid_t own_pid; /* in its namespace */
	uid_t uid;
	gid_t gid;
	bool catches_quit;
	int pidfd, root, tmp;
	GPtrArray *files; /* names in @tmp, to be removed */
};

/* What comes before a counter's name. */
struct counter_head {
	int32_t size, name_offset, length;
	uint8_t type, flags, units, variability;
	int32_t data_offset;
};

static int open_in_root(const struct hotspot *jvm, const char *path, int flags)
{
	struct open_how how = { .flags = flags | O_CLOEXEC,
				.resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS };

	return (int)syscall(SYS_openat2, jvm->root, path, &how, sizeof(how));
}

/* The last of up to @count numbers after @key. */
static uint64_t status_number(const char *status, const char *key, int count, int base)
{
	char *text = strstr(status, key);
	uint64_t number = 0;

	for (text = text ? text + strlen(key) : ""; count && *text == '\t'; count--)
		number = strtoull(text, &text, base);
	return number;
}

static bool read_status(struct hotspot *jvm, GError **error)
{
	g_autofree char *status = proc_read(jvm->pid, PROC_WHOLE, "status");

	if (jvm->pidfd < 0 || !status)
		return error_fail(error, "there is no process %d", jvm->pid);
	jvm->uid = status_number(status, "\nUid:", 2, 10);
	jvm->gid = status_number(status, "\nGid:", 2, 10);
	jvm->own_pid = proc_inner_id(jvm->pid, jvm->pid);
	jvm->catches_quit = status_number(status, "\nSigCgt:", 1, 16) >> (SIGQUIT - 1) & 1;
	return !strcasestr(status, "\nState:\tT") ||
	       error_fail(error, "process %d is stopped; let it go on first", jvm->pid);
}

static bool open_folders(struct hotspot *jvm, GError **error)
{
	g_autofree char *root = g_strdup_printf("/proc/%d/root", jvm->pid);

	jvm->root = open(root, O_PATH | O_CLOEXEC);
	if (jvm->root < 0)
		return error_fail(error,
				  "cannot look into process %d: %s; run as its user, or with sudo",
				  jvm->pid, g_strerror(errno));
	jvm->tmp = open_in_root(jvm, HOTSPOT_TMP, O_PATH | O_DIRECTORY);
	return jvm->tmp >= 0 ||
	       error_fail(error, "cannot open the " HOTSPOT_TMP " of process %d: %s", jvm->pid,
			  g_strerror(errno));
}

static bool holds_text(pid_t pid, const char *file, const char *text)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, file), *words = NULL;
	size_t size;

	return g_file_get_contents(path, &words, &size, NULL) &&
	       memmem(words, size, text, strlen(text));
}

bool hotspot_was_given(pid_t pid, const char *option)
{
	return holds_text(pid, "cmdline", option) || holds_text(pid, "environ", option);
}

/* Options can come from files too. Then only the counters tell, if the JVM shares them. */
static bool counters_refuse(const struct hotspot *jvm, const char *maps)
{
	const char *start = strstr(maps, HOTSPOT_TMP "/hsperfdata_"), *name;
	g_autofree char *path = start ? g_strndup(start, strcspn(start, "\n")) : NULL;
	g_autofree char *bytes = g_malloc(MAX_COUNTERS_SIZE);
	int fd = path ? open_in_root(jvm, path, O_RDONLY | O_NONBLOCK | O_NOCTTY) : -1;
	struct counter_head head;
	ssize_t size, at;

	if (fd < 0)
		return false;
	size = pread(fd, bytes, MAX_COUNTERS_SIZE, 0);
	close(fd);
	name = size > 0 ? memmem(bytes, size, CAPABILITIES, sizeof(CAPABILITIES)) : NULL;
	at = name ? name - bytes - (ssize_t)sizeof(head) : -1;
	if (at < 0)
		return false;
	memcpy(&head, bytes + at, sizeof(head));
	at += head.data_offset;
	return at >= 0 && at < size && bytes[at] == '0';
}

static bool check_kind(const struct hotspot *jvm, GError **error)
{
	g_autofree char *maps = proc_read(jvm->pid, PROC_WHOLE, "maps");

	if (!maps || !strstr(maps, "/libjvm.so"))
		return error_fail(error, "process %d is no JVM; 'pgrep -a java' lists them",
				  jvm->pid);
	if (strstr(maps, "/libj9vm"))
		return error_fail(error, "process %d is OpenJ9, and --jvm needs HotSpot", jvm->pid);
	if (strstr(maps, "/ld-musl-"))
		return error_fail(error, "process %d uses musl, and the agent needs glibc",
				  jvm->pid);
	if (hotspot_was_given(jvm->pid, REFUSING_OPTION) || counters_refuse(jvm, maps))
		return error_fail(error,
				  "process %d takes no agent; remove " REFUSING_OPTION RESTART,
				  jvm->pid);
	return true;
}

struct hotspot *hotspot_open(pid_t pid, GError **error)
{
	g_autoptr(Hotspot) jvm = g_new(struct hotspot, 1);

	/* First, so that the signal cannot reach a later process of that number. */
	*jvm = (struct hotspot){ .pidfd = (int)syscall(SYS_pidfd_open, pid, 0),
				 .pid = pid,
				 .root = -1,
				 .tmp = -1,
				 .files = g_ptr_array_new_with_free_func(g_free) };
	if (!read_status(jvm, error) || !open_folders(jvm, error) || !check_kind(jvm, error))
		return NULL;
	return g_steal_pointer(&jvm);
}

void hotspot_close(struct hotspot *jvm)
{
	for (guint i = 0; i < jvm->files->len; i++)
		unlinkat(jvm->tmp, jvm->files->pdata[i], 0);
	g_ptr_array_unref(jvm->files);
	close(jvm->tmp);
	close(jvm->root);
	close(jvm->pidfd);
	g_free(jvm);
}

int hotspot_create_file(struct hotspot *jvm, const char *name, GError **error)
{
	int fd = openat(jvm->tmp, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (fd >= 0)
		g_ptr_array_add(jvm->files, g_strdup(name));
	if (fd >= 0 && (jvm->uid == geteuid() || !fchown(fd, jvm->uid, jvm->gid)))
		return fd;
	error_fail(error, "cannot create " HOTSPOT_TMP "/%s for process %d: %s" RESTART, name,
		   jvm->pid, g_strerror(errno));
	if (fd >= 0)
		close(fd);
	return -1;
}

/*
 * Old JVMs, and those in a user namespace, listen only to their own user. The system calls change
 * this thread alone.
 */
static int connect_as_its_user(const struct hotspot *jvm, int fd, const struct sockaddr_un *address)
{
	int dumpable = prctl(PR_GET_DUMPABLE), result;
	uid_t uid = geteuid();
	gid_t gid = getegid();

	syscall(SYS_setresgid, -1, jvm->gid, -1);
	syscall(SYS_setresuid, -1, jvm->uid, -1);
	result = connect(fd, (const struct sockaddr *)address, sizeof(*address));
	if (syscall(SYS_setresuid, -1, uid, -1) || syscall(SYS_setresgid, -1, gid, -1))
		g_error("cannot return to user %u: %s", uid, g_strerror(errno));
	prctl(PR_SET_DUMPABLE, dumpable);
	return result;
}

/* -1 unless it is the JVM itself that listens. */
static int connect_to(const struct hotspot *jvm)
{
	const struct timeval patience = { .tv_sec = PATIENCE_SECONDS };
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	socklen_t size = sizeof(struct ucred);
	struct ucred peer;

	snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d/.java_pid%d",
		 jvm->tmp, jvm->own_pid);
	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
	if (!connect_as_its_user(jvm, fd, &address) &&
	    !getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) && peer.pid == jvm->pid)
		return fd;
	close(fd);
	return -1;
}

static int start_listener(struct hotspot *jvm, GError **error)
{
	g_autofree char *request = g_strdup_printf(".attach_pid%d", jvm->own_pid);
	struct pollfd ended = { .fd = jvm->pidfd, .events = POLLIN };
	int fd;

	if (!jvm->catches_quit) {
		error_fail(error,
			   "process %d neither listens for agents nor handles the signal that asks "
			   "it to; wait until it has started" RESTART,
			   jvm->pid);
		return -1;
	}
	/* One may be left from a tool that was killed. */
	unlinkat(jvm->tmp, request, 0);
	fd = hotspot_create_file(jvm, request, error);
	if (fd < 0)
		return -1;
	close(fd);
	syscall(SYS_pidfd_send_signal, jvm->pidfd, SIGQUIT, NULL, 0);
	fd = -1;
	for (int left = PATIENCE_SECONDS * 1000 / RETRY_MS;
	     fd < 0 && left && poll(&ended, 1, RETRY_MS) <= 0; left--)
		fd = connect_to(jvm);
	if (fd < 0)
		error_fail(error,
			   "process %d did not begin to listen for agents; try again" RESTART,
			   jvm->pid);
	return fd;
}

char *hotspot_load_agent(struct hotspot *jvm, const char *path, const char *options, GError **error)
{
	/* The protocol's version, the command, and its three arguments. */
	const char *const words[] = { "1", "load", path, "true", options };
	g_autoptr(GString) request = g_string_new(NULL);
	int fd = connect_to(jvm);
	char answer[MAX_ANSWER];
	ssize_t size = -1;

	fd = fd < 0 ? start_listener(jvm, error) : fd;
	if (fd < 0)
		return NULL;
	for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
		g_string_append_len(request, words[i], (gssize)strlen(words[i]) + 1);
	if (send(fd, request->str, request->len, MSG_NOSIGNAL) == (ssize_t)request->len)
		size = recv(fd, answer, sizeof(answer), MSG_WAITALL);
	close(fd);
	if (size > 0)
		return g_strndup(answer, size);
	error_fail(error, "process %d did not answer the request to load an agent", jvm->pid);
	return NULL;
}
