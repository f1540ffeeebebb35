// SPDX-License-Identifier: MIT
/* Region timers need no option: a program that uses them writes a journal by itself. */
#include "collect/launch.h"
#include "timers/decode.h"

/* From the regions that ticks are labelled with to their texts, once a journal has given those. */
static GHashTable *regions;

static bool has_timer_code, is_only_collector;

BLIND_SPOT(privileged, "The timers of ",
	   " cannot be recorded if it gains privileges, by set-user-ID, set-group-ID or file "
	   "capabilities; record a copy without them.");

static const struct label *unnamed_region(const struct label_set *labels)
{
	const struct label *label = label_set_find(labels, LABEL_REGION);

	return label && !label->text ? label : NULL;
}

static void find_regions(const struct profile *profile)
{
	regions = g_hash_table_new(NULL, NULL);
	for (unsigned int i = 0; i < profile->label_sets->len; i++) {
		const struct label *label = unnamed_region(profile->label_sets->pdata[i]);

		if (label)
			g_hash_table_insert(regions, GSIZE_TO_POINTER(label->number), NULL);
	}
}

/* It comes after that of all others. */
static bool prepare(struct launch *launch, GError **error)
{
	is_only_collector = !launch->option;
	return true;
}

static void read_timers(struct journal_reader *journal, struct profile *profile)
{
	g_autoptr(GPtrArray) records = g_ptr_array_new();
	const struct journal_record *record;

	if (!reader_next(journal, NULL, TIMERS_PROCESS, sizeof(*record)))
		return;
	if (!regions)
		find_regions(profile);
	for (enum timers_type type = TIMERS_PROCESS; type < TIMERS_END_OF_TYPES; type++) {
		reader_for_each(journal, record, type)
			g_ptr_array_add(records, (void *)record);
	}
	if (!timers_decode(profile, records, regions))
		reader_damaged(journal);
}

static const struct loss *examine(const struct object *object)
{
	static const char *const starts[] = { "profctl_timer_start", "profctl_timer_start_n",
					      "profctl_timer_start_handle",
					      "profctl_timer_scope_begin", NULL };

	if (object->role != JOURNAL_OBJECT_PROGRAM || !object_find_functions(object->file, starts))
		return NULL;
	if (object_is_privileged(object->file))
		return &privileged;
	has_timer_code = true;
	return NULL;
}

/* With no other collector and no ticks, timers are all that the user can have wanted. */
static void explain_absence(struct profile *profile)
{
	if (has_timer_code || (is_only_collector && !profile->nr_values))
		profile_add_note(
			profile, NOTE_WARNING, NULL,
			"No timers were seen. If the program did start one, it had lost " JOURNAL_FOLDER_VARIABLE
			" from its environment, had gained privileges, "
			"or could not reach TMPDIR, as in a chroot.");
}

static bool finish_timers(struct profile *profile, GError **error)
{
	bool labelled = regions && g_hash_table_size(regions);

	for (unsigned int i = 0; labelled && i < profile->label_sets->len; i++) {
		const struct label_set *labels = profile->label_sets->pdata[i];
		const struct label *label = unnamed_region(labels);
		const char *text = label ? g_hash_table_lookup(regions,
							       GSIZE_TO_POINTER(label->number)) :
					   NULL;

		if (text)
			profile_name_label(profile, labels, LABEL_REGION, text);
	}
	if (profile->timer_trees->len)
		profile_add_note(profile, NOTE_HINT, NOTE_TOPIC_FIND_TIMERS,
				 "The program has timers: see 'profctl report timers'%s.",
				 labelled ? ", and --region NAME for the ticks inside one" : "");
	else
		explain_absence(profile);
	g_clear_pointer(&regions, g_hash_table_unref);
	return true;
}

const struct collector timers_collector = { .prepare = prepare,
					    .read = read_timers,
					    .finish = finish_timers,
					    .examine = examine };
