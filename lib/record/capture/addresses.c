// SPDX-License-Identifier: MIT
/*
 * An engine knows a global only as a file's memory, or as anonymous if it starts as zeros. But each
 * tick says where its own code was loaded, which places all of that file's data.
 */
#include "capture/addresses.h"

#include <string.h>
#include <unistd.h>

#include "capture/globals.h"
#include "profile/addresses.h"

/* No system has smaller pages, and a page is in one area. */
#define PAGE_BITS 12

/* The nodes of a path that ends in DATA. */
struct access {
	const struct profctl_node *leaf, *process, *area, *data;
};

/* A file as one process has loaded it. */
struct image {
	const struct mapping *mapping;
	const struct globals *globals;
	uint64_t base; /* of ELF address 0 */
};

/* What all ticks of one process tell of it. */
struct space {
	GArray *permanent; /* struct image */
	GHashTable *areas; /* a page's number to the node AREA that says most of it */
};

struct addresses {
	struct profile *profile;
	const struct dump *dump;
	struct mappings *mappings;
	GHashTable *globals; /* by code module; NULL if it has none */
	GHashTable *spaces; /* by node PROCESS */
};

static guint hash_process(const void *node)
{
	return ((const struct profctl_node *)node)->id;
}

static gboolean is_same_process(const void *left, const void *right)
{
	const struct profctl_node *a = left, *b = right;

	return a->id == b->id && !memcmp(a->comm, b->comm, sizeof(a->comm));
}

static void free_space(void *data)
{
	struct space *space = data;

	g_array_unref(space->permanent);
	g_hash_table_unref(space->areas);
	g_free(space);
}

static struct space *space_of(struct addresses *addresses, const struct profctl_node *process)
{
	struct space *space = g_hash_table_lookup(addresses->spaces, process);

	if (!space) {
		space = g_new(struct space, 1);
		*space = (struct space){ g_array_new(FALSE, FALSE, sizeof(struct image)),
					 g_hash_table_new(NULL, NULL) };
		g_hash_table_insert(addresses->spaces, (void *)process, space);
	}
	return space;
}

static bool read_access(const struct dump *dump, const struct profctl_node *node,
			struct access *access)
{
	*access = (struct access){ .data = node };
	if (node->kind != PROFCTL_NODE_DATA)
		return false;
	while (!access->leaf && node->parent) {
		node = dump->nodes->pdata[node->parent - 1];
		if (node->kind == PROFCTL_NODE_AREA)
			access->area = node;
		else if (node->kind == PROFCTL_NODE_PROCESS)
			access->process = node;
		else if (node->kind == PROFCTL_NODE_BUCKET || node->kind == PROFCTL_NODE_TOTAL)
			access->leaf = node;
	}
	return access->leaf && access->process && access->area;
}

static const struct globals *globals_of(struct addresses *addresses, uint32_t module)
{
	void *globals = NULL;
	int fd;

	if (g_hash_table_lookup_extended(addresses->globals, GUINT_TO_POINTER(module), NULL,
					 &globals))
		return globals;
	fd = mappings_open(addresses->mappings, module);
	if (fd >= 0) {
		globals = globals_read(fd);
		close(fd);
	}
	g_hash_table_insert(addresses->globals, GUINT_TO_POINTER(module), globals);
	return globals;
}

static bool find_own_image(struct addresses *addresses, const struct access *access,
			   struct image *image)
{
	uint64_t shift;

	image->mapping = mappings_get(addresses->mappings, access->leaf->id);
	if (!image->mapping || image->mapping->kind != MAPPING_FILE ||
	    access->leaf->kind != PROFCTL_NODE_BUCKET)
		return false;
	image->globals = globals_of(addresses, access->leaf->id);
	if (!image->globals || !globals_find_shift(image->globals, access->leaf->value, &shift))
		return false;
	image->base = access->data->bias - shift;
	return true;
}

static void add_permanent(struct space *space, const struct image *image)
{
	for (guint i = 0; i < space->permanent->len; i++) {
		const struct image *known = &g_array_index(space->permanent, struct image, i);

		if (known->mapping == image->mapping && known->base == image->base)
			return;
	}
	g_array_append_vals(space->permanent, image, 1);
}

static void *page_of(const struct access *access)
{
	return GSIZE_TO_POINTER(access->data->value >> PAGE_BITS);
}

