// SPDX-License-Identifier: MIT
/*
 * Names code as a recording would, with no kernel: makes a profile with a tick at each hexadecimal
 * address on standard input. Prints a line for each, "NAME<tab>FILE:LINE" for each frame from the
 * innermost out, or "?"; notes go to standard error.
 */
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "profile/pprof.h"
#include "profile/skid.h"
#include "symbols/elf_file.h"
#include "symbols/symbols.h"

static int bucket = 1;
static gboolean returns, gone, perf_map, mangled, precise, emulated;
static char *replacement, *save_path;

static const GOptionEntry options[] = {
	{ "bucket", 0, 0, G_OPTION_ARG_INT, &bucket, "Bucket width", "N" },
	{ "return", 0, 0, G_OPTION_ARG_NONE, &returns, "They are return addresses", NULL },
	{ "gone", 0, 0, G_OPTION_ARG_NONE, &gone, "Only FILE's build ID is left", NULL },
	{ "now", 0, 0, G_OPTION_ARG_FILENAME, &replacement, "FILE has become this one", "PATH" },
	{ "perf-map", 0, 0, G_OPTION_ARG_NONE, &perf_map, "FILE is a perf map", NULL },
	{ "mangled", 0, 0, G_OPTION_ARG_NONE, &mangled, "Print linkage names", NULL },
	{ "precise", 0, 0, G_OPTION_ARG_NONE, &precise, "Ticks have no skid", NULL },
	{ "emulated", 0, 0, G_OPTION_ARG_NONE, &emulated, "Ticks are an emulator's", NULL },
	{ "save", 0, 0, G_OPTION_ARG_FILENAME, &save_path, "Write the profile", "PATH" },
	G_OPTION_ENTRY_NULL,
};

/* What the kernel works out from the mapping. */
static uint64_t offset_of(Elf *elf, uint64_t address)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && address - segment.p_vaddr <= segment.p_filesz)
			return address - segment.p_vaddr + segment.p_offset;
	}
	errx(1, "%#" PRIx64 " is in no segment", address);
}

static GPtrArray *read_ticks(struct profile *profile, struct mapping *mapping,
			     const struct elf_file *file)
{
	GPtrArray *locations = g_ptr_array_new();
	uint64_t address;

	while (scanf("%" SCNx64, &address) == 1) {
		uint64_t offset = file ? offset_of(file->elf, address) : address;
		struct location *location =
			returns ? profile_location(profile, mapping, LOCATION_RETURN, offset) :
				  profile_location(profile, mapping, LOCATION_BUCKET,
						   offset - offset % bucket);

		profile_add_ticks(profile, profile_stack(profile, &location, 1, STACK_NONE), NULL,
				  1);
		g_ptr_array_add(locations, location);
	}
	return locations;
}

static void print_location(const struct location *location)
{
	for (size_t i = 0; i < location->nr_lines; i++) {
		const struct line *line = &location->lines[i];
		const char *symbol = line->function->linkage_name;

		printf("%s%s\t%s:%u", i ? "\t" : "",
		       mangled && symbol[0] ? symbol : line->function->name, line->file,
		       line->number);
	}
	puts(location->nr_lines ? "" : "?");
}

static void name(struct profile *profile, struct mapping *mapping, const char *path)
{
	g_autoptr(Symbolizer) symbolizer = symbolizer_new(profile);
	int fd = open(path, O_RDONLY);

	if (fd < 0)
		err(1, "%s", path);
	if (perf_map)
		symbolizer_name_perf_map(symbolizer, mapping, fd);
	else if (gone)
		symbolizer_name_build_id(symbolizer, mapping);
	else
		symbolizer_name_file(symbolizer, mapping, fd);
	symbolizer_finish(symbolizer);
}

int main(int argc, char **argv)
{
	g_autoptr(GOptionContext) context = g_option_context_new("FILE");
	g_autoptr(Profile) profile = profile_new_ticks(PROFILE_EVENT_CPU_TIME, 1000000);
	struct mapping like = { .kind = MAPPING_ANON, .path = "jit", .pid = 1 };
	g_autoptr(GPtrArray) locations = NULL;
	g_autoptr(ElfFile) file = NULL;
	struct mapping *mapping;
	GError *error = NULL;
	struct stat status;

	g_option_context_add_main_entries(context, options, NULL);
	if (!g_option_context_parse(context, &argc, &argv, &error) || argc != 2)
		errx(2, "%s", error ? error->message : "give one file");
	if (!perf_map) {
		file = elf_file_open(argv[1], &error);
		if (!file)
			errx(1, "%s", error->message);
		like = (struct mapping){
			.kind = MAPPING_FILE,
			.path = gone	    ? "/nonexistent/gone" :
				replacement ?:
					      argv[1],
			.build_id = file->build_id,
		};
	}
	if (file && !file->build_id && !fstat(file->fd, &status)) {
		like.length = status.st_size;
		like.generation = status.st_mtim.tv_sec * 1000000000ULL + status.st_mtim.tv_nsec;
	}
	like.bucket = bucket;
	mapping = profile_mapping(profile, &like);
	if (precise || emulated)
		profile_set_skid(profile, precise ? SKID_NONE : SKID_BLOCK);
	locations = read_ticks(profile, mapping, file);
	name(profile, mapping, replacement ?: argv[1]);

	for (size_t i = 0; i < locations->len; i++)
		print_location(locations->pdata[i]);
	for (size_t i = 0; i < profile->notes->len; i++)
		fprintf(stderr, "%s\n", g_array_index(profile->notes, struct note, i).text);
	if (save_path) {
		FILE *stream = fopen(save_path, "w");

		if (!stream || !pprof_write(profile, stream, &error) || fclose(stream))
			errx(1, "cannot write %s", save_path);
	}
	return 0;
}
