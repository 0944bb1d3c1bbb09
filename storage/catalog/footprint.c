#include "storage/catalog/footprint.h"

#include "common/memory.h"

Footprint *footprint_create(void)
{
    Footprint *footprint = memory_allocate_zeroed(sizeof *footprint);
    footprint->references = 1;
    return footprint;
}

Footprint *footprint_retain(Footprint *footprint)
{
    footprint->references++;
    return footprint;
}

void footprint_release(Footprint *footprint)
{
    while (footprint != NULL && atomic_fetch_sub(&footprint->references, 1) == 1) {
        Footprint *next = footprint->next;
        memory_free((void *)footprint->touched.bytes, footprint->touched.length);
        memory_free(footprint, sizeof *footprint);
        footprint = next;
    }
}

void footprint_append(Footprint **last, uint32_t table_id, unsigned effects, Text touched)
{
    Footprint *previous = *last;
    assert(previous->next == NULL);
    Footprint *footprint = previous->next = footprint_create();
    footprint->table_id = table_id;
    footprint->effects = effects;
    footprint->touched = (Text){
        memcpy(memory_allocate(touched.length), touched.bytes, touched.length), touched.length};
    *last = footprint_retain(footprint);
    footprint_release(previous);
}

void footprint_drop_later(Footprint *last)
{
    footprint_release(last->next);
    last->next = NULL;
}

unsigned footprints_effects(const Footprint *seen, uint32_t table_id)
{
    unsigned effects = 0;
    for (const Footprint *later = seen->next; later != NULL; later = later->next)
        if (later->table_id == table_id)
            effects |= later->effects;
    return effects;
}

bool footprints_touch(const Footprint *seen, uint32_t table_id, const RowSet *rows)
{
    if (rows->count == 0)
        return false;
    Arena scratch = {0};
    RowSet theirs = {0};
    for (const Footprint *later = seen->next; later != NULL; later = later->next)
        if (later->table_id == table_id)
            row_set_unpack(&scratch, later->touched, &theirs);
    const bool overlaps = row_sets_overlap(rows, &theirs);
    arena_destroy(&scratch);
    return overlaps;
}
