/* bind_catalog.h: answers the binder's questions from a session and its transaction. */
#pragma once
#include "coordinator/bind/binder.h"
#include "coordinator/session/session_state.h"

/* It has no arguments. */
BindCatalog session_bind_catalog(Session *session);
