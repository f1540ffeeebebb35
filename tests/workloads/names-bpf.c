// SPDX-License-Identifier: MIT
/*
 * Usage: names-bpf STEP...
 *
 * Spins in BPF programs, whose loop calls a helper of the kernel. The steps:
 *
 *	filter=NAME	loads a socket filter, where the last program was if there was one
 *	fentry=NAME	loads a program that a trampoline calls in getppid()
 *	run		runs that program, or else a classic filter, which has no name
 *	unload		unloads it
 *	stop		stops until it is continued
 */
#include <err.h>
#include <fcntl.h>
#include <linux/bpf.h>
#include <linux/btf.h>
#include <linux/filter.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "workloads/spin.h"

#define SPIN_MS 250
#define MAX_BTF_SIZE (32 << 20)
#define MAX_TRIES 200

static int program = -1, link_fd = -1;
static const char *program_name = "classic";
/* The code of the last program. */
static uint64_t start, end;

static int bpf(int command, union bpf_attr attributes)
{
	int result = syscall(SYS_bpf, command, &attributes, sizeof(attributes));

	if (result < 0)
		err(1, "BPF command %d", command);
	return result;
}

static int load(union bpf_attr attributes, const char *name)
{
	const struct bpf_insn code[] = {
		{ BPF_ALU64 | BPF_MOV | BPF_K, 6, 0, 0, 300 },
		{ BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_get_prandom_u32 },
		{ BPF_ALU64 | BPF_DIV | BPF_K, 0, 0, 0, 3 },
		{ BPF_ALU64 | BPF_DIV | BPF_K, 0, 0, 0, 5 },
		{ BPF_ALU64 | BPF_DIV | BPF_K, 0, 0, 0, 7 },
		{ BPF_ALU64 | BPF_SUB | BPF_K, 6, 0, 0, 1 },
		{ BPF_JMP | BPF_JNE | BPF_K, 6, 0, -6, 0 },
		{ BPF_ALU64 | BPF_MOV | BPF_K, 0, 0, 0, 0 },
		{ BPF_JMP | BPF_EXIT, 0, 0, 0, 0 },
	};

	attributes.insns = (uintptr_t)code;
	attributes.insn_cnt = sizeof(code) / sizeof(*code);
	attributes.license = (uintptr_t) "GPL";
	strncpy(attributes.prog_name, name, sizeof(attributes.prog_name) - 1);
	program_name = name;
	return bpf(BPF_PROG_LOAD, attributes);
}

/* An address is free again only some time after its program was closed. */
static void load_filter(const char *name)
{
	for (int try = 0; try < MAX_TRIES; try++) {
		uint64_t address = 0;
		struct bpf_prog_info info = { .nr_jited_ksyms = 1,
					      .jited_ksyms = (uintptr_t)&address };
		union bpf_attr attributes = {};

		attributes.prog_type = BPF_PROG_TYPE_SOCKET_FILTER;
		program = load(attributes, name);
		bpf(BPF_OBJ_GET_INFO_BY_FD,
		    (union bpf_attr){ .info = { program, sizeof(info), (uintptr_t)&info } });
		if (!end || (address < end && start < address + info.jited_prog_len)) {
			start = address;
			end = address + info.jited_prog_len;
			return;
		}
		close(program);
		usleep(50000);
	}
	errx(1, "%s never got the last program's address", name);
}

static size_t size_of_type(const struct btf_type *type)
{
	/* What follows a type of each kind: once, and for each of its members. */
	static const unsigned char once[32] = {
		[BTF_KIND_INT] = 4,
		[BTF_KIND_ARRAY] = 12,
		[BTF_KIND_VAR] = 4,
		[BTF_KIND_DECL_TAG] = 4,
	}, each[32] = {
		[BTF_KIND_STRUCT] = 12,	   [BTF_KIND_UNION] = 12,   [BTF_KIND_ENUM] = 8,
		[BTF_KIND_FUNC_PROTO] = 8, [BTF_KIND_DATASEC] = 12, [BTF_KIND_ENUM64] = 12,
	};
	int kind = BTF_INFO_KIND(type->info);

	return sizeof(*type) + once[kind] + each[kind] * BTF_INFO_VLEN(type->info);
}

static uint32_t find_kernel_function(const char *name)
{
	FILE *file = fopen("/sys/kernel/btf/vmlinux", "re");
	struct btf_header *header = malloc(MAX_BTF_SIZE);
	const char *data;

	if (!file || !header || !fread(header, 1, MAX_BTF_SIZE, file))
		err(1, "the kernel's BTF");
	fclose(file);
	data = (const char *)header + header->hdr_len;
	for (uint32_t id = 1, offset = 0; offset < header->type_len; id++) {
		const struct btf_type *type = (const void *)(data + header->type_off + offset);

		if (BTF_INFO_KIND(type->info) == BTF_KIND_FUNC &&
		    !strcmp(data + header->str_off + type->name_off, name)) {
			free(header);
			return id;
		}
		offset += size_of_type(type);
	}
	errx(1, "the kernel has no %s", name);
}

#ifdef __aarch64__
#define GETPPID "__arm64_sys_getppid"
#else
#define GETPPID "__do_sys_getppid"
#endif

static void load_fentry(const char *name)
{
	union bpf_attr attributes = {}, attachment = {};

	attributes.prog_type = BPF_PROG_TYPE_TRACING;
	attributes.expected_attach_type = BPF_TRACE_FENTRY;
	attributes.attach_btf_id = find_kernel_function(GETPPID);
	program = load(attributes, name);
	attachment.raw_tracepoint.prog_fd = program;
	link_fd = bpf(BPF_RAW_TRACEPOINT_OPEN, attachment);
}

static int attach_classic(int socket)
{
	struct sock_filter code[200];
	const struct sock_fprog filter = { sizeof(code) / sizeof(*code), code };

	/* Each calls a helper, so that it has its share of the time on a kernel with checkers too. */
	for (int i = 0; i < filter.len; i++)
		code[i] = (struct sock_filter)BPF_STMT(BPF_LD | BPF_ABS,
						       SKF_AD_OFF + SKF_AD_RANDOM);
	code[filter.len - 1] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, 0);
	return setsockopt(socket, SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof(filter));
}

static NOT_INLINED void run_program(void)
{
	int pair[2];

	if (link_fd >= 0) {
		SPIN_ON(program_name, SPIN_MS, getppid());
		return;
	}
	if (socketpair(AF_UNIX, SOCK_DGRAM, 0, pair) ||
	    (program < 0 ?
		     attach_classic(pair[1]) :
		     setsockopt(pair[1], SOL_SOCKET, SO_ATTACH_BPF, &program, sizeof(program))))
		err(1, "a socket's filter");
	SPIN_ON(program_name, SPIN_MS, send(pair[0], "", 1, MSG_DONTWAIT));
	close(pair[0]);
	close(pair[1]);
}

static void unload(void)
{
	close(link_fd);
	close(program);
	link_fd = -1;
	program = -1;
	program_name = "classic";
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		const char *step = strsep(&argv[i], "=");

		if (!strcmp(step, "filter") && argv[i])
			load_filter(argv[i]);
		else if (!strcmp(step, "fentry") && argv[i])
			load_fentry(argv[i]);
		else if (!strcmp(step, "run"))
			run_program();
		else if (!strcmp(step, "unload"))
			unload();
		else if (!strcmp(step, "stop"))
			raise(SIGSTOP);
		else
			errx(2, "no such step: %s", step);
	}
	return 0;
}
