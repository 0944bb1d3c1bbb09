/* acceptor.h: the thread that accepts clients, and ends the sessions of those that hang up. It
 * sleeps until one of these things happens. */
#pragma once
#include "coordinator/pgwire/access/credentials.h"
#include "coordinator/pgwire/access/listeners.h"

/* Serves until SHUTDOWN, or until `stop_event` is readable. By the time it returns, every session
 * has been cancelled and closed. */
MUST_CHECK Status acceptor_run(Instance *instance, const Listeners *listeners,
                               const Credentials *credentials, int stop_event, Error *err);
