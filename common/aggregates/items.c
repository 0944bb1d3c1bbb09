/* A run is some items whose keys share their first bytes. A pass over it packs the top of the range
 * of their next eight bytes above each offset, radix-sorts those words, and leaves ties as runs. */
#include "common/aggregates/items.h"

#include "common/expressions/interruption.h"
#include "common/list.h"
#include "common/memory.h"
#include "common/radix_sort.h"

enum { CHECKED_ITEMS = 4096 };

typedef struct Run {
    ItemOrder items;
    size_t shared_bytes;
} Run;

typedef struct Sorter {
    Arena *arena;
    Text list;
    unsigned offset_bits;
    uint64_t *spare;
    LIST(Run) runs;
} Sorter;

typedef struct Prefixes {
    uint64_t min, max;
    bool has_more; /* some key goes on after its prefix */
} Prefixes;

/* Writes them to the spare words. */
static Prefixes read_prefixes(const Sorter *sorter, Run run)
{
    Prefixes prefixes = {.min = UINT64_MAX};
    for (size_t place = 0; place < run.items.count; place++) {
        Text key = item_in_order(sorter->list, run.items, place).key;
        text_take(&key, run.shared_bytes);
        const uint64_t prefix = sorter->spare[place] = text_ordered_prefix(key);
        prefixes.min = MIN(prefixes.min, prefix);
        prefixes.max = MAX(prefixes.max, prefix);
        prefixes.has_more |= key.length > sizeof prefix;
    }
    return prefixes;
}

/* Turns the sorted words back into offsets. If `has_more`, the ties are not yet in order. */
static void unpack_words(Sorter *sorter, Run run, bool has_more)
{
    uint64_t *words = run.items.offsets;
    const uint64_t offset_mask = (UINT64_C(1) << sorter->offset_bits) - 1;
    for (size_t first = 0, end = 0; first < run.items.count; first = end) {
        const uint64_t last_tie = words[first] | offset_mask;
        for (; end < run.items.count && words[end] <= last_tie; end++)
            words[end] &= offset_mask;
        if (has_more && end - first > 1)
            LIST_APPEND(sorter->arena, &sorter->runs,
                        (Run){{words + first, end - first}, run.shared_bytes});
    }
}

static void sort_run(Sorter *sorter, Run run)
{
    const Prefixes prefixes = read_prefixes(sorter, run);
    const unsigned bits = bit_length(prefixes.max - prefixes.min);
    const unsigned dropped_bits = bits - MIN(bits, 64 - sorter->offset_bits);
    uint64_t *words = run.items.offsets;
    for (size_t place = 0; place < run.items.count; place++)
        words[place] |= (sorter->spare[place] - prefixes.min) >> dropped_bits
                                                                     << sorter->offset_bits;
    const bool has_more = dropped_bits > 0 || prefixes.has_more;
    /* Only the last pass over an item needs to put its ties in the order of their offsets. */
    radix_sort(words, sorter->spare, run.items.count, has_more ? sorter->offset_bits : 0);
    run.shared_bytes += dropped_bits == 0 ? sizeof(uint64_t) : 0;
    unpack_words(sorter, run, has_more);
}

Status items_sort(Arena *arena, Text list, ItemOrder *out, Error *err)
{
    size_t count = 0;
    Item item;
    for (Text rest = list; item_take(&rest, &item);)
        count++;
    if (count >= CHECKED_ITEMS)
        TRY(memory_admit(2 * count * sizeof(uint64_t), err));
    *out = (ItemOrder){ARENA_ARRAY(arena, uint64_t, 2 * count), count};
    Text rest = list;
    for (size_t place = 0; place < count; place++) {
        out->offsets[place] = list.length - rest.length;
        (void)item_take(&rest, &item);
    }
    if (count < 2)
        return STATUS_OK;
    Sorter sorter = {arena, list, bit_length(list.length), .spare = out->offsets + count};
    sort_run(&sorter, (Run){.items = *out});
    for (size_t unchecked = 0; sorter.runs.count > 0;) {
        const Run run = sorter.runs.items[--sorter.runs.count];
        sort_run(&sorter, run);
        unchecked += run.items.count;
        if (unchecked >= CHECKED_ITEMS) {
            unchecked = 0;
            TRY(interruption_check(err));
        }
    }
    return STATUS_OK;
}
