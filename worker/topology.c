#include "worker/topology.h"

#include "proto/control.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static CpuList list_cpus(Arena *arena, hwloc_topology_t machine, hwloc_const_cpuset_t share)
{
    CpuList cpus = {0};
    const size_t count =
        (size_t)hwloc_get_nbobjs_inside_cpuset_by_type(machine, share, HWLOC_OBJ_PU);
    for (unsigned sibling = 0; cpus.count < count; sibling++) {
        hwloc_obj_t cpu = NULL;
        while ((cpu = hwloc_get_next_obj_inside_cpuset_by_type(machine, share, HWLOC_OBJ_PU, cpu)))
            if (cpu->sibling_rank == sibling)
                LIST_APPEND(arena, &cpus, cpu->os_index);
    }
    return cpus;
}

CpuList topology_split(Arena *arena, hwloc_topology_t machine, hwloc_const_cpuset_t mask,
                       size_t index, size_t count)
{
    const int most_roots = hwloc_bitmap_weight(mask);
    hwloc_obj_t *roots = ARENA_ARRAY(arena, hwloc_obj_t, (size_t)most_roots);
    const int root_count = hwloc_get_largest_objs_inside_cpuset(machine, mask, roots, most_roots);
    hwloc_cpuset_t *shares = ARENA_ZEROED(arena, hwloc_cpuset_t, count);
    hwloc_distrib(machine, roots, (unsigned)root_count, shares, (unsigned)count, INT_MAX, 0);
    const CpuList cpus = list_cpus(arena, machine, shares[index]);
    for (size_t share = 0; share < count; share++)
        hwloc_bitmap_free(shares[share]);
    return cpus;
}

static void warn_of_idle_cpus(const Topology *topology, HostParts workers)
{
    hwloc_bitmap_t used = hwloc_bitmap_alloc();
    hwloc_bitmap_t mask = hwloc_bitmap_alloc();
    for (size_t index = 0; index < workers.count; index++) {
        hwloc_bitmap_list_sscanf(mask, workers.parts[index].bytes);
        hwloc_bitmap_or(used, used, mask);
    }
    const int allowed = hwloc_bitmap_weight(hwloc_topology_get_allowed_cpuset(topology->machine));
    if (hwloc_bitmap_weight(used) < allowed)
        (void)fprintf(stderr,
                      "pxq: warning: the workers are bound to %d of this host's %d CPUs; "
                      "mpirun --bind-to none gives them all\n",
                      hwloc_bitmap_weight(used), allowed);
    hwloc_bitmap_free(mask);
    hwloc_bitmap_free(used);
}

/* The masks of the host's workers, as terminated lists such as "0-3,8". */
static HostParts gather_masks(Topology *topology, Transport *transport, hwloc_const_cpuset_t mask)
{
    const size_t bytes = (size_t)hwloc_bitmap_list_snprintf(NULL, 0, mask) + 1;
    char *list = arena_allocate(&topology->arena, bytes);
    hwloc_bitmap_list_snprintf(list, bytes, mask);
    const HostParts all =
        transport_gather_on_host(transport, &topology->arena, (Text){list, bytes});
    if (all.ranks[0] == COORDINATOR_RANK && all.count > 1)
        return (HostParts){all.count - 1, all.ranks + 1, all.parts + 1};
    return all;
}

static void take_share(Topology *topology, Transport *transport, hwloc_const_cpuset_t mask)
{
    const HostParts workers = gather_masks(topology, transport, mask);
    topology->host_workers = workers.count;
    size_t own = 0;
    while (own < workers.count && workers.ranks[own] != transport_rank(transport))
        own++;
    if (own == workers.count)
        return;
    size_t earlier_sharers = 0;
    size_t sharers = 0;
    for (size_t index = 0; index < workers.count; index++) {
        const bool is_sharer = text_equal(workers.parts[index], workers.parts[own]);
        sharers += is_sharer;
        earlier_sharers += is_sharer && index < own;
    }
    topology->cpus =
        topology_split(&topology->arena, topology->machine, mask, earlier_sharers, sharers);
    if (own == 0 && transport_is_bound_by_launcher())
        warn_of_idle_cpus(topology, workers);
}

Status topology_open(Transport *transport, uint32_t cpu_count, Topology *out, Error *err)
{
    *out = (Topology){0};
    if (hwloc_topology_init(&out->machine) != 0)
        return error_system(err, "could not start hwloc");
    hwloc_topology_set_flags(out->machine, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
    hwloc_bitmap_t mask = hwloc_bitmap_alloc();
    if (hwloc_topology_load(out->machine) != 0 ||
        hwloc_get_cpubind(out->machine, mask, HWLOC_CPUBIND_THREAD) != 0) {
        error_fill_system(err, "could not find this process's CPUs");
        hwloc_bitmap_free(mask);
        topology_close(out);
        return STATUS_FAILED;
    }
    hwloc_bitmap_and(mask, mask, hwloc_topology_get_topology_cpuset(out->machine));
    take_share(out, transport, mask);
    hwloc_bitmap_free(mask);

    if (cpu_count != 0 && out->cpus.count > 0) {
        for (size_t index = 0; out->cpus.count < cpu_count; index++)
            LIST_APPEND(&out->arena, &out->cpus, out->cpus.items[index]);
        out->cpus.count = cpu_count;
    }
    return STATUS_OK;
}

void topology_close(Topology *topology)
{
    hwloc_topology_destroy(topology->machine);
    arena_destroy(&topology->arena);
}

void topology_pin(const Topology *topology, pthread_t thread, size_t cpu_index)
{
    hwloc_obj_t cpu =
        hwloc_get_pu_obj_by_os_index(topology->machine, topology->cpus.items[cpu_index]);
    hwloc_set_thread_cpubind(topology->machine, thread, cpu->cpuset, 0);
}
