/* service.h: a node's worker, which runs the parts of statements that the coordinator sends it.
 *
 * Every rank starts one. That of rank 0 runs the coordinator's team, and has servers too only if
 * no other rank shares its host. A process goes:
 *
 *     transport_open, service_start,
 *     on rank 0:  cluster_open, statements, cluster_close
 *     elsewhere:  service_wait
 *     service_destroy, transport_close */
#pragma once
#include "proto/transport/transport.h"

typedef struct Service Service;

/* `cpu_count` is the number of cores that this worker uses, or 0 for all of its share. */
MUST_CHECK Status service_start(Transport *transport, uint32_t cpu_count, Service **out,
                                Error *err);
/* For ranks other than 0: returns when the coordinator says stop. Meanwhile the process ignores
 * SIGINT and outlives SIGTERM by some seconds, so that the coordinator can cancel and clean up. */
void service_wait(Service *service);
void service_destroy(Service *service);
