#include "common/buffer.h"
#include "tests/unit/unit.h"
#include "worker/topology.h"

/* Two NUMA nodes of two caches of two cores of two threads: CPUs 0 and 1 share a core. */
static const char machine_shape[] = "pack:2 [numa] l3:2 core:2 pu:2";

/* Each worker's CPUs in order, such as "0 2 | 1 3". */
static bool splits_as(const char *mask_list, size_t worker_count, const char *expected)
{
    hwloc_topology_t machine = NULL;
    hwloc_topology_init(&machine);
    hwloc_topology_set_synthetic(machine, machine_shape);
    hwloc_topology_load(machine);
    hwloc_bitmap_t mask = hwloc_bitmap_alloc();
    hwloc_bitmap_list_sscanf(mask, mask_list);
    Arena arena = {0};
    Buffer text = {0};
    for (size_t worker = 0; worker < worker_count; worker++) {
        const CpuList cpus = topology_split(&arena, machine, mask, worker, worker_count);
        buffer_append_string(&text, worker > 0 ? " |" : "");
        FOR_EACH (cpu, &cpus)
            buffer_format(&text, text.length > 0 ? " %u" : "%u", *cpu);
    }
    const bool is_expected = strcmp(buffer_string(&text), expected) == 0;
    buffer_destroy(&text);
    arena_destroy(&arena);
    hwloc_bitmap_free(mask);
    hwloc_topology_destroy(machine);
    return is_expected;
}

UNIT_TEST(topology, distinct_cores_come_first)
{
    CU_ASSERT(splits_as("0-7", 1, "0 2 4 6 1 3 5 7"));
    CU_ASSERT(splits_as("1,3,9", 1, "1 3 9"));
}

UNIT_TEST(topology, shares_follow_numa_and_cache_lines)
{
    CU_ASSERT(splits_as("0-15", 2, "0 2 4 6 1 3 5 7 | 8 10 12 14 9 11 13 15"));
    CU_ASSERT(splits_as("0-15", 3, "0 2 1 3 | 4 6 5 7 | 8 10 12 14 9 11 13 15"));
    CU_ASSERT(splits_as("4-11", 2, "4 6 5 7 | 8 10 9 11"));
}

UNIT_TEST(topology, workers_share_cpus_only_when_they_outnumber_them)
{
    CU_ASSERT(splits_as("0,2", 2, "0 | 2"));
    CU_ASSERT(splits_as("0,2", 4, "0 | 0 | 2 | 2"));
}
