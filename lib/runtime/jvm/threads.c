// SPDX-License-Identifier: MIT
/* A record for each Java thread, brought up to date when it starts and when it or the JVM ends. */
#include <pthread.h>
#include <unistd.h>

#include "jvm/agent.h"

/* Keeps a thread that starts while all are being listed from getting two records. */
static pthread_mutex_t creation = PTHREAD_MUTEX_INITIALIZER;

static struct jvm_thread *record_of(jvmtiEnv *jvmti, jthread thread)
{
	struct jvm_thread *record = NULL;

	pthread_mutex_lock(&creation);
	if (!(*jvmti)->GetThreadLocalStorage(jvmti, thread, (void **)&record) && !record) {
		record = journal_add(sizeof(*record));
		if (record)
			journal_publish(record, JVM_THREAD);
		(*jvmti)->SetThreadLocalStorage(jvmti, thread, record);
	}
	pthread_mutex_unlock(&creation);
	return record;
}

static void describe(jvmtiEnv *jvmti, jthread thread, struct jvm_thread *record)
{
	jvmtiThreadGroupInfo group;
	jvmtiThreadInfo info;

	if (!record || (*jvmti)->GetThreadInfo(jvmti, thread, &info))
		return;
	record->name = journal_text(info.name ?: "");
	record->priority = info.priority;
	record->is_daemon = info.is_daemon;
	agent_free(jvmti, info.name);
	/* A thread that is ending has left its group. */
	if (!info.thread_group || (*jvmti)->GetThreadGroupInfo(jvmti, info.thread_group, &group))
		return;
	record->group = journal_text(group.name ?: "");
	agent_free(jvmti, group.name);
}

static void JNICALL describe_own(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
	struct jvm_thread *record = record_of(jvmti, NULL);

	if (record)
		record->tid = gettid();
	describe(jvmti, thread, record);
}

static void JNICALL describe_all(jvmtiEnv *jvmti, JNIEnv *jni)
{
	jthread *threads;
	jint count;

	if ((*jvmti)->GetAllThreads(jvmti, &count, &threads))
		return;
	for (jint i = 0; i < count; i++)
		describe(jvmti, threads[i], record_of(jvmti, threads[i]));
	agent_free(jvmti, threads);
}

static void JNICALL on_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
	describe_all(jvmti, jni);
}

/* Without it, Java 9 and later are silent about the threads that they start first. */
static jint start_early(jvmtiEnv *jvmti, const jvmtiCapabilities *offer)
{
	const jvmtiCapabilities wanted = { .can_generate_early_vmstart =
						   offer->can_generate_early_vmstart };

	return (*jvmti)->AddCapabilities(jvmti, &wanted);
}

const struct part threads_part = {
	.name = "threads",
	.callbacks = { .ThreadStart = describe_own,
		       .ThreadEnd = describe_own,
		       .VMInit = on_init,
		       .VMDeath = describe_all },
	.events = { JVMTI_EVENT_THREAD_START, JVMTI_EVENT_THREAD_END, JVMTI_EVENT_VM_INIT,
		    JVMTI_EVENT_VM_DEATH },
	.extend = start_early,
};
