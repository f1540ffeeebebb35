// SPDX-License-Identifier: MIT
#include "data/regroup.h"

#include <string.h>

#include "data/attribution.h"
#include "data/mix.h"
#include "profile/merge.h"

static const char *const titles[][2] = {
	[REGROUP_NONE] = { "Function", "Functions" },	  [REGROUP_TYPE] = { "Type", "Types" },
	[REGROUP_FIELD] = { "Field", "Fields" },	  [REGROUP_CLASS] = { "Class", "Classes" },
	[REGROUP_MNEMONIC] = { "Mnemonic", "Mnemonics" },
};

bool regroup_parse(const char *word, enum regrouping *regrouping, GError **error)
{
	for (*regrouping = 0; *regrouping < G_N_ELEMENTS(titles); ++*regrouping) {
		if (!g_ascii_strcasecmp(word, titles[*regrouping][0]))
			return true;
	}
	return error_usage(error, "'%s' is none of function, type, field, class and mnemonic",
			   word);
}

const char *regroup_title(enum regrouping regrouping, bool plural)
{
	return titles[regrouping][plural];
}

static char *name_of(const struct ranked_pair *pair, enum regrouping regrouping)
{
	if (regrouping == REGROUP_MNEMONIC)
		return g_strdup(pair->name);
	if (regrouping == REGROUP_FIELD && *pair->name)
		return g_strconcat(pair->group, " ", pair->name, NULL);
	return g_strdup(pair->group);
}

static struct profile *profile_of(const struct inquiry *inquiry, struct ranking *ranking,
				  enum regrouping regrouping)
{
	const struct selection *selection = inquiry->selection;
	const GArray *ledger = selection->profile->ledger;
	const GPtrArray *pairs = ranking_sorted(ranking);
	g_autoptr(GPtrArray) no_samples = g_ptr_array_new();
	struct profile *profile = profile_extract(selection->profile, no_samples);
	struct mapping *mapping = profile_mapping(
		profile,
		&(struct mapping){ .path = regrouping < REGROUP_CLASS ? "[data]" : "[instructions]",
				   .names = NAMES_SYMBOLS });

	for (unsigned int i = 0; i < ledger->len; i++)
		profile_add_counter(profile, g_array_index(ledger, struct counter, i).name,
				    g_array_index(ledger, struct counter, i).value);
	for (unsigned int i = 0; i < inquiry->document->warnings->len; i++)
		profile_add_note(profile, NOTE_WARNING, NULL, "%s",
				 (char *)inquiry->document->warnings->pdata[i]);
	for (unsigned int i = 0; i < pairs->len; i++) {
		const struct ranked_pair *pair = pairs->pdata[i];
		g_autofree char *name = name_of(pair, regrouping);
		struct line line = {
			.function = profile_function(profile, &(struct function){ .name = name })
		};
		struct location *location = profile_named_location(profile, mapping, LOCATION_TOTAL,
								   0, &line, 1);
		int64_t values[PROFILE_MAX_VALUES] = {};

		values[selection->measure.value_index] = pair->amount.value;
		values[selection->measure.weight_index] = pair->amount.weight;
		profile_add(profile, profile_stack(profile, &location, 1, STACK_NONE), NULL,
			    values);
	}
	return profile;
}

struct profile *regroup(const struct selection *selection, enum regrouping regrouping,
			GError **error)
{
	g_autoptr(Document) notes = document_new("");
	g_auto(Inquiry) inquiry = {};
	g_autoptr(Attribution) attribution = NULL;
	g_autoptr(Ranking) mix = NULL;

	if (!inquiry_init(&inquiry, selection, notes, error))
		return NULL;
	if (regrouping < REGROUP_CLASS)
		attribution = attribution_new(&inquiry, error);
	else
		mix = mix_rank(&inquiry, error);
	if (!attribution && !mix)
		return NULL;
	if (inquiry.refusal && inquiry_minds(&inquiry, inquiry.unreadable)) {
		error_fail(error, "%s", inquiry.refusal);
		return NULL;
	}
	return profile_of(&inquiry, mix ?: attribution->fields, regrouping);
}
