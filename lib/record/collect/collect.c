// SPDX-License-Identifier: MIT
#include "base/progress.h"
#include "collect/journal.h"

const struct collector *const collectors[] = {
#define COLLECTOR(name) (&name##_collector),
#include "collect/collectors.def"
#undef COLLECTOR
	NULL
};

bool collect_read(GPtrArray *journals, const struct outcome *outcome, struct profile *profile,
		  GError **error)
{
	int64_t totals[PROFILE_MAX_VALUES] = {};
	struct losses *losses = losses_new();
	bool finished = true;

	collect_name_frames(journals, profile);
	collect_survey_objects(journals, outcome, losses);
	for (unsigned int i = 0; i < journals->len; i++) {
		struct journal_reader *journal = journals->pdata[i];

		progress_update("Reading the events of process %u of %u", i + 1, journals->len);
		journal->profile = profile;
		journal->totals = totals;
		journal->losses = losses;
		for (const struct collector *const *each = collectors; *each; each++)
			(*each)->read(journal, profile);
	}
	progress_clear();
	collect_check_processes(journals, outcome, losses, profile);
	losses_finish(losses, profile);
	for (const struct collector *const *each = collectors; *each; each++) {
		if ((*each)->finish)
			finished &= (*each)->finish(profile, finished ? error : NULL);
	}
	if (!profile->nr_values)
		profile_add_value_type(profile, &(struct value_type){ "events", "count" });
	return finished;
}
