// SPDX-License-Identifier: MIT
/* The selected samples as a profile of their own. */
#include "formats/formats.h"
#include "profile/merge.h"
#include "profile/pprof.h"
#include "profile/timers.h"
#include "views/views.h"

/* The file has every value. Readers show first the one that the view, if any, is about. */
static bool write_for_view(const struct profile *profile, const struct selection *selection,
			   const struct output *output, GError **error)
{
	struct profile shown = *profile;

	if (view_find(selection->options->view, NULL)->value)
		shown.default_value = selection->measure.weight_index;
	/* The processes that are left need not include the recording's target. */
	if (selection->options->processes)
		shown.program = "";
	return pprof_write(&shown, output->stream, error);
}

bool native_write(struct selection *selection, const struct output *output, GError **error)
{
	const struct profile *profile = selection->profile;
	g_autoptr(Profile) part = NULL;

	if (selection->options->hide || selection->options->api)
		return error_usage(error,
				   "a pprof file keeps all frames; leave out --hide and --api");
	if (selection->options->charge.own || selection->options->charge.no_inline)
		return error_usage(error,
				   "a pprof file keeps all frames; give --own and --no-inline "
				   "when you report on it");
	if (selection->passing->len == profile->samples->len)
		return write_for_view(profile, selection, output, error);

	if (profile_is_timers(profile))
		return error_usage(error, "a pprof file keeps all timers; leave out the filters");
	if (!selection->passing->len)
		return error_fail(error, "nothing to write, as %s; change the filters",
				  selection->unmatched->len ?
					  (char *)selection->unmatched->pdata[0] :
					  "no sample passes");
	part = profile_extract(profile, selection->passing);
	return write_for_view(part, selection, output, error);
}
