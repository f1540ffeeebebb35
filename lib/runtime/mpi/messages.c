// SPDX-License-Identifier: MIT
/*
 * Messages from point to point. A send counts when it starts. A receive counts when it is complete,
 * as only its status tells how much came and from whom, but it is charged to the call that posted it.
 */
#include "mpi/requests.h"

/* Among the peers that a wait has found, those of sends are kept apart from those of receives. */
#define NOBODY ((mpi_word)-1)
#define OF_SEND (1ULL << 32)

static int64_t bytes_of(const struct call *call, char count, char type)
{
	return library_bytes(call_count(call, count), call_handle(call, type));
}

static struct request describe(const struct call *call)
{
	struct communicator communicator = world_communicator(call_handle(call, 'c'));
	struct request request = {
		.sends = call_has(call, 'd') && call_int(call, 'd') != library.abi.proc_null,
		.receives = call_has(call, 's') && call_int(call, 's') != library.abi.proc_null,
		.is_persistent = call->type->flags & CALL_PERSISTENT,
		.receipt.communicator = communicator,
	};

	if (request.sends) {
		request.destination = world_peer(communicator, call_int(call, 'd'));
		request.channel = world_channel(communicator, call_int(call, 'g'));
		request.volume.sent = bytes_of(call, 'n', 't') *
				      (call_has(call, 'p') ? call_int(call, 'p') : 1);
		request.receipt.has_sent = request.volume.sent;
	}
	if (request.receives)
		request.source = world_peer(communicator, call_int(call, 's'));
	request.lacks_status = request.receives && call_has(call, 'h');
	if (request.lacks_status)
		request.asked = (struct arrival){ call_int(call, 's'), call_int(call, 'h'),
						  call_has(call, 'm') ? bytes_of(call, 'm', 'u') :
									bytes_of(call, 'n', 't') };
	return request;
}

static void start(struct call *call, struct request *request)
{
	request->is_active = true;
	request->receipt.posted_ns = call->start_ns;
	if (request->is_collective)
		account_volume(call, request->volume);
	if (request->sends)
		account_send(call, request->destination, request->channel, request->volume.sent);
}

static void post_receive(struct call *call, struct request *request)
{
	if (request->receives)
		request->receipt.site = account_site(call, request->source);
}

static void keep(const struct call *call, const struct request *request)
{
	if (request->sends || request->receives)
		requests_add(library_handle_at(call_pointer(call, 'q'), 0), request);
}

static int32_t source_in_status(const struct call *call, struct communicator communicator)
{
	return world_peer(communicator, library_source(call_pointer(call, 'S')));
}

/* The rest of a call whose sends have been counted. */
static void receive_or_keep(struct call *call, struct request *request)
{
	if (call_has(call, 'q')) {
		post_receive(call, request);
		keep(call, request);
	} else if (request->receives) {
		request->source = source_in_status(call, request->receipt.communicator);
		post_receive(call, request);
		account_receive(call, &request->receipt, library_arrival(call_pointer(call, 'S')));
	}
}

void messages_count(struct call *call)
{
	struct request request = describe(call);

	if (request.is_persistent) {
		keep(call, &request);
		return;
	}
	start(call, &request);
	receive_or_keep(call, &request);
}

void messages_count_probe(struct call *call)
{
	struct request request = describe(call);

	call->found_nothing = call_has(call, 'f') && !call_result(call, 'f');
	if (!request.receives)
		return;
	if (!call->found_nothing)
		request.source = source_in_status(call, request.receipt.communicator);
	account_site(call, request.source);
	if (call_has(call, 'x') && !call->found_nothing) {
		start(call, &request);
		requests_add(library_handle_at(call_pointer(call, 'x'), 0), &request);
	}
}

static bool take(const struct call *call, int index, struct request *request)
{
	return index >= 0 && index < call->nr_handles &&
	       requests_take(call->handles[index], call->requests_mark, request);
}

