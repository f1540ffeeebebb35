// SPDX-License-Identifier: MIT
#include "capture/loader.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "capture/refusal.h"
#include "capture/table_cache.h"
#include "languages/languages.h"
#include "operands/operands.h"
#include "unwind/compile.h"
#include "unwind/stock.h"

/* A machine that keeps starting new programs must not hold up a dump for ever. */
#define MAX_ROUNDS 64

#define RETRY_DELAY_US 100000

struct loader {
	struct session *session;
	struct stock *stock;
	GThread *thread;
	int stop_fd;
};

/* @flags are the session's. */
static struct code_tables compile(const struct session *session, struct stock *stock,
				  const struct code_module *module, uint32_t flags)
{
	struct code_tables tables = {};
	int fd;

	if (module->info.kind == PROFCTL_MODULE_VDSO) {
		if (!(module->info.flags & PROFCTL_MODULE_COMPAT))
			tables.unwind = unwind_compile_vdso(NULL);
		return tables;
	}
	if (module->info.kind == PROFCTL_MODULE_ANON) {
		if (flags & PROFCTL_RECIPES && module->info.pid)
			tables.recipe = languages_recipe_of_process((pid_t)module->info.pid);
		return tables;
	}
	fd = code_open_file(&session->source, module);
	if (fd < 0)
		return tables;
	tables.unwind = stock_take(stock, fd) ?: table_cache_get(fd);
	if (flags & PROFCTL_RECIPES)
		tables.recipe = languages_recipe_of_file(fd);
	if (flags & PROFCTL_DATA)
		tables.operands = operands_compile(fd);
	close(fd);
	return tables;
}

static bool answer(struct session *session, struct stock *stock, const struct code_module *module,
		   uint32_t flags, GError **error)
{
	struct code_tables tables = compile(session, stock, module, flags);
	GBytes **parts[] = { &tables.operands, &tables.recipe, &tables.unwind };
	int cause = session_load_table(session, module->info.id, &tables);

	/* Deferred stacks wait for an answer, so a refusal is followed by less, and then by nothing. */
	for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
		g_autoptr(GBytes) dropped = g_steal_pointer(parts[i]);

		if (dropped && cause && cause != ENOSPC)
			cause = session_load_table(session, module->info.id, &tables);
	}
	/*
	 * EEXIST: another loader was first. ENXIO: the session was cleared. ENOSPC: there is no
	 * room for the table, which the dump reports.
	 */
	if (!cause || cause == EEXIST || cause == ENXIO || cause == ENOSPC)
		return true;
	return refusal_of_verb(cause, "give an unwind table to", error);
}

static bool serve_round(struct session *session, struct stock *stock, GError **error)
{
	g_autoptr(Dump) dump = session_modules(session, error);
	struct profctl_status status = { 0 };

	if (dump && !session_status(session, &status, error))
		return false;
	for (size_t i = 0; dump && i < dump->modules->len; i++) {
		const struct code_module *module = dump->modules->pdata[i];

		if (module->info.flags & PROFCTL_MODULE_WANTS_TABLE &&
		    !answer(session, stock, module, status.flags, error))
			return false;
	}
	return dump;
}

static bool wants_tables(const struct session *session)
{
	struct pollfd event = { .fd = session->fd, .events = POLLIN };

	return poll(&event, 1, 0) > 0 && event.revents & POLLIN;
}

bool loader_serve(struct session *session, GError **error)
{
	for (int round = 0; round < MAX_ROUNDS && wants_tables(session); round++) {
		if (!serve_round(session, NULL, error))
			return false;
	}
	return true;
}

