// SPDX-License-Identifier: MIT
#include "collect/mpi.h"

#include "profile/timers.h"

static const struct value_type types[] = {
	{ VALUE_MPI_TIME, "nanoseconds" }, { VALUE_MPI_CALLS, "count" },
	{ VALUE_MPI_BYTES, "bytes" },	   { VALUE_MPI_SENT, "bytes" },
	{ VALUE_MPI_RECEIVED, "bytes" },   { VALUE_MPI_MESSAGES, "count" },
};

static gboolean wanted;

static struct {
	/* From pids to ranks. NULL until the first journal is read. */
	GHashTable *numbers;
	/* The start of the oldest journal, as for the rest of a timeline. */
	uint64_t origin_ns;
	/* A warning says why some MPI was not recorded. */
	bool is_explained;
	bool has_library;
} job;

static const GOptionEntry options[] = {
	{ "mpi", 0, 0, G_OPTION_ARG_NONE, &wanted,
	  "Record the calls of MPI in each rank, and give ticks their rank", NULL },
	G_OPTION_ENTRY_NULL,
};

BLIND_SPOT(unknown_kind,
	   "--mpi knows the binary interfaces of Open MPI and of MPICH's family, and recorded "
	   "nothing of ",
	   ". Build the program with one of those, or record its ticks alone: mpirun profctl "
	   "record -o r%r.pprof -- PROGRAM.");
BLIND_SPOT(linked_in, "--mpi does not see an MPI that is linked statically, as in ",
	   ". Link the shared library.");

static bool is_wanted(void)
{
	return wanted;
}

/* Ticks stay the default value, since it is in those that a slow rank is looked for. */
static bool prepare(struct launch *launch, GError **error)
{
	if (!wanted)
		return true;
	launch_enable(launch, "--mpi", NULL, "mpi");
	launch_expect(launch, types, G_N_ELEMENTS(types));
	return launch_preload(launch, "mpi", error);
}

/* So that the caller of a binding for Fortran or C++ is charged. */
static bool is_in_mpi(const struct location *location)
{
	return mapping_is_mpi(location->mapping);
}

/* A negative value is left out as damage. */
static int64_t add_checked(int64_t a, int64_t b)
{
	return __builtin_add_overflow(a, b, &a) ? -1 : a;
}

static void add_site(struct journal_reader *journal, uint32_t rank, const struct mpi_site *site)
{
	const struct mpi_key *key = &site->key;
	struct label labels[4] = {
		{ .key = LABEL_RANK, .number = rank },
		{ .key = LABEL_MPI_CALL, .text = mpi_call_name(key->call) },
	};
	const int64_t values[] = {
		site->ns,
		site->calls,
		add_checked(site->sent, site->received),
		site->sent,
		add_checked(site->received, site->exchanged),
		site->messages,
	};
	size_t count = 2;

	if (key->peer >= 0)
		labels[count++] = (struct label){ .key = LABEL_PEER, .number = key->peer };
	if (key->size_class != MPI_NO_MESSAGE)
		labels[count++] = (struct label){
			.key = LABEL_MESSAGE_SIZE,
			.number = (int64_t)((1ULL << (key->size_class - MPI_SIZE_EMPTY)) / 2),
			.unit = "bytes",
		};
	reader_add(journal, reader_stack_outside(journal, key->stack, is_in_mpi),
		   reader_labels(journal, key->thread, labels, count), types, values,
		   G_N_ELEMENTS(types));
}

static void add_sites(struct journal_reader *journal, uint32_t rank)
{
	const struct mpi_site *site;

	reader_for_each(journal, site, JOURNAL_MPI_SITE) {
		if (site->key.call < NR_MPI_CALLS && site->key.size_class <= MPI_SIZE_LARGEST)
			add_site(journal, rank, site);
		else
			reader_damaged(journal);
	}
}

static void read_journal(struct journal_reader *journal, struct profile *profile)
{
	const struct mpi_rank *rank = reader_next(journal, NULL, JOURNAL_MPI_RANK, sizeof(*rank));
	const struct journal_header *header = reader_header(journal);
	const struct mpi_unknown *unknown;

	if (!job.numbers) {
		job.numbers = g_hash_table_new(NULL, NULL);
		job.origin_ns = header->start_ns;
	}
	reader_for_each(journal, unknown, JOURNAL_MPI_UNKNOWN) {
		reader_lacks(journal, &unknown_kind, reader_text(journal, unknown->library));
		job.is_explained = true;
	}
	if (!rank)
		return;
	if (!mpi_add_rank(journal, rank, job.origin_ns, profile)) {
		reader_damaged(journal);
		return;
	}
	add_sites(journal, rank->number);
	g_hash_table_insert(job.numbers, GUINT_TO_POINTER(header->pid),
			    GUINT_TO_POINTER(rank->number));
}

static void explain_absence(struct profile *profile)
{
	if (job.has_library)
		profile_add_note(
			profile, NOTE_WARNING, NULL,
			"An MPI was loaded, but --mpi saw no MPI_Init succeed. It does not see "
			"sessions, or calls through dlsym() or RTLD_DEEPBIND; link the "
			"library, and call MPI_Init.");
	else
		profile_add_note(profile, NOTE_WARNING, NULL,
				 "No process on this machine used MPI. Record the launcher, as in "
				 "'profctl record --mpi -- mpirun -n 4 ./app', or else each rank: "
				 "'mpirun profctl record --mpi -o r%%r.pprof -- ./app'.");
}

static bool finish(struct profile *profile, GError **error)
{
	if (profile->ranks->len)
		ranks_label_samples(profile, job.numbers);
	else if (wanted && !job.is_explained)
		explain_absence(profile);
	ranks_check_events(profile);
	g_clear_pointer(&job.numbers, g_hash_table_unref);
	job.is_explained = job.has_library = false;
	return true;
}

static const struct loss *examine(const struct object *object)
{
	static const char *const names[] = { "PMPI_Init", NULL };

	if (!(object_find_functions(object->file, names) & SYMBOL_DEFINED))
		return NULL;
	job.has_library = true;
	job.is_explained |= object->role == JOURNAL_OBJECT_PROGRAM;
	return object->role == JOURNAL_OBJECT_PROGRAM ? &linked_in : NULL;
}

const struct collector mpi_collector = { .options = options,
					 .prepare = prepare,
					 .read = read_journal,
					 .finish = finish,
					 .is_wanted = is_wanted,
					 .examine = examine };
