// SPDX-License-Identifier: MIT
#include "lib/tracee.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <elfutils/libdwfl.h>

#include "unwind/compile.h"

#define STACK_READ 4096

struct mapping {
	uint64_t start, end, offset;
	const char *path; /* interned */
};

struct tracee {
	pid_t pid;
	GArray *mappings; /* the executable ones */
	Dwfl *dwfl;
	bool dwfl_is_stale;
};

/* The top of the stack is read at once, since a system call for each word would take most of the time. */
struct profctl_unwind_memory {
	pid_t tid;
	uint64_t sp;
	size_t size;
	char top[STACK_READ];
};

bool profctl_unwind_read(struct profctl_unwind_memory *memory, __u64 address, __u64 *value)
{
	if (address >= memory->sp && address - memory->sp + sizeof(*value) <= memory->size) {
		memcpy(value, memory->top + (address - memory->sp), sizeof(*value));
		return true;
	}
	errno = 0;
	*value = ptrace(PTRACE_PEEKDATA, memory->tid, address, NULL);
	return !errno;
}

static void open_memory(struct profctl_unwind_memory *memory, pid_t tid, uint64_t sp)
{
	ssize_t size = process_vm_readv(tid, &(struct iovec){ memory->top, STACK_READ }, 1,
					&(struct iovec){ (void *)sp, STACK_READ }, 1, 0);

	memory->tid = tid;
	memory->sp = sp;
	memory->size = MAX(size, 0);
}

static void prepare_child(void *traced)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (traced)
		ptrace(PTRACE_TRACEME, 0, NULL, NULL);
}

struct tracee *tracee_start(const char *const *argv, bool traced)
{
	struct tracee *tracee = g_new0(struct tracee, 1);
	GError *error = NULL;

	if (!g_spawn_async(NULL, (char **)argv, NULL,
			   G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL |
				   G_SPAWN_SEARCH_PATH,
			   prepare_child, traced ? tracee : NULL, &tracee->pid, &error))
		g_error("%s", error->message);
	if (traced)
		waitpid(tracee->pid, NULL, 0);
	tracee->mappings = g_array_new(FALSE, TRUE, sizeof(struct mapping));
	return tracee;
}

pid_t tracee_pid(const struct tracee *tracee)
{
	return tracee->pid;
}

void tracee_free(struct tracee *tracee)
{
	if (!waitpid(tracee->pid, NULL, WNOHANG)) {
		kill(tracee->pid, SIGKILL);
		while (waitpid(-1, NULL, __WALL) > 0)
			;
	}
	dwfl_end(tracee->dwfl);
	g_array_unref(tracee->mappings);
	g_free(tracee);
}

void tracee_read_maps(struct tracee *tracee)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/maps", tracee->pid);
	FILE *maps = fopen(path, "re");
	g_autofree char *line = NULL;
	guint count = 0;
	size_t size = 0;

	while (getline(&line, &size, maps) > 0) {
		struct mapping mapping, *old;
		char *next, *name = strpbrk(line, "/[");

		mapping.start = strtoull(line, &next, 16);
		mapping.end = strtoull(next + 1, &next, 16);
		if (next[strlen(" rw")] != 'x')
			continue;
		mapping.offset = strtoull(next + strlen(" rwxp"), NULL, 16);
		mapping.path = g_intern_string(name ? g_strchomp(name) : "");
		g_array_set_size(tracee->mappings, MAX(count + 1, tracee->mappings->len));
		old = &g_array_index(tracee->mappings, struct mapping, count++);
		tracee->dwfl_is_stale |= name && memcmp(old, &mapping, sizeof(mapping));
		*old = mapping;
	}
	g_array_set_size(tracee->mappings, count);
	fclose(maps);
}

static const struct mapping *find_mapping(const struct tracee *tracee, uint64_t address)
{
	for (guint i = 0; i < tracee->mappings->len; i++) {
		const struct mapping *mapping = &g_array_index(tracee->mappings, struct mapping, i);

		if (mapping->start <= address && address < mapping->end)
			return mapping;
	}
	return NULL;
}

bool tracee_has_code_at(const struct tracee *tracee, uint64_t address)
{
	return find_mapping(tracee, address);
}

static GBytes *compile(const char *path)
{
	GBytes *table;
	int fd;

	if (!strcmp(path, "[vdso]"))
		return unwind_compile_vdso(NULL);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	table = unwind_compile_file(fd, NULL);
	close(fd);
	return table;
}

