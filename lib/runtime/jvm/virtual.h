/* SPDX-License-Identifier: MIT */
/* The tracks of virtual threads, for --jvm=exec. */
#ifndef JVM_VIRTUAL_H
#define JVM_VIRTUAL_H

#include "calls/track.h"
#include "jvm/agent.h"

/* Does nothing unless the JVM has virtual threads on @offer. @callbacks are those in use. */
jint virtual_enable(jvmtiEnv *jvmti, const jvmtiCapabilities *offer,
		    const jvmtiEventCallbacks *callbacks);

/*
 * For an event of @thread, which is running: its track, with room for one more call if that can be
 * had; or NULL. @carrier is the track of the kernel's thread, and that of a platform thread.
 */
struct track *virtual_track(jvmtiEnv *jvmti, jthread thread, struct track *carrier);

#endif
