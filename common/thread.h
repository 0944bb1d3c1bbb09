/* thread.h: starts threads that leave the process's signals to its main thread. */
#pragma once
#include "common/error.h"

#include <pthread.h>
#include <signal.h>

/* The thread is joinable, and has a stack as deep as a main thread's. Names are cut to 15 bytes. */
MUST_CHECK Status thread_start(const char *name, void *(*run)(void *), void *argument,
                               pthread_t *out, Error *err);

/* Threads started between these two calls inherit the blocked signals. */
sigset_t thread_block_signals(void);
void thread_restore_signals(const sigset_t *previous);
