// SPDX-License-Identifier: MIT
#include "mpi/library.h"

#include <errno.h>
#include <limits.h>
#include <link.h>
#include <string.h>

#include "events/events.h"

/* MPICH's MPI_MAX_LIBRARY_VERSION_STRING, which is the larger. */
#define VERSION_SIZE 8192

static const struct abi open_mpi = {
	.has_wide_handles = true,
	.status_size = 24,
	.source_offset = 0,
	.any_source = -1,
	.proc_null = -2,
	.root = -4,
	.cart = 1,
	.graph = 2,
	.in_place = 1,
	.status_ignore = 0,
};

static const struct abi mpich = {
	.status_size = 20,
	.source_offset = 8,
	.any_source = -2,
	.proc_null = -1,
	.root = -3,
	.cart = 2,
	.graph = 1,
	.in_place = (mpi_word)-1,
	.status_ignore = 1,
	.comm_world = 0x44000000,
	.comm_null = 0x04000000,
	.byte = 0x4c00010d,
	.no_op = 0x5800000e,
};

/* In the versions of those that have agreed on MPICH's interface. */
static const char *const mpich_family[] = { "MPICH", "MVAPICH", "Intel(R) MPI" };

struct library library;

/* NULL if it holds the bindings for Fortran too, whose calls are the program's. */
static const struct link_map *engine;

static const struct link_map *object_at(const void *address)
{
	struct dl_find_object found;

	return _dl_find_object((void *)address, &found) ? NULL : found.dlfo_link_map;
}

struct nth_object {
	unsigned int left;
	bool is_counting;
	char path[PATH_MAX];
};

static int copy_path(struct dl_phdr_info *object, size_t size, void *data)
{
	struct nth_object *nth = data;

	/* Those up to the dynamic linker were there from the start, and are no plug-ins. */
	if (!nth->is_counting) {
		nth->is_counting = object->dlpi_addr == _r_debug.r_ldbase;
		return false;
	}
	if (nth->left--)
		return false;
	*stpncpy(nth->path, object->dlpi_name, sizeof(nth->path) - 1) = '\0';
	return true;
}

/* A plug-in, such as a module of Python, has an MPI that the usual search does not reach. */
static void *find_in_plugins(const char *name)
{
	for (unsigned int i = 0;; i++) {
		struct nth_object nth = { .left = i };
		void *object, *address;

		if (!dl_iterate_phdr(copy_path, &nth))
			return NULL;
		object = dlopen(nth.path, RTLD_LAZY | RTLD_NOLOAD);
		address = object ? dlsym(object, name) : NULL;
		/* It stays open, since the address is kept. */
		if (address)
			return address;
		if (object)
			dlclose(object);
	}
}

static void *find_from(void *scope, const char *name)
{
	int saved = errno;
	void *address = dlsym(scope, name) ?: find_in_plugins(name);

	dlerror();
	errno = saved;
	return address;
}

void *library_find(const char *name)
{
	return find_from(RTLD_NEXT, name);
}

static bool find_queries(void)
{
	static const struct {
		const char *name;
		void *slot;
	} queries[] = {
#define QUERY(name, ...) { "PMPI_" #name, &library.name },
#include "mpi/queries.def"
#undef QUERY
	};

	for (size_t i = 0; i < sizeof(queries) / sizeof(*queries); i++) {
		void *address = library_find(queries[i].name);

		if (!address)
			return false;
		memcpy(queries[i].slot, &address, sizeof(address));
	}
	return true;
}

/* Its predefined handles are addresses of variables, of which the program may hold the copies. */
static bool is_open_mpi(void)
{
	struct abi *abi = &library.abi;

	*abi = open_mpi;
	abi->comm_world = (mpi_word)find_from(RTLD_DEFAULT, "ompi_mpi_comm_world");
	abi->comm_null = (mpi_word)find_from(RTLD_DEFAULT, "ompi_mpi_comm_null");
	abi->byte = (mpi_word)find_from(RTLD_DEFAULT, "ompi_mpi_byte");
	abi->no_op = (mpi_word)find_from(RTLD_DEFAULT, "ompi_mpi_op_no_op");
	return abi->comm_world && abi->comm_null && abi->byte && abi->no_op;
}

static bool is_mpich(void)
{
	library.abi = mpich;
	for (size_t i = 0; i < sizeof(mpich_family) / sizeof(*mpich_family); i++) {
		if (strstr(library.version, mpich_family[i]))
			return true;
	}
	return false;
}

bool library_identify(void)
{
	static char version[VERSION_SIZE + 1];
	const void *init = library_find("PMPI_Init") ?: library_find("MPI_Init");
	const struct link_map *object = object_at(init);
	int length;

	library.path = object ? object->l_name : "";
	library.version = version;
	/* Both also come with the interface of MPI 5, under that name and with other constants. */
	if (!find_queries() || strstr(library.path, "libmpi_abi") ||
	    library.Get_library_version(version, &length))
		return false;
	version[strcspn(version, ",\n")] = '\0';
	for (char *tab = version; (tab = strchr(tab, '\t'));)
		*tab = ' ';
	engine = object_at(dlsym(RTLD_NEXT, "mpi_init_")) == object ? NULL : object;
	dlerror();
	return is_mpich() || is_open_mpi();
}

bool library_is_caller(const void *caller)
{
	static EVENTS_TLS const struct link_map *last_of_program;
	const struct link_map *object = object_at(caller);

	if (!object || object == last_of_program)
		return false;
	if (object == engine || strstr(object->l_name, "/mca_"))
		return true;
	last_of_program = object;
	return false;
}

int64_t library_status_bytes(const void *status)
{
	int64_t bytes = 0;

	library.Get_elements_x(status, library.abi.byte, &bytes);
	return bytes > 0 ? bytes : 0;
}

struct arrival library_arrival(const void *status)
{
	const int *fields = (const int *)((const char *)status + library.abi.source_offset);
	int is_cancelled = false;

	library.Test_cancelled(status, &is_cancelled);
	if (is_cancelled || fields[0] < 0)
		return (struct arrival){ .source = -1 };
	return (struct arrival){ fields[0], fields[1], library_status_bytes(status) };
}