static const void *find_table(const char *path)
{
	static GHashTable *tables;
	void *table;

	if (!tables)
		tables = g_hash_table_new(NULL, NULL);
	if (!g_hash_table_lookup_extended(tables, path, NULL, &table)) {
		table = compile(path);
		if (table && !profctl_unwind_validate(g_bytes_get_data(table, NULL),
						      g_bytes_get_size(table)))
			g_error("the table of %s is not valid", path);
		g_hash_table_insert(tables, (void *)path, table);
	}
	return table ? g_bytes_get_data(table, NULL) : NULL;
}

enum profctl_unwind_result tracee_step_by_table(struct profctl_unwind_cursor *cursor,
						const char *path, uint64_t offset,
						struct profctl_unwind_memory *memory)
{
	return profctl_unwind_step(cursor, find_table(path), offset, memory);
}

void tracee_walk(struct tracee *tracee, pid_t tid, const struct user_regs_struct *regs,
		 tracee_step *step, struct stack *stack)
{
	struct profctl_unwind_cursor cursor = cursor_of(regs);
	enum profctl_unwind_result result = PROFCTL_UNWIND_STEPPED;
	struct profctl_unwind_memory memory;

	open_memory(&memory, tid, SP_OF(regs));
	for (stack->depth = 0; result == PROFCTL_UNWIND_STEPPED && stack->depth < MAX_FRAMES;) {
		const struct mapping *mapping = find_mapping(tracee, cursor.ip);

		if (!mapping)
			break;
		stack->ips[stack->depth++] = cursor.ip;
		result = step(&cursor, mapping->path, cursor.ip - mapping->start + mapping->offset,
			      &memory);
	}
	stack->complete = result == PROFCTL_UNWIND_DONE;
}

static int find_no_debuginfo(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			     const char *path, const char *link, GElf_Word crc, char **found)
{
	return -1;
}

static Dwfl *get_dwfl(struct tracee *tracee)
{
	static const Dwfl_Callbacks callbacks = { .find_elf = dwfl_linux_proc_find_elf,
						  .find_debuginfo = find_no_debuginfo };

	if (!tracee->dwfl_is_stale)
		return tracee->dwfl;
	dwfl_end(tracee->dwfl);
	tracee->dwfl = dwfl_begin(&callbacks);
	if (dwfl_linux_proc_report(tracee->dwfl, tracee->pid) ||
	    dwfl_report_end(tracee->dwfl, NULL, NULL) ||
	    dwfl_linux_proc_attach(tracee->dwfl, tracee->pid, true))
		g_error("libdw cannot attach: %s", dwfl_errmsg(-1));
	tracee->dwfl_is_stale = false;
	return tracee->dwfl;
}

static bool has_fde(Dwfl *dwfl, Dwarf_Addr address)
{
	Dwfl_Module *module = dwfl_addrmodule(dwfl, address);
	g_autofree Dwarf_Frame *frame = NULL;
	Dwarf_Addr bias;
	Dwarf_CFI *cfi = module ? dwfl_module_eh_cfi(module, &bias) : NULL;

	return cfi && !dwarf_cfi_addrframe(cfi, address - bias, &frame);
}

static int add_libdw_frame(Dwfl_Frame *frame, void *data)
{
	struct stack *stack = data;
	bool interrupted;
	Dwarf_Addr ip;

	if (stack->depth == MAX_FRAMES || !dwfl_frame_pc(frame, &ip, &interrupted))
		return DWARF_CB_ABORT;
	stack->ips[stack->depth++] = ip;
	if (!has_fde(dwfl_thread_dwfl(dwfl_frame_thread(frame)), ip - !interrupted))
		return DWARF_CB_ABORT;
	return DWARF_CB_OK;
}

void tracee_walk_libdw(struct tracee *tracee, pid_t tid, struct stack *stack)
{
	stack->depth = 0;
	stack->complete = !dwfl_getthread_frames(get_dwfl(tracee), tid, add_libdw_frame, stack);
}

void tracee_print(struct tracee *tracee, const char *title, const struct stack *stack)
{
	printf("# %s (%s):\n", title, stack->complete ? "complete" : "incomplete");
	for (unsigned int i = 0; i < stack->depth; i++) {
		const struct mapping *mapping = find_mapping(tracee, stack->ips[i]);

		printf("#   %s+%#" PRIx64 "\n", mapping ? mapping->path : "",
		       stack->ips[i] - (mapping ? mapping->start - mapping->offset : 0));
	}
}
