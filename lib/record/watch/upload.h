/* SPDX-License-Identifier: MIT */
/*
 * One saved profile on its way to the server, a part at a time.
 *
 * Of the profiles that have the same series and the same millisecond, Pyroscope keeps one. So each
 * part starts a millisecond after the one before, lest it be taken for a repeat. And a part that is
 * sent again, also by a later run, has the same start and the same samples, so that it is.
 */
#ifndef WATCH_UPLOAD_H
#define WATCH_UPLOAD_H

#include "watch/archive.h"
#include "watch/pyroscope.h"

struct upload;

/* Goes on from where the archive says that the last try ended. Both objects must outlive it. */
struct upload *upload_open(struct archive *archive, struct pyroscope *server, const char *path,
			   GError **error);
void upload_free(struct upload *upload);

const char *upload_path(const struct upload *upload);

/*
 * Makes one request, with @cancelled as for http_post(). Sets @error unless the part is done. After
 * PUSH_SMALLER the next step tries half as much; PUSH_NEVER is for the rest of the profile too.
 */
enum push_result upload_step(struct upload *upload, bool (*cancelled)(void *data), void *data,
			     GError **error);

bool upload_is_complete(const struct upload *upload);

#endif
