// SPDX-License-Identifier: MIT
/*
 * What a collective sends and receives is what its buffers hold for this rank, whatever the library
 * moves to bring that about. MPI_IN_PLACE counts as the buffer that it stands for. An argument
 * that the standard calls insignificant in this rank may be junk, and is never looked at.
 */
#include "mpi/requests.h"

/* The letters of one direction. */
struct side {
	char count, counts, type, types;
};

static const struct side outgoing = { 'n', 'N', 't', 'T' };
static const struct side incoming = { 'm', 'M', 'u', 'U' };

static int64_t count_at(const struct call *call, const struct side *side, int index)
{
	if (!call_has(call, side->counts))
		return call_count(call, side->count);
	if (call->type->flags & CALL_LARGE)
		return ((const int64_t *)call_pointer(call, side->counts))[index];
	return ((const int *)call_pointer(call, side->counts))[index];
}

/* The bytes to or from one peer. */
static int64_t block(const struct call *call, const struct side *side, int index)
{
	mpi_word type = call_has(call, side->types) ?
				library_handle_at(call_pointer(call, side->types), index) :
				call_handle(call, side->type);

	return library_bytes(count_at(call, side, index), type);
}

static int64_t all_blocks(const struct call *call, const struct side *side, int count)
{
	bool has_types = call_has(call, side->types);
	int64_t sum = 0;

	if (!call_has(call, side->counts))
		return count ? count * block(call, side, 0) : 0;
	for (int i = 0; i < count; i++)
		sum += has_types ? block(call, side, i) : count_at(call, side, i);
	return has_types ? sum : library_bytes(sum, call_handle(call, side->type));
}

static bool is_in_place(const struct call *call, char buffer)
{
	return call_word(call, buffer) == library.abi.in_place;
}

static int64_t own_contribution(const struct call *call, const struct group *group)
{
	return is_in_place(call, 'b') ? block(call, &incoming, group->own_rank) :
					block(call, &outgoing, 0);
}

static struct volume rooted_volume(const struct call *call, const struct group *group)
{
	int root = call_int(call, 'r');
	bool is_root = root == (group->is_inter ? library.abi.root : group->own_rank);
	/* Between two groups, the root's own takes no part. */
	bool is_member = root >= 0;
	struct volume volume = {};

	switch (call->type->shape) {
	case SHAPE_BROADCAST:
		if (is_root || is_member)
			*(is_root ? &volume.sent : &volume.received) = block(call, &outgoing, 0);
		break;
	case SHAPE_REDUCE:
		volume.sent = is_member ? block(call, &outgoing, 0) : 0;
		volume.received = is_root ? block(call, &outgoing, 0) : 0;
		break;
	case SHAPE_GATHER:
		volume.sent = is_member ? own_contribution(call, group) : 0;
		volume.received = is_root ? all_blocks(call, &incoming, group->nr_peers) : 0;
		break;
	default:
		volume.sent = is_root ? all_blocks(call, &outgoing, group->nr_peers) : 0;
		if (is_member)
			volume.received = is_in_place(call, 'B') ?
						  block(call, &outgoing, group->own_rank) :
						  block(call, &incoming, 0);
	}
	return volume;
}

/* A grid has two places for each dimension. At its edge, one may stand for no rank. */
static struct volume grid_volume(const struct call *call, mpi_word handle)
{
	struct volume volume = {};
	int dimensions = 0;

	library.Cartdim_get(handle, &dimensions);
	for (int dimension = 0; dimension < dimensions; dimension++) {
		int neighbours[2];

		library.Cart_shift(handle, dimension, 1, &neighbours[0], &neighbours[1]);
		for (int i = 0; i < 2; i++) {
			if (neighbours[i] == library.abi.proc_null)
				continue;
			volume.sent += block(call, &outgoing, 2 * dimension + i);
			volume.received += block(call, &incoming, 2 * dimension + i);
		}
	}
	return volume;
}

static struct volume neighbor_volume(const struct call *call, const struct group *group)
{
	mpi_word handle = call_handle(call, 'c');
	int topology = 0, sources = 0, destinations = 0, is_weighted;
	struct volume volume;

	library.Topo_test(handle, &topology);
	if (topology == library.abi.graph) {
		library.Graph_neighbors_count(handle, group->own_rank, &sources);
		destinations = sources;
	} else if (topology != library.abi.cart) {
		library.Dist_graph_neighbors_count(handle, &sources, &destinations, &is_weighted);
	}
	volume = topology == library.abi.cart ?
			 grid_volume(call, handle) :
			 (struct volume){ all_blocks(call, &outgoing, destinations),
					  all_blocks(call, &incoming, sources) };
	if (call->type->shape == SHAPE_NEIGHBOR_ALLGATHER && volume.sent)
		volume.sent = block(call, &outgoing, 0);
	return volume;
}

static struct volume volume_of(const struct call *call, const struct group *group)
{
	int64_t bytes;

	if (call_has(call, 'r'))
		return rooted_volume(call, group);
	switch (call->type->shape) {
	case SHAPE_ALLREDUCE:
		bytes = block(call, &outgoing, 0);
		return (struct volume){ bytes, bytes };
	case SHAPE_EXSCAN:
		bytes = block(call, &outgoing, 0);
		return (struct volume){ bytes, group->own_rank ? bytes : 0 };
	case SHAPE_REDUCE_SCATTER:
		return (struct volume){ all_blocks(call, &incoming, group->local_size),
					block(call, &incoming, group->own_rank) };
	case SHAPE_ALLGATHER:
		return (struct volume){ own_contribution(call, group),
					all_blocks(call, &incoming, group->nr_peers) };
	case SHAPE_ALLTOALL:
		bytes = all_blocks(call, &incoming, group->nr_peers);
		if (is_in_place(call, 'b'))
			return (struct volume){ bytes, bytes };
		return (struct volume){ all_blocks(call, &outgoing, group->nr_peers), bytes };
	case SHAPE_NEIGHBOR_ALLGATHER:
	case SHAPE_NEIGHBOR_ALLTOALL:
		return neighbor_volume(call, group);
	default:
		return (struct volume){};
	}
}

void collectives_count(struct call *call)
{
	const struct group *group = world_communicator(call_handle(call, 'c')).group;
	struct request request = { .is_collective = true, .is_persistent = true };
	bool is_barrier;

	if (!group)
		return;
	request.volume = volume_of(call, group);
	if (call->type->flags & CALL_PERSISTENT) {
		requests_add(library_handle_at(call_pointer(call, 'q'), 0), &request);
		return;
	}
	account_volume(call, request.volume);
	/* The members of a neighbourhood wait only for each other. */
	if (call_has(call, 'q') || group->is_inter || group->nr_peers == 1 ||
	    call->type->shape >= SHAPE_NEIGHBOR_ALLGATHER)
		return;
	is_barrier = call->type->flags & CALL_BARRIER &&
		     (call->type->shape == SHAPE_EMPTY || request.volume.sent);
	account_round(call, group, is_barrier);
}
