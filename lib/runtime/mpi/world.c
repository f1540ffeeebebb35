// SPDX-License-Identifier: MIT
/* What is known of a communicator hangs on it as an attribute, which MPI drops when it is freed. */
#include "mpi/world.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>

#include "events/events.h"

#define GOLDEN_RATIO 0x9e3779b97f4a7c15ULL
#define BOOT_ID_LENGTH 36
#define NAMESPACE_LENGTH 32

/* Of one that was first seen in use, so that its members may have met it in different orders. */
#define UNKNOWN_SERIAL UINT32_MAX

static struct {
	struct mpi_rank *rank;
	uint32_t generation;
	struct communicator all;
	int keyval;
} world;

struct mpi_rank *world_rank(void)
{
	struct mpi_rank *rank = __atomic_load_n(&world.rank, __ATOMIC_ACQUIRE);

	return rank && world.generation == journal_generation() ? rank : NULL;
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
	hash = (hash + word + 1) * GOLDEN_RATIO;
	return hash ^ hash >> 32;
}

uint64_t world_channel(struct communicator communicator, int tag)
{
	uint64_t hash = communicator.group ? communicator.group->hash : 0;

	return mix(mix(hash, hash ? communicator.serial : 0), (uint32_t)tag);
}

/* @ranks is room for as many numbers as @group has peers. */
static void find_peers(struct group *group, mpi_word handle, int *ranks)
{
	union mpi_handle peers = {}, all = {};

	for (int i = 0; i < group->nr_peers; i++)
		ranks[i] = group->peers[i] = i;
	if (handle == library.abi.comm_world)
		return;
	(group->is_inter ? library.Comm_remote_group : library.Comm_group)(handle, &peers);
	library.Comm_group(library.abi.comm_world, &all);
	library.Group_translate_ranks(library_handle_at(&peers, 0), group->nr_peers, ranks,
				      library_handle_at(&all, 0), group->peers);
	library.Group_free(&peers);
	library.Group_free(&all);
}

static struct group *find_group(mpi_word handle)
{
	struct group head = {}, *draft, *group;
	size_t size;

	library.Comm_rank(handle, &head.own_rank);
	library.Comm_size(handle, &head.local_size);
	library.Comm_test_inter(handle, &head.is_inter);
	(head.is_inter ? library.Comm_remote_size : library.Comm_size)(handle, &head.nr_peers);
	size = offsetof(struct group, peers[head.nr_peers]);
	draft = journal_map_private(2 * size);
	if (!draft)
		return NULL;
	*draft = head;
	find_peers(draft, handle, draft->peers + draft->nr_peers);
	for (int i = 0; i < draft->nr_peers; i++) {
		draft->peers[i] = draft->peers[i] < 0 ? MPI_NO_PEER : draft->peers[i];
		draft->hash = draft->is_inter ? 0 : mix(draft->hash, draft->peers[i]);
	}
	group = journal_intern(JOURNAL_MPI_GROUP, &draft->hash, size - sizeof(draft->record),
			       size + sizeof(int32_t));
	journal_unmap_private(draft, 2 * size);
	return group;
}

static uint32_t next_serial(struct group *group)
{
	return group ? __atomic_fetch_add(&group->peers[group->nr_peers], 1, __ATOMIC_RELAXED) : 0;
}

static struct communicator attach(mpi_word handle, const struct group *group, uint32_t serial)
{
	library.Comm_set_attr(handle, world.keyval, (mpi_word)serial << 32 | journal_ref(group));
	return (struct communicator){ group, serial };
}

struct communicator world_communicator(mpi_word handle)
{
	mpi_word attribute = 0;
	int is_set = false;

	if (handle == library.abi.comm_world)
		return world.all;
	library.Comm_get_attr(handle, world.keyval, &attribute, &is_set);
	if (!is_set)
		return attach(handle, find_group(handle), UNKNOWN_SERIAL);
	return (struct communicator){ journal_at((uint32_t)attribute), attribute >> 32 };
}

void world_add_communicator(mpi_word handle)
{
	struct group *group = handle == library.abi.comm_null ? NULL : find_group(handle);

	if (group)
		attach(handle, group, next_serial(group));
}

static int copy_nothing(mpi_word handle, int keyval, void *state, void *old, void *new, int *copied)
{
	*copied = false;
	return 0;
}

static int delete_nothing(mpi_word handle, int keyval, void *attribute, void *state)
{
	return 0;
}

/* CLOCK_MONOTONIC starts anew with each boot, and a namespace may shift it. */
static uint32_t name_clock(void)
{
	char name[BOOT_ID_LENGTH + NAMESPACE_LENGTH + 1] = "";
	long fd = syscall(SYS_openat, AT_FDCWD, "/proc/sys/kernel/random/boot_id",
			  O_RDONLY | O_CLOEXEC);

	if (fd >= 0) {
		syscall(SYS_read, fd, name, BOOT_ID_LENGTH);
		syscall(SYS_close, fd);
	}
	syscall(SYS_readlinkat, AT_FDCWD, "/proc/self/ns/time", name + BOOT_ID_LENGTH,
		NAMESPACE_LENGTH);
	return journal_text(name);
}

static struct mpi_rank *add_rank(const struct group *all)
{
	struct mpi_rank *rank = journal_add(sizeof(*rank));
	struct timespec date;

	if (!rank)
		return NULL;
	rank->number = all->own_rank;
	rank->size = all->local_size;
	rank->library = journal_text(library.version);
	rank->job = journal_text(getenv("PMIX_NAMESPACE") ?: "");
	rank->clock = name_clock();
	rank->origin_ns = events_now();
	clock_gettime(CLOCK_REALTIME, &date);
	rank->date_ns = date.tv_sec * 1000000000ULL + date.tv_nsec;
	journal_publish(rank, JOURNAL_MPI_RANK);
	return rank;
}

static void note_unknown(void)
{
	uint32_t path = journal_text(library.path);

	journal_intern(JOURNAL_MPI_UNKNOWN, &path, sizeof(path), sizeof(struct mpi_unknown));
}

static void join_known(void)
{
	struct group *all = find_group(library.abi.comm_world);

	if (!all || library.Comm_create_keyval(copy_nothing, delete_nothing, &world.keyval, NULL))
		return;
	world.all = (struct communicator){ all, next_serial(all) };
	world.generation = journal_generation();
	__atomic_store_n(&world.rank, add_rank(all), __ATOMIC_RELEASE);
}

void world_join(void)
{
	int saved = errno;

	if (!journal_open())
		return;
	if (library_identify())
		join_known();
	else
		note_unknown();
	errno = saved;
}

void world_leave(void)
{
	__atomic_store_n(&world.rank, NULL, __ATOMIC_RELEASE);
}
