// SPDX-License-Identifier: MIT
/* record --jvm --pid: gets the agent into a running JVM, and out again. */
#include <string.h>
#include <sys/sendfile.h>

#include "collect/hotspot.h"
#include "collect/journal.h"
#include "collect/jvm.h"
#include "jvm/visit.h"
#include "profile/scripts.h"

/* To leave, the agent may have to walk a large heap. */
#define LEAVING_US (60 * G_USEC_PER_SEC)
#define RETRY_US 5000
#define FRAME_POINTER_OPTION "-XX:+PreserveFramePointer"

/* A recording has one at most. */
static struct {
	pid_t pid;
	int journal;
	bool keeps_frame_pointers;
} visit = { .journal = -1 };

/* The JVM gets a copy, since it may not be able to see or read the original. */
static bool hand_library(struct hotspot *jvm, const char *library, const char *name, GError **error)
{
	int to = hotspot_create_file(jvm, name, error), from;
	ssize_t count;

	if (to < 0)
		return false;
	from = open(library, O_RDONLY | O_CLOEXEC);
	do
		count = from < 0 ? -1 : sendfile(to, from, NULL, INT_MAX);
	while (count > 0);
	if (count)
		error_fail(error, "cannot copy %s to the JVM's " HOTSPOT_TMP ": %s", library,
			   g_strerror(errno));
	close(from);
	close(to);
	return !count;
}

static bool explain_refusal(pid_t pid, const char *answer, GError **error)
{
	/* The first line is a status, which is 0 for some failures too. */
	g_autofree char *words = g_strdup(answer + strcspn(answer, "\n"));
	g_autofree char *shown = g_strescape(g_strstrip(g_strdelimit(words, "\n", ' ')), NULL);

	return error_fail(
		error,
		"process %d did not start the agent, and said \"%s\"; it needs a " HOTSPOT_TMP
		" that has room and allows programs, and no "
		"-XX:-EnableDynamicAgentLoading",
		pid, shown);
}

static bool send_agent(const char *library, unsigned int features, GError **error)
{
	g_autoptr(Hotspot) jvm = hotspot_open(visit.pid, error);
	g_autofree char *unique = g_uuid_string_random(), *answer = NULL;
	g_autofree char *copy = g_strdup_printf(HOTSPOT_TMP "/libprofctl-jvm-%s.so", unique);
	g_autofree char *options = g_strdup_printf("%u" HOTSPOT_TMP "/profctl-%s", features,
						   unique);

	if (!jvm || !hand_library(jvm, library, strrchr(copy, '/') + 1, error))
		return false;
	visit.journal = hotspot_create_file(jvm, strrchr(options, '/') + 1, error);
	if (visit.journal < 0)
		return false;
	if (!jvm_lock(visit.journal, JVM_LOCK_RECORDING, F_OFD_SETLK, F_WRLCK) ||
	    !jvm_lock(visit.journal, JVM_LOCK_RECORDER, F_OFD_SETLK, F_WRLCK))
		return error_fail(error, "cannot lock a file in the JVM's " HOTSPOT_TMP ": %s",
				  g_strerror(errno));
	answer = hotspot_load_agent(jvm, copy, options, error);
	return answer && (jvm_is_locked(visit.journal, JVM_LOCK_AGENT) ||
			  explain_refusal(visit.pid, answer, error));
}

bool jvm_visit_begin(pid_t pid, const char *library, unsigned int features, GError **error)
{
	visit.pid = pid;
	visit.keeps_frame_pointers = hotspot_was_given(pid, FRAME_POINTER_OPTION);
	if (send_agent(library, features, error))
		return true;
	close(visit.journal);
	return false;
}

struct journal_reader *jvm_visit_end(struct profile *profile)
{
	gint64 deadline = g_get_monotonic_time() + LEAVING_US;
	struct journal_reader *journal;

	jvm_lock(visit.journal, JVM_LOCK_RECORDING, F_OFD_SETLK, F_UNLCK);
	while (jvm_is_locked(visit.journal, JVM_LOCK_AGENT) && g_get_monotonic_time() < deadline)
		g_usleep(RETRY_US);
	if (jvm_is_locked(visit.journal, JVM_LOCK_AGENT))
		profile_add_note(profile, NOTE_WARNING, NOTE_TOPIC_INCOMPLETE,
				 "The agent in process %d had not finished after a minute. It "
				 "leaves by itself once the JVM lets it.",
				 visit.pid);
	if (profile->max_depth && !visit.keeps_frame_pointers && !profile_has_scripts(profile))
		profile_add_note(profile, NOTE_WARNING, NULL,
				 "Stacks through compiled Java methods break or leave out callers, "
				 "unless the JVM runs with " FRAME_POINTER_OPTION ".");
	journal = collect_load_file(visit.journal);
	if (journal)
		/* In a container, it knows itself by another number. */
		((struct journal_header *)journal->bytes)->pid = visit.pid;
	else
		profile_add_note(profile, NOTE_WARNING, NOTE_TOPIC_INCOMPLETE,
				 "The profile is incomplete: the JVM's events cannot be read (%s).",
				 g_strerror(errno));
	close(visit.journal);
	return journal;
}
