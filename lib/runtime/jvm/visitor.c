// SPDX-License-Identifier: MIT
/*
 * libprofctl-jvm-visitor.so, the agent for a JVM that runs already. To its parts, the start and the
 * end of the recording look like those of the JVM. A JVM never unloads an agent, so each recording
 * loads a copy of its own, which is idle ever after.
 */
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#include "jvm/agent.h"
#include "jvm/visit.h"

#define NR_PARTS (sizeof(parts) / sizeof(*parts))
#define DEFAULT_SAMPLING_INTERVAL (512 << 10)

/* The JVM tells of methods' entries and exits only to an agent that it has started with. */
static const struct part *const parts[] = {
	&code_part, &threads_part, &gc_part, &alloc_part, &fields_part,
};

static jvmtiEnv *environments[NR_PARTS];
static int journal_fd;

/* libprofctl-events.so is not loaded, and the parts need only these two of it. */
uint64_t events_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

uint32_t events_thread_label(void)
{
	return 0;
}

static void end_parts(JNIEnv *jni, bool is_awaited)
{
	for (size_t i = 0; i < NR_PARTS; i++) {
		jvmtiEnv *jvmti = environments[i];

		if (!jvmti)
			continue;
		if (is_awaited && parts[i]->callbacks.VMDeath)
			parts[i]->callbacks.VMDeath(jvmti, jni);
		/* It is the whole JVM's, and the next agent expects the default. */
		if (parts[i] == &alloc_part)
			(*jvmti)->SetHeapSamplingInterval(jvmti, DEFAULT_SAMPLING_INTERVAL);
		(*jvmti)->DisposeEnvironment(jvmti);
	}
}

static void *await_end(void *data)
{
	JavaVMAttachArgs thread = { .version = JNI_VERSION_1_2, .name = "profctl" };
	JavaVM *vm = data;
	JNIEnv *jni;

	jvm_lock(journal_fd, JVM_LOCK_RECORDING, F_OFD_SETLKW, F_WRLCK);
	if (!(*vm)->AttachCurrentThreadAsDaemon(vm, (void **)&jni, &thread)) {
		end_parts(jni, jvm_is_locked(journal_fd, JVM_LOCK_RECORDER));
		(*vm)->DetachCurrentThread(vm);
	}
	journal_abandon();
	close(journal_fd);
	return NULL;
}

static void begin_parts(JavaVM *vm, JNIEnv *jni)
{
	for (size_t i = 0; i < NR_PARTS; i++) {
		environments[i] = agent_start(vm, parts[i]);
		if (environments[i] && parts[i]->callbacks.VMInit)
			parts[i]->callbacks.VMInit(environments[i], jni, NULL);
	}
}

/* It never fails: the JVM would unload the library, though a callback may still be running in it. */
JNIEXPORT jint Agent_OnAttach(JavaVM *vm, char *options, void *reserved)
{
	pthread_t thread;
	JNIEnv *jni;
	char *path;

	if (agent_machine || !options || (*vm)->GetEnv(vm, (void **)&jni, JNI_VERSION_1_2))
		return JNI_OK;
	agent_features = strtoul(options, &path, 10);
	journal_fd = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
	if (journal_fd < 0)
		return JNI_OK;
	if (journal_open_in(journal_fd) && agent_announce() &&
	    jvm_lock(journal_fd, JVM_LOCK_AGENT, F_OFD_SETLK, F_WRLCK)) {
		begin_parts(vm, jni);
		if (!pthread_create(&thread, NULL, await_end, vm)) {
			pthread_detach(thread);
			return JNI_OK;
		}
		end_parts(jni, false);
	}
	journal_abandon();
	close(journal_fd);
	return JNI_OK;
}
