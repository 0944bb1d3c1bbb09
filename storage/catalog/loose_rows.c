#include "storage/catalog/loose_rows.h"

#include "common/memory.h"

#include <pthread.h>

enum { LEAST_CAPACITY = 16, TOLERATED_WASTE_BYTES = 256 << 10 };

/* The bytes of the rows of several arrays, those of versions that are gone included. */
typedef struct LooseValues {
    atomic_size_t references, bytes;
    pthread_mutex_t mutex;
    Arena arena;
} LooseValues;

struct LooseArray {
    atomic_size_t references, taken;
    size_t capacity;
    LooseValues *values;
    LooseRow rows[];
};

static size_t array_bytes(size_t capacity)
{
    return sizeof(LooseArray) + capacity * sizeof(LooseRow);
}

static void store_rows(LooseArray *array, size_t first, const LooseRowList *rows)
{
    LooseValues *values = array->values;
    size_t bytes = 0;
    pthread_mutex_lock(&values->mutex);
    FOR_EACH (row, rows) {
        array->rows[first++] =
            (LooseRow){row->id, row->partition, text_copy(&values->arena, row->values)};
        bytes += row->values.length;
    }
    pthread_mutex_unlock(&values->mutex);
    values->bytes += bytes;
}

/* The rows' bytes stay where they are, unless most of what lies with them is waste. */
static void copy_rows(const LooseRows *source, LooseArray *array)
{
    const LooseRowList earlier = loose_rows_list(source);
    if (earlier.count > 0 &&
        source->array->values->bytes <= 3 * source->bytes + TOLERATED_WASTE_BYTES) {
        array->values = source->array->values;
        array->values->references++;
        memcpy(array->rows, earlier.items, earlier.count * sizeof(LooseRow));
        return;
    }
    array->values = memory_allocate_zeroed(sizeof(LooseValues));
    array->values->references = 1;
    pthread_mutex_init(&array->values->mutex, NULL);
    store_rows(array, 0, &earlier);
}

static void release_values(LooseValues *values)
{
    if (atomic_fetch_sub(&values->references, 1) > 1)
        return;
    arena_destroy(&values->arena);
    pthread_mutex_destroy(&values->mutex);
    memory_free(values, sizeof *values);
}

/* An array that starts with the source's rows, and whose next `count` places are the caller's. */
static LooseArray *take_places(const LooseRows *source, size_t count)
{
    LooseArray *array = source->array;
    size_t taken = source->count;
    const size_t end = taken + count;
    if (array != NULL && end <= array->capacity &&
        (count == 0 || atomic_compare_exchange_strong(&array->taken, &taken, end))) {
        array->references++;
        return array;
    }
    const size_t capacity = MAX(2 * end, (size_t)LEAST_CAPACITY);
    array = memory_allocate(array_bytes(capacity));
    *array = (LooseArray){.references = 1, .taken = end, .capacity = capacity};
    copy_rows(source, array);
    return array;
}

static void add_facts(ColumnFacts *facts, const TableColumnList *columns, Text values)
{
    FOR_EACH (column, columns) {
        const TypeClass class = type_class(column->type);
        const ColumnFacts own = column_facts_of_value(class, packed_row_next(&values, class), 1);
        column_facts_append(facts++, &own);
    }
}

LooseRows loose_rows_append(const LooseRows *source, const TableColumnList *columns,
                            const LooseRowList *rows)
{
    if (source->count + rows->count == 0)
        return (LooseRows){0};
    const size_t facts_bytes = columns->count * sizeof(ColumnFacts);
    LooseRows result = {.array = take_places(source, rows->count),
                        .count = source->count + rows->count,
                        .bytes = source->bytes,
                        .least_id = source->count > 0 ? source->least_id : INT64_MAX,
                        .most_id = source->most_id,
                        .has_several_partitions = source->has_several_partitions,
                        .facts = memory_allocate_zeroed(facts_bytes),
                        .column_count = columns->count};
    if (source->count > 0)
        memcpy(result.facts, source->facts, facts_bytes);
    store_rows(result.array, source->count, rows);
    FOR_EACH (row, rows) {
        add_facts(result.facts, columns, row->values);
        result.bytes += row->values.length;
        result.least_id = MIN(result.least_id, row->id);
        result.most_id = MAX(result.most_id, row->id);
        result.has_several_partitions |= row->partition != result.array->rows[0].partition;
    }
    return result;
}

LooseRows loose_rows_remove(const LooseRows *source, const TableColumnList *columns,
                            const RowSet *ids)
{
    Arena scratch = {0};
    const LooseRowList all = loose_rows_list(source);
    LooseRowList kept = {0};
    FOR_EACH (row, &all)
        if (!row_set_contains(ids, row->id))
            LIST_APPEND(&scratch, &kept, *row);
    const LooseRows result = loose_rows_append(&(LooseRows){0}, columns, &kept);
    arena_destroy(&scratch);
    return result;
}

LooseRows loose_rows_reshape(const LooseRows *source, const Reshaping *reshaping)
{
    Arena scratch = {0};
    const LooseRowList all = loose_rows_list(source);
    LooseRowList reshaped = {0};
    FOR_EACH (row, &all)
        LIST_APPEND(
            &scratch, &reshaped,
            (LooseRow){row->id, row->partition,
                       packed_row_rearrange(&scratch, row->values, reshaping->sources,
                                            reshaping->columns->count, reshaping->defaults)});
    const LooseRows result = loose_rows_append(&(LooseRows){0}, reshaping->columns, &reshaped);
    arena_destroy(&scratch);
    return result;
}

void loose_rows_release(LooseRows *rows)
{
    LooseArray *array = rows->array;
    memory_free(rows->facts, rows->column_count * sizeof(ColumnFacts));
    if (array != NULL && atomic_fetch_sub(&array->references, 1) == 1) {
        release_values(array->values);
        memory_free(array, array_bytes(array->capacity));
    }
    *rows = (LooseRows){0};
}

LooseRowList loose_rows_list(const LooseRows *rows)
{
    return (LooseRowList){rows->count > 0 ? rows->array->rows : NULL, rows->count, rows->count};
}
