// SPDX-License-Identifier: MIT
/* The selected samples as a profile of their own. */
#include "formats/formats.h"
#include "profile/merge.h"
#include "profile/pprof.h"
#include "profile/timers.h"
#include "views/selection.h"

bool native_write(struct selection *selection, const struct output *output, GError **error)
{
	const struct profile *profile = selection->profile;
	g_autoptr(Profile) part = NULL;

	if (selection->options->hide || selection->options->api)
		return error_usage(error,
				   "a pprof file keeps all frames; leave out --hide and --api");
	if (selection->passing->len == profile->samples->len)
		return pprof_write(profile, output->stream, error);

	if (profile_is_timers(profile))
		return error_usage(error, "a pprof file keeps all timers; leave out the filters");
	if (!selection->passing->len)
		return error_fail(error, "nothing to write, as %s; change the filters",
				  selection->unmatched->len ?
					  (char *)selection->unmatched->pdata[0] :
					  "no sample passes");
	part = profile_extract(profile, selection->passing);
	return pprof_write(part, output->stream, error);
}
