/* SPDX-License-Identifier: MIT */
/* What an answer of Pyroscope, or of a proxy in front of it, means for the part that was sent. */
#ifndef WATCH_PYROSCOPE_ANSWER_H
#define WATCH_PYROSCOPE_ANSWER_H

#include "watch/pyroscope.h"

/* @status and @body are from http_post(). Sets @error unless the result is PUSH_DONE. */
enum push_result pyroscope_judge(long status, const char *body, GError **error);

#endif
