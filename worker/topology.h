/* topology.h: a worker's share of its host. A CPU is a hardware thread, as in Oracle's cpu_count.
 */
#pragma once
#include "common/list.h"
#include "proto/transport/transport.h"

#include <hwloc.h>
#include <pthread.h>

/* The system's numbers, with one CPU of every core before the second of any. */
typedef LIST(unsigned) CpuList;

typedef struct Topology {
    Arena arena;
    hwloc_topology_t machine;
    CpuList cpus;        /* empty on a rank 0 that leaves its host to other ranks */
    size_t host_workers; /* the ranks of this host that have CPUs */
    /* The binding is wider than the allocation. Which CPUs other jobs use is then unknown, so the
     * list gives only a number, and no thread is pinned. */
    bool shares_cpus_with_others;
} Topology;

/* Every rank calls it at start-up. A `cpu_count` other than 0 is the length of the list, which
 * repeats CPUs if it must. */
MUST_CHECK Status topology_open(Transport *transport, uint32_t cpu_count, Topology *out,
                                Error *err);
void topology_close(Topology *topology);

/* A thread that cannot be pinned still runs, so failure is not reported. */
void topology_pin(const Topology *topology, pthread_t thread, size_t cpu_index);

/* The CPUs of worker `index` of `count` that have the same mask, split along NUMA and cache lines.
 * Workers share CPUs only if they outnumber them. */
CpuList topology_split(Arena *arena, hwloc_topology_t machine, hwloc_const_cpuset_t mask,
                       size_t index, size_t count);
