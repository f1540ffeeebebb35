// SPDX-License-Identifier: MIT
/*
 * Each call has a hook under both of its names. Open MPI's bindings for Fortran call PMPI_Send() and
 * its like. MPICH's call MPI_Send(), except that those of mpi_f08 without a buffer call PMPI_Wait()
 * and its like. Only a thread's outermost call counts, so none counts twice.
 *
 * The hooks pass each call on as it came, but for a status where the program wants none.
 */
#include <string.h>
#include <sys/param.h>

#include "events/events.h"
#include "mpi/requests.h"

/* Requests of one call for which there is room on the stack. */
#define FEW_REQUESTS 16

/* MPI_ERR_BUFFER in both kinds. For a program that has found a hook, and has no MPI behind it. */
#define SOME_ERROR 1

typedef int mpi_function(mpi_word, mpi_word, mpi_word, mpi_word, mpi_word, mpi_word, mpi_word,
			 mpi_word, mpi_word, mpi_word, mpi_word, mpi_word, mpi_word);

struct hook {
	const char *name;
	enum mpi_call id;
	unsigned int nr_arguments;
	mpi_function *next;
};

/* What a call needs for each of its requests. Only its size counts: each member is an array. */
struct request_room {
	mpi_word handle;
	mpi_word peer;
	char status[MAX_STATUS_SIZE];
};

static struct call_type types[NR_MPI_CALLS] = {
#define CALL(name, shape, flags, signature) { SHAPE_##shape, flags, signature, {} },
#include "mpi/calls.def"
#undef CALL
};

static EVENTS_TLS bool is_inside;

static void find_places(void)
{
	for (struct call_type *type = types; type < types + NR_MPI_CALLS; type++) {
		for (uint8_t i = 0; type->signature[i]; i++) {
			if (type->signature[i] != '.')
				type->places[type->signature[i] - FIRST_LETTER] = i + 1;
		}
	}
}

/* Arguments beyond a function's own do it no harm. */
static int pass_on(mpi_function *next, const mpi_word *given)
{
	return next(given[0], given[1], given[2], given[3], given[4], given[5], given[6], given[7],
		    given[8], given[9], given[10], given[11], given[12]);
}

/* It is kept for the thread's next call, since a program may poll thousands of requests. */
static struct request_room *room_for_many(size_t count)
{
	static EVENTS_TLS struct request_room *room;
	static EVENTS_TLS size_t size;

	if (count * sizeof(*room) > size) {
		journal_unmap_private(room, size);
		room = journal_map_private(2 * count * sizeof(*room));
		size = room ? 2 * count * sizeof(*room) : 0;
	}
	return room;
}

/* Keeps the handles that the call will overwrite, and gives it statuses. False if there is no room. */
static bool prepare(struct call *call, struct request_room *few)
{
	char letter = call->type->shape == SHAPE_MATCHED ? 'x' : 'Q';
	int count = call_has(call, 'k') ? MAX(call_int(call, 'k'), 0) : 1;
	struct request_room *room = count <= FEW_REQUESTS ? few : room_for_many(count);

	if (!room)
		return false;
	call->handles = (mpi_word *)room;
	call->peers = call->handles + count;
	if (call_has(call, 'S') && call_word(call, 'S') == library.abi.status_ignore)
		call->arguments[call->type->places['S' - FIRST_LETTER] - 1] =
			(mpi_word)memset(call->peers + count, 0, (size_t)count * MAX_STATUS_SIZE);
	if (call_has(call, letter) && call_pointer(call, letter)) {
		call->nr_handles = count;
		call->requests_mark = requests_mark();
		for (int i = 0; i < count; i++)
			call->handles[i] = library_handle_at(call_pointer(call, letter), i);
	}
	return true;
}

static void count_one_sided(struct call *call)
{
	bool only_fetches = call_has(call, 'O') && call_handle(call, 'O') == library.abi.no_op;
	struct volume volume = {};

	if (call_int(call, 'd') == library.abi.proc_null)
		return;
	if (call->type->shape == SHAPE_ATOMIC)
		volume.received = library_bytes(1, call_handle(call, 't'));
	else if (call_has(call, 'm'))
		volume.received = library_bytes(call_count(call, 'm'), call_handle(call, 'u'));
	if (call_has(call, 't') && !only_fetches)
		volume.sent = library_bytes(call_has(call, 'n') ? call_count(call, 'n') : 1,
					    call_handle(call, 't'));
	account_volume(call, volume);
}

static void count_file(struct call *call)
{
	int64_t bytes = library_status_bytes(call_pointer(call, 'S'));

	account_volume(call, call->type->shape == SHAPE_FILE_READ ?
				     (struct volume){ .received = bytes } :
				     (struct volume){ .sent = bytes });
}

