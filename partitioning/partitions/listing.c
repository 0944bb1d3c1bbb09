#include "partitioning/partitions/listing.h"

#include "common/types/format.h"
#include "partitioning/partitions/intervals.h"

#include <stdlib.h>

static const char interval_prefix[] = "sys_i";

typedef struct TagPlace {
    uint32_t tag, place;
} TagPlace;

static int compare_tags(const void *left, const void *right)
{
    const uint32_t first = ((const TagPlace *)left)->tag;
    const uint32_t second = ((const TagPlace *)right)->tag;
    return (first > second) - (first < second);
}

static uint32_t find_tag(const TagPlace *sorted, size_t count, uint32_t tag)
{
    const TagPlace *found =
        bsearch(&(TagPlace){.tag = tag}, sorted, count, sizeof *sorted, compare_tags);
    return found != NULL ? found->place : NO_PARTITION;
}

/* NO_PARTITION for an extent whose partition the list lacks. */
uint32_t *partition_places(Arena *arena, const PartitionList *partitions, const ExtentList *extents)
{
    TagPlace *by_tag = ARENA_ARRAY(arena, TagPlace, partitions->count);
    for (uint32_t place = 0; place < partitions->count; place++)
        by_tag[place] = (TagPlace){partitions->items[place].tag, place};
    qsort(by_tag, partitions->count, sizeof *by_tag, compare_tags);
    uint32_t *places = ARENA_ARRAY(arena, uint32_t, extents->count);
    for (size_t index = 0; index < extents->count; index++)
        places[index] = find_tag(by_tag, partitions->count, extents->items[index].partition);
    return places;
}

uint32_t *partition_numbers(Arena *arena, const PartitionScheme *scheme, const ExtentList *extents)
{
    uint32_t *numbers = partition_places(arena, &scheme->partitions, extents);
    for (size_t index = 0; index < extents->count; index++)
        if (numbers[index] == NO_PARTITION)
            numbers[index] = (uint32_t)scheme->partitions.count +
                             (extents->items[index].partition - FIRST_INTERVAL_TAG);
    return numbers;
}

static Partition interval_partition(Arena *arena, const PartitionScheme *scheme, uint32_t tag)
{
    const uint32_t next = tag - FIRST_INTERVAL_TAG + 1;
    const Value bound = interval_start(scheme, next);
    return (Partition){.name = arena_format(arena, "%s%u", interval_prefix, next),
                       .tag = tag,
                       .values = {arena_copy(arena, &bound, sizeof bound), 1, 1}};
}

PartitionList partitions_list(Arena *arena, const PartitionScheme *scheme,
                              const ExtentList *extents)
{
    PartitionList partitions = scheme->partitions;
    partitions.capacity = partitions.count; /* so that it moves before it grows */
    if (scheme->interval.width == 0)
        return partitions;
    const uint32_t *places = partition_places(arena, &partitions, extents);
    TagPlace *undeclared = ARENA_ARRAY(arena, TagPlace, extents->count);
    size_t count = 0;
    for (size_t index = 0; index < extents->count; index++)
        if (places[index] == NO_PARTITION)
            undeclared[count++] = (TagPlace){.tag = extents->items[index].partition};
    qsort(undeclared, count, sizeof *undeclared, compare_tags);
    for (size_t index = 0; index < count; index++)
        if (index == 0 || undeclared[index].tag != undeclared[index - 1].tag)
            LIST_APPEND(arena, &partitions,
                        interval_partition(arena, scheme, undeclared[index].tag));
    return partitions;
}

const Partition *partitions_find(const PartitionList *partitions, const char *name)
{
    FOR_EACH (partition, partitions)
        if (strcmp(partition->name, name) == 0)
            return partition;
    return NULL;
}

bool is_interval_partition_name(const char *name)
{
    const size_t length = strlen(interval_prefix);
    return strncmp(name, interval_prefix, length) == 0 && name[length] != '\0' &&
           name[length + strspn(name + length, "0123456789")] == '\0';
}

static const TagPlace *sort_tags(Arena *arena, const TagList *tags)
{
    TagPlace *sorted = ARENA_ARRAY(arena, TagPlace, tags->count);
    for (uint32_t place = 0; place < tags->count; place++)
        sorted[place] = (TagPlace){tags->items[place], place};
    qsort(sorted, tags->count, sizeof *sorted, compare_tags);
    return sorted;
}

bool *partitions_tagged(Arena *arena, const PartitionList *partitions, const TagList *tags)
{
    const TagPlace *sorted = sort_tags(arena, tags);
    bool *is_tagged = ARENA_ARRAY(arena, bool, partitions->count);
    for (size_t place = 0; place < partitions->count; place++)
        is_tagged[place] =
            find_tag(sorted, tags->count, partitions->items[place].tag) != NO_PARTITION;
    return is_tagged;
}

ExtentList partition_extents(Arena *arena, const ExtentList *extents, const TagList *tags)
{
    const TagPlace *sorted = sort_tags(arena, tags);
    ExtentList own = {0};
    FOR_EACH (extent, extents)
        if (find_tag(sorted, tags->count, extent->partition) != NO_PARTITION)
            LIST_APPEND(arena, &own, *extent);
    return own;
}

const char *partition_values_text(Arena *arena, const PartitionScheme *scheme,
                                  const Partition *partition)
{
    const bool is_list = scheme->method == PARTITION_BY_LIST;
    if (partition->values.count == 0)
        return is_list ? "DEFAULT" : NULL;
    Buffer text = {0};
    for (size_t index = 0; index < partition->values.count; index++) {
        const Value value = partition->values.items[index];
        buffer_append_string(&text, index > 0 ? ", " : "");
        if (value.is_null && !is_list)
            buffer_append_string(&text, "MAXVALUE");
        else
            format_literal(&text, scheme->keys.items[is_list ? 0 : index].type, value);
    }
    const char *kept = arena_string(arena, text.bytes, text.length);
    buffer_destroy(&text);
    return kept;
}