/* Returns once a session is gone or @stop_fd, which may be -1, is readable. */
static void serve_until_stopped(struct session *first, struct stock *stock, int stop_fd)
{
	struct pollfd events[1 + PROFCTL_MAX_EVENTS] = { { .fd = stop_fd, .events = POLLIN },
							 { .fd = first->fd, .events = POLLIN } };
	nfds_t count = 2;

	for (struct session *session = first->further; session; session = session->further)
		events[count++] = (struct pollfd){ .fd = session->fd, .events = POLLIN };
	while (TEMP_FAILURE_RETRY(poll(events, count, -1)) > 0 && !events[0].revents) {
		const struct pollfd *event = events + 1;

		for (struct session *session = first; session;
		     session = session->further, event++) {
			if (event->revents & ~POLLIN)
				return;
			/* A failure that lasts is met again, and reported, by the dump. */
			if (event->revents && !serve_round(session, stock, NULL))
				g_usleep(RETRY_DELAY_US);
		}
		/*
		 * A daemon may now be idle for days, so it gives back the memory that compiling
		 * took.
		 */
		if (stop_fd < 0 && !wants_tables(first))
			malloc_trim(0);
	}
}

/* A tick that waits for its table keeps its stack, but not the frames that a runtime has elsewhere. */
static struct stock *stock_for(const struct profctl_status *status)
{
	struct stock *stock = stock_new(!(status->flags & PROFCTL_USER));
	g_autoptr(GArray) fds = status->pid && status->flags & PROFCTL_RECIPES ?
					languages_open_runtimes((pid_t)status->pid) :
					NULL;

	for (guint i = 0; fds && i < fds->len; i++) {
		int fd = g_array_index(fds, int, i);

		stock_add(stock, fd, table_cache_get(fd));
		close(fd);
	}
	return stock;
}

/* Lets go of the terminal, the pipes and the folder of whoever started this process. */
static bool become_daemon(struct session *session)
{
	int kept = STDERR_FILENO + 1;
	int null;

	prctl(PR_SET_NAME, "profctl-loader");
	/* They were opened in this order, so none takes the number of a later one. */
	for (; session; session = session->further)
		session->fd = dup2(session->fd, kept++);
	closefrom(kept);
	null = open("/dev/null", O_RDWR);
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		dup2(null, fd);
	if (null >= kept)
		close(null);
	return setsid() >= 0 && !chdir("/");
}

bool loader_detach(struct session *session, GError **error)
{
	g_autoptr(Session) own = NULL;
	g_autoptr(Stock) stock = NULL;
	struct profctl_status status;
	pid_t pid;

	if (!session_status(session, &status, error))
		return false;
	if (!(status.flags & PROFCTL_STACKS))
		return error_fail(error, "the session counts no stacks, so it needs no loader; "
					 "create one with 'profctl init --stacks'");
	/* A copy of the caller's descriptor would keep a bound session alive. */
	own = session_attach_id(status.id, error);
	if (!own)
		return false;

	stock = stock_for(&status);
	pid = fork();
	if (pid < 0)
		return error_fail(error, "cannot start the loader of unwind tables: %s",
				  g_strerror(errno));
	if (pid)
		return true;
	if (!become_daemon(own))
		_exit(EXIT_FAILURE);
	serve_until_stopped(own, stock, -1);
	_exit(EXIT_SUCCESS);
}

static void *run_thread(void *data)
{
	struct loader *loader = data;

	serve_until_stopped(loader->session, loader->stock, loader->stop_fd);
	return NULL;
}

struct loader *loader_start(struct session *session, GError **error)
{
	g_autofree struct loader *loader = g_new(struct loader, 1);
	struct profctl_status status;

	if (!session_status(session, &status, error))
		return NULL;
	loader->session = session;
	loader->stop_fd = eventfd(0, EFD_CLOEXEC);
	if (loader->stop_fd < 0) {
		error_fail(error, "cannot start the loader of unwind tables: %s",
			   g_strerror(errno));
		return NULL;
	}
	loader->stock = stock_for(&status);
	loader->thread = g_thread_try_new("profctl-loader", run_thread, loader, error);
	if (loader->thread)
		return g_steal_pointer(&loader);
	stock_free(loader->stock);
	close(loader->stop_fd);
	return NULL;
}

void loader_stop(struct loader *loader)
{
	eventfd_write(loader->stop_fd, 1);
	g_thread_join(loader->thread);
	stock_free(loader->stock);
	close(loader->stop_fd);
	g_free(loader);
}
