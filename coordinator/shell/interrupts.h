/* interrupts.h: Ctrl-C, SIGTERM, SIGHUP and SIGUSR1. Each cancels the running statement, and ends
 * any wait for input or for room to write. */
#pragma once
#include "coordinator/session/session.h"

typedef enum { INTERRUPT_NONE, INTERRUPT_CANCEL, INTERRUPT_TERMINATE } Interrupt;

/* Also turns SIGPIPE and SIGXFSZ into failed writes. */
MUST_CHECK Status interrupts_install(Error *err);
/* The session to cancel, or NULL. */
void interrupts_watch(Session *session);

Interrupt interrupts_pending(void);
/* Whether the parent process, which for a rank is the launcher, has sent SIGTERM. */
bool interrupts_came_from_parent(void);
/* Readable while an interrupt is pending. */
int interrupts_descriptor(void);
/* Forgets a Ctrl-C, but never a request to terminate. */
void interrupts_clear(void);

/* Waits for poll's `events`. Fails with 57014 if an interrupt is, or becomes, pending. */
MUST_CHECK Status interrupts_wait(int descriptor, short events, Error *err);
/* Fails likewise, without waiting. */
MUST_CHECK Status interrupts_check(Error *err);
