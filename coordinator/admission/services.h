/* services.h: named sets of nodes. They are stored in the database, as lists of node numbers, so a
 * job may lack some of a service's nodes. Names match in any case. */
#pragma once
#include "coordinator/session/session_state.h"

#define SERVICE_OF_ALL_NODES "pxq"

/* Fails with 3D000 unless the service has been committed. */
MUST_CHECK Status service_require(Instance *instance, const char *name, Error *err);
/* A flag for each of cluster_workers, in the arena; NULL if the session sees no such service. */
bool *service_nodes(Session *session, Arena *arena, const char *name);
/* Likewise, for the nodes that both its service and its parallel_instance_group have. */
RETURNS_NONNULL bool *session_nodes(Session *session, Arena *arena);
/* Fails if parallel_instance_group names no service. Only a parallel statement need care. */
MUST_CHECK Status session_require_instance_group(Session *session, Arena *arena, Error *err);