/* A tick that had to wait for its tables, or could not take a lock, knows less of its area. */
static bool is_vague(const struct profctl_node *area)
{
	return area->id == PROFCTL_AREA_UNKNOWN || (area->id == PROFCTL_AREA_FILE && !*area->comm);
}

static void learn_from(struct addresses *addresses, const struct access *access)
{
	struct space *space = space_of(addresses, access->process);
	struct image image;

	if (find_own_image(addresses, access, &image) && globals_are_permanent(image.globals))
		add_permanent(space, &image);
	if (!is_vague(access->area))
		g_hash_table_insert(space->areas, page_of(access), (void *)access->area);
}

struct addresses *addresses_new(struct profile *profile, const struct dump *dump,
				struct mappings *mappings)
{
	struct addresses *addresses = g_new(struct addresses, 1);
	struct access access;

	*addresses = (struct addresses){
		profile,
		dump,
		mappings,
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)globals_free),
		g_hash_table_new_full(hash_process, is_same_process, NULL, free_space),
	};
	for (guint i = 0; i < dump->nodes->len; i++) {
		const struct profctl_node *node = dump->nodes->pdata[i];

		if (node->ticks && read_access(dump, node, &access))
			learn_from(addresses, &access);
	}
	return addresses;
}

void addresses_free(struct addresses *addresses)
{
	g_hash_table_unref(addresses->spaces);
	g_hash_table_unref(addresses->globals);
	g_free(addresses);
}

/* A library may have come and gone, so only its own code's ticks are sure to be in its data. */
static bool find_image(struct addresses *addresses, const struct access *access,
		       struct image *image)
{
	const GArray *permanent = space_of(addresses, access->process)->permanent;
	uint64_t address = access->data->value;
	unsigned int count = 0;

	if (find_own_image(addresses, access, image) &&
	    globals_hold(image->globals, address - image->base))
		return true;
	/* There are several after an exec of a program with the same name. */
	for (guint i = 0; i < permanent->len; i++) {
		const struct image *other = &g_array_index(permanent, struct image, i);

		if (globals_hold(other->globals, address - other->base)) {
			*image = *other;
			count++;
		}
	}
	return count == 1;
}

static const char *name_area(struct addresses *addresses, const struct access *access)
{
	static const char *const names[] = {
		[PROFCTL_AREA_UNKNOWN] = DATA_IN_UNKNOWN,     [PROFCTL_AREA_HEAP] = DATA_IN_HEAP,
		[PROFCTL_AREA_STACK] = DATA_IN_STACK,	      [PROFCTL_AREA_FILE] = DATA_IN_FILE,
		[PROFCTL_AREA_ANONYMOUS] = DATA_IN_ANONYMOUS,
	};
	const struct profctl_node *area = access->area;
	g_autofree char *name = NULL;

	if (is_vague(area))
		area = g_hash_table_lookup(space_of(addresses, access->process)->areas, page_of(access)) ?:
			       area;
	if (area->id != PROFCTL_AREA_FILE || !*area->comm)
		return area->id < G_N_ELEMENTS(names) ? names[area->id] : DATA_IN_UNKNOWN;
	name = g_strdup_printf("%.*s%s", PROFCTL_COMM_SIZE, area->comm,
			       area->comm[PROFCTL_COMM_SIZE - 1] ? "..." : "");
	return profile_string(addresses->profile, name);
}

size_t addresses_labels(struct addresses *addresses, const struct profctl_node *last,
			struct label *labels)
{
	g_autofree char *variable = NULL;
	struct access access;
	struct image image;
	bool is_global;

	if (!read_access(addresses->dump, last, &access))
		return 0;
	is_global = find_image(addresses, &access, &image);
	labels[0] = (struct label){ .key = LABEL_DATA_ADDRESS, .number = (int64_t)last->value };
	labels[1] = (struct label){ .key = LABEL_DATA_ACCESS,
				    .text = last->id ? DATA_WRITE : DATA_READ };
	labels[2] = (struct label){ .key = LABEL_DATA_MAPPING,
				    .text = is_global ? image.mapping->name :
							name_area(addresses, &access) };
	variable = is_global ? globals_name(image.globals, last->value - image.base) : NULL;
	if (!variable)
		return 3;
	labels[3] = (struct label){ .key = LABEL_DATA_VARIABLE,
				    .text = profile_string(addresses->profile, variable) };
	return 4;
}