void messages_count_matched(struct call *call)
{
	struct request request;

	if (take(call, 0, &request))
		receive_or_keep(call, &request);
}

void messages_count_start(struct call *call)
{
	struct request request;

	for (int i = 0; i < call->nr_handles; i++) {
		if (!take(call, i, &request))
			continue;
		start(call, &request);
		/* They start in the order of the array. */
		request.receipt.posted_ns += i;
		post_receive(call, &request);
		/* Open MPI may put a new request in the place of one that is still in use. */
		requests_add(library_handle_at(call_pointer(call, 'Q'), i), &request);
	}
	if (call->nr_handles > 1)
		call->site = NULL;
}

void messages_drop_freed(struct call *call)
{
	const void *handles = call_pointer(call, call_has(call, 'x') ? 'x' : 'Q');
	struct request request;

	for (int i = 0; i < call->nr_handles; i++) {
		if (library_handle_at(handles, i) != call->handles[i])
			take(call, i, &request);
	}
}

static mpi_word as_peer(int32_t rank, mpi_word kind)
{
	return rank == MPI_NO_PEER ? NOBODY : kind | rank;
}

/* Returns whom it was with. */
static mpi_word complete(struct call *call, int index, const void *status)
{
	struct request request;
	mpi_word peer = NOBODY;

	if (!take(call, index, &request))
		return NOBODY;
	if (request.is_active && request.receives)
		peer = as_peer(account_receive(call, &request.receipt,
					       request.lacks_status ? request.asked :
								      library_arrival(status)),
			       0);
	else if (request.is_active && request.sends)
		peer = as_peer(request.destination, OF_SEND);
	if (request.is_persistent) {
		request.is_active = false;
		requests_add(call->handles[index], &request);
	}
	return peer;
}

/* A program that polls for one request waits for its peer, as one that blocks does. */
static void count_vain_test(struct call *call)
{
	struct request request;

	call->found_nothing = true;
	if (call->nr_handles != 1 || !take(call, 0, &request))
		return;
	if (!request.is_collective)
		account_site(call, request.receives ? request.source : request.destination);
	requests_add(call->handles[0], &request);
}

static int count_completed(const struct call *call)
{
	if (call_has(call, 'f') && !call_result(call, 'f'))
		return 0;
	if (call_has(call, 'o'))
		return call_result(call, 'o');
	return call_has(call, 'i') ? call_result(call, 'i') >= 0 : call->nr_handles;
}

static int index_of_completed(const struct call *call, int nth)
{
	if (call_has(call, 'I'))
		return ((const int *)call_pointer(call, 'I'))[nth];
	return call_has(call, 'i') ? call_result(call, 'i') : nth;
}

/* MPI does not say which came last, so each has an equal share. Senders go before receivers. */
static void share_time(struct call *call, const mpi_word *peers, int count)
{
	int sources = 0, destinations = 0, left;
	uint64_t share;

	for (int i = 0; i < count; i++) {
		sources += peers[i] < OF_SEND;
		destinations += peers[i] >= OF_SEND && peers[i] != NOBODY;
	}
	left = sources ?: destinations;
	share = left > 1 ? (call->end_ns - call->start_ns) / left : 0;
	for (int i = 0; left; i++) {
		if (peers[i] == NOBODY || (sources && peers[i] >= OF_SEND))
			continue;
		account_site(call, (int32_t)peers[i]);
		if (--left)
			account_share(call, share);
	}
}

void messages_count_completion(struct call *call)
{
	const char *statuses = call_pointer(call, 'S');
	int count = count_completed(call);

	if (count <= 0) {
		count_vain_test(call);
		return;
	}
	if (count > call->nr_handles)
		return;
	for (int i = 0; i < count; i++)
		call->peers[i] = complete(call, index_of_completed(call, i),
					  statuses + i * library.abi.status_size);
	share_time(call, call->peers, count);
}
