#include "worker/topology.h"

#include "proto/control.h"
#include "proto/transport/launcher.h"
#include "worker/allocation.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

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

/* Masks cross between ranks as terminated lists, such as "0-3,8". */
static void add_masks(hwloc_bitmap_t sum, const Text *lists, size_t count)
{
    hwloc_bitmap_t mask = hwloc_bitmap_alloc();
    for (size_t index = 0; index < count; index++) {
        hwloc_bitmap_list_sscanf(mask, lists[index].bytes);
        hwloc_bitmap_or(sum, sum, mask);
    }
    hwloc_bitmap_free(mask);
}

/* Rank 0 leaves the host to the other ranks, unless srun has given it CPUs that they lack. */
static HostParts choose_workers(HostParts all)
{
    if (all.ranks[0] != COORDINATOR_RANK || all.count == 1)
        return all;
    const HostParts others = {all.count - 1, all.ranks + 1, all.parts + 1};
    hwloc_bitmap_t own = hwloc_bitmap_alloc();
    hwloc_bitmap_t theirs = hwloc_bitmap_alloc();
    add_masks(own, all.parts, 1);
    add_masks(theirs, others.parts, others.count);
    const bool has_own_cpus = launcher_is_srun() && !hwloc_bitmap_intersects(own, theirs);
    hwloc_bitmap_free(theirs);
    hwloc_bitmap_free(own);
    return has_own_cpus ? all : others;
}

static Status gather_masks(Topology *topology, Transport *transport, hwloc_const_cpuset_t mask,
                           HostParts *workers, Error *err)
{
    const size_t bytes = (size_t)hwloc_bitmap_list_snprintf(NULL, 0, mask) + 1;
    char *list = arena_allocate(&topology->arena, bytes);
    hwloc_bitmap_list_snprintf(list, bytes, mask);
    TRY(transport_gather_on_host(transport, &topology->arena, (Text){list, bytes}, workers, err));
    *workers = choose_workers(*workers);
    return STATUS_OK;
}

static size_t count_bound_cpus(HostParts workers)
{
    hwloc_bitmap_t used = hwloc_bitmap_alloc();
    add_masks(used, workers.parts, workers.count);
    const size_t count = (size_t)hwloc_bitmap_weight(used);
    hwloc_bitmap_free(used);
    return count;
}

/* What mpirun could have given its ranks is the binding of its own process on this host. */
static void warn_of_idle_cpus(const Topology *topology, size_t bound_count, size_t allocated_count)
{
    hwloc_bitmap_t mask = hwloc_bitmap_alloc();
    hwloc_get_proc_cpubind(topology->machine, getppid(), mask, HWLOC_CPUBIND_THREAD);
    hwloc_bitmap_and(mask, mask, hwloc_topology_get_topology_cpuset(topology->machine));
    const size_t offered_count = MIN((size_t)hwloc_bitmap_weight(mask), allocated_count);
    hwloc_bitmap_free(mask);
    if (bound_count < offered_count)
        (void)fprintf(stderr,
                      "pxq: warning: the workers are bound to %zu of this host's %zu CPUs; "
                      "mpirun --bind-to none gives them all\n",
                      bound_count, offered_count);
}

static CpuList share_of_mask(Topology *topology, hwloc_const_cpuset_t mask, HostParts workers,
                             size_t own)
{
    size_t earlier_sharers = 0;
    size_t sharers = 0;
    for (size_t index = 0; index < workers.count; index++) {
        const bool is_sharer = text_equal(workers.parts[index], workers.parts[own]);
        sharers += is_sharer;
        earlier_sharers += is_sharer && index < own;
    }
    return topology_split(&topology->arena, topology->machine, mask, earlier_sharers, sharers);
}

static Status take_share(Topology *topology, Transport *transport, hwloc_const_cpuset_t mask,
                         Error *err)
{
    HostParts workers;
    TRY(gather_masks(topology, transport, mask, &workers, err));
    topology->host_workers = workers.count;
    size_t own = 0;
    while (own < workers.count && workers.ranks[own] != transport_rank(transport))
        own++;
    if (own == workers.count)
        return STATUS_OK;
    topology->cpus = share_of_mask(topology, mask, workers, own);
    const size_t bound_count = count_bound_cpus(workers);
    const size_t allocated_count = allocation_cpu_count();
    topology->shares_cpus_with_others = allocated_count < bound_count;
    if (topology->shares_cpus_with_others) {
        const size_t share =
            allocated_count / workers.count + (own < allocated_count % workers.count);
        topology->cpus.count = MIN(topology->cpus.count, MAX(share, (size_t)1));
    }
    if (own == 0 && launcher_is_mpirun())
        warn_of_idle_cpus(topology, bound_count, allocated_count);
    return STATUS_OK;
}

/* hwloc's plugins find devices, which only MPI cares for, and loading their libraries takes longer
 * than a small query does. A lone process has no other thread yet that could read the environment.
 */
static int start_hwloc(const Transport *transport, hwloc_topology_t *out)
{
    static const char *const plugin_path = "HWLOC_PLUGINS_PATH";
    if (transport_size(transport) > 1 || getenv(plugin_path) != NULL)
        return hwloc_topology_init(out);
    setenv(plugin_path, "", true);
    const int result = hwloc_topology_init(out);
    unsetenv(plugin_path);
    return result;
}

Status topology_open(Transport *transport, uint32_t cpu_count, Topology *out, Error *err)
{
    *out = (Topology){0};
    if (start_hwloc(transport, &out->machine) != 0)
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
    const Status status = take_share(out, transport, mask, err);
    hwloc_bitmap_free(mask);
    if (status != STATUS_OK) {
        topology_close(out);
        return STATUS_FAILED;
    }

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
    if (topology->shares_cpus_with_others)
        return;
    hwloc_obj_t cpu =
        hwloc_get_pu_obj_by_os_index(topology->machine, topology->cpus.items[cpu_index]);
    hwloc_set_thread_cpubind(topology->machine, thread, cpu->cpuset, 0);
}