static void count_success(struct call *call)
{
	switch (call->type->shape) {
	case SHAPE_PLAIN:
	case SHAPE_INIT:
		break;
	case SHAPE_FINALIZE:
		account_round(call, world_communicator(library.abi.comm_world).group, false);
		break;
	case SHAPE_MESSAGE:
		messages_count(call);
		break;
	case SHAPE_PROBE:
		messages_count_probe(call);
		break;
	case SHAPE_MATCHED:
		messages_count_matched(call);
		break;
	case SHAPE_START:
		messages_count_start(call);
		break;
	case SHAPE_FREE:
		messages_drop_freed(call);
		break;
	case SHAPE_COMPLETE:
		messages_count_completion(call);
		break;
	case SHAPE_ONE_SIDED:
	case SHAPE_ATOMIC:
		count_one_sided(call);
		break;
	case SHAPE_FILE_READ:
	case SHAPE_FILE_WRITE:
		count_file(call);
		break;
	default:
		collectives_count(call);
	}
	/* Only the lines of a timeline need to tell one communicator of a group from another. */
	if (call_has(call, 'C') && account_has_timeline())
		world_add_communicator(library_handle_at(call_pointer(call, 'C'), 0));
}

static void count_failure(struct call *call)
{
	if (call->nr_handles)
		messages_drop_freed(call);
	journal_warn("Some calls of MPI returned an error. They are counted, but their bytes are "
		     "not.");
}

/* An error handler may throw an exception. A program that can has the unwinder, and we link none. */
__asm__(".weak _Unwind_Resume, __gcc_personality_v0");

static void leave(bool **inside)
{
	**inside = false;
}

static int record(struct call *call, struct request_room *few, mpi_function *next,
		  const struct arch_caller *caller)
{
	bool *inside __attribute__((cleanup(leave))) = &is_inside;
	int result;

	*inside = true;
	if (!prepare(call, few)) {
		journal_warn(
			"--mpi ran out of memory, so some calls are missing. Raise ulimit -v.");
		return pass_on(next, call->arguments);
	}
	call->start_ns = events_now();
	result = pass_on(next, call->arguments);
	call->end_ns = events_now();
	if (call->type->shape == SHAPE_INIT && !result) {
		find_places();
		account_setup();
		world_join();
	}
	if (!world_rank())
		return result;
	call->stack = events_stack(caller);
	(result ? count_failure : count_success)(call);
	account_call(call);
	if (call->type->shape == SHAPE_FINALIZE)
		world_leave();
	return result;
}

static int intercept(struct hook *hook, mpi_word first, va_list rest,
		     const struct arch_caller *caller)
{
	mpi_function *next = __atomic_load_n(&hook->next, __ATOMIC_RELAXED);
	const void *from = (const void *)caller->return_address;
	struct call call = { .id = hook->id, .type = &types[hook->id], .arguments = { first } };
	struct request_room few[FEW_REQUESTS];
	bool is_wanted;

	for (unsigned int i = 1; i < hook->nr_arguments; i++)
		call.arguments[i] = va_arg(rest, mpi_word);
	if (!next) {
		next = library_find(hook->name);
		if (!next)
			return SOME_ERROR;
		__atomic_store_n(&hook->next, next, __ATOMIC_RELAXED);
	}
	is_wanted = world_rank() ? !library_is_caller(from) : call.type->shape == SHAPE_INIT;
	return is_wanted && !is_inside ? record(&call, few, next, caller) :
					 pass_on(next, call.arguments);
}

/* Integers and pointers reach a variadic function just as they reach any other. */
#define HOOK(prefix, name, signature)                                                              \
	EVENTS_EXPORT int prefix##name(mpi_word first, ...);                                       \
	int prefix##name(mpi_word first, ...)                                                      \
	{                                                                                          \
		static struct hook hook = { #prefix #name, MPI_CALL_##name, sizeof(signature) - 1, \
					    NULL };                                                \
		va_list rest;                                                                      \
		int result;                                                                        \
		_Static_assert(sizeof(signature) - 1 <= MAX_ARGUMENTS, #name);                     \
		va_start(rest, first);                                                             \
		result = intercept(&hook, first, rest, EVENTS_CALLER);                             \
		va_end(rest);                                                                      \
		return result;                                                                     \
	}

#define CALL(name, shape, flags, signature) HOOK(MPI_, name, signature)
#include "mpi/calls.def"
#undef CALL

#define CALL(name, shape, flags, signature) HOOK(PMPI_, name, signature)
#include "mpi/calls.def"
