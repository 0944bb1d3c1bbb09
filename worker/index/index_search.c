/* Each extent of an index is sorted, but those of different loads overlap, and loose entries have
 * no order. So the ranges are sorted too, and each extent is searched for those that reach into it.
 */
#include "worker/index/index_search.h"

#include "partitioning/affinity.h"
#include "worker/join/join_state.h"

#include <stdlib.h>

/* Looking a key up costs as much as scanning this many rows. A join may always have a few. */
enum { ROWS_PER_LOOKUP = 256, FREE_LOOKUPS = 1024 };

typedef struct Key {
    const Value *values;
    size_t count;
} Key;

typedef struct Range {
    Key low, high;
    int64_t low_prefix, high_prefix;
} Range;

typedef struct Search {
    const IndexAccess *access;
    Server *server;
    Arena scratch;
    TypeClass *classes;
    LIST(Range) ranges;
    ExtentReader *reader;
    Vector *keys; /* of the current extent */
    RowSet *found;
} Search;

static int compare_keys(const Search *search, Key left, Key right)
{
    for (size_t key = 0; key < MIN(left.count, right.count); key++) {
        const int order = value_compare(search->classes[key], left.values[key], right.values[key]);
        if (order != 0)
            return order;
    }
    return 0;
}

static int compare_ranges(const void *left, const void *right, void *search)
{
    return compare_keys(search, ((const Range *)left)->low, ((const Range *)right)->low);
}

static Key unpack_key(const Search *search, Text packed, Value *values)
{
    Key key = {.values = values};
    for (; packed.length > 0 && key.count < search->access->key_types.count; key.count++)
        values[key.count] = packed_row_next(&packed, search->classes[key.count]);
    return key;
}

static Value *new_values(Search *search)
{
    return ARENA_ARRAY(&search->server->arena, Value, search->access->key_types.count);
}

static void add_range(Search *search, Key low, Key high)
{
    const TypeClass class = search->classes[0];
    LIST_APPEND(&search->server->arena, &search->ranges,
                (Range){low, high, low.count > 0 ? key_prefix(class, low.values[0]) : INT64_MIN,
                        key_prefix(class, high.values[0])});
}

static void add_join_keys(Search *search, const Batch *build)
{
    const IndexAccess *access = search->access;
    for (size_t row = 0; row < build->row_count; row++) {
        Value *values = new_values(search);
        bool has_null = false;
        for (size_t key = 0; key < access->join_keys.count; key++) {
            values[key] = vector_value(&build->columns[access->join_keys.items[key]], row);
            has_null |= values[key].is_null;
        }
        const Key key = {values, access->join_keys.count};
        if (!has_null)
            add_range(search, key, key);
    }
    Range *ranges = search->ranges.items;
    if (search->ranges.count == 0)
        return;
    qsort_r(ranges, search->ranges.count, sizeof *ranges, compare_ranges, search);
    size_t kept = 1;
    for (size_t index = 1; index < search->ranges.count; index++)
        if (compare_ranges(&ranges[kept - 1], &ranges[index], search) != 0)
            ranges[kept++] = ranges[index];
    search->ranges.count = kept;
}

/* The first range that does not end before the key. Without a key, before the prefix. */
static size_t first_range_from(const Search *search, int64_t prefix, Key key)
{
    size_t low = 0;
    for (size_t high = search->ranges.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const Range *range = &search->ranges.items[middle];
        if (range->high_prefix < prefix || compare_keys(search, range->high, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void search_loose_entries(Search *search, const ExtentRef *extent)
{
    const LooseRow *entries = search->access->store.loose_rows.items + extent->index;
    Value *values = new_values(search);
    for (size_t row = 0; row < extent->row_count; row++) {
        const Key key = unpack_key(search, entries[row].values, values);
        const size_t place = first_range_from(search, INT64_MIN, key);
        if (place < search->ranges.count &&
            compare_keys(search, search->ranges.items[place].low, key) <= 0)
            row_set_add(&search->server->arena, search->found, &entries[row].id, 1);
    }
}

static int compare_entry(const Search *search, size_t row, Key key)
{
    for (size_t index = 0; index < key.count; index++) {
        const int order = value_compare(search->classes[index],
                                        vector_value(&search->keys[index], row), key.values[index]);
        if (order != 0)
            return order;
    }
    return 0;
}

/* The first entry from `low` on that compares with the key as at least `least_order`. */
static size_t find_entry(const Search *search, size_t low, size_t high, Key key, int least_order)
{
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        const int order = compare_entry(search, middle, key);
        if ((order > 0) - (order < 0) < least_order)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static size_t find_range_end(const Search *search, size_t first, size_t count, Key high)
{
    size_t reach = 2; /* most ranges are short */
    while (first + reach < count && compare_entry(search, first + reach, high) <= 0)
        reach *= 8;
    return find_entry(search, first, MIN(first + reach, count), high, 1);
}

static Status add_entries(Search *search, size_t first, size_t end, Error *err)
{
    Vector all;
    TRY(extent_reader_column(search->reader, ORDINAL_ROW_ID, CLASS_EXACT, &all, err));
    arena_reset(&search->scratch);
    const Vector ids = vector_slice(&all, first);
    row_set_add(&search->server->arena, search->found,
                vector_integers(&search->scratch, &ids, end - first, sizeof(RowId)), end - first);
    return STATUS_OK;
}

static Status open_extent(Search *search, const ExtentRef *extent, Error *err)
{
    TRY(statement_check(search->server->statement, err));
    extent_reader_seek(search->reader, extent, true);
    for (uint32_t key = 0; key < search->access->key_types.count; key++)
        TRY(extent_reader_column(search->reader, key, search->classes[key], &search->keys[key],
                                 err));
    return STATUS_OK;
}

static Status search_extent(Search *search, const ExtentRef *extent, Error *err)
{
    size_t place = first_range_from(search, extent->first_key, (Key){0});
    if (place == search->ranges.count || search->ranges.items[place].low_prefix > extent->last_key)
        return STATUS_OK;
    TRY(open_extent(search, extent, err));
    for (size_t first = 0; place < search->ranges.count && first < extent->row_count &&
                           search->ranges.items[place].low_prefix <= extent->last_key;
         place++) {
        const Range *range = &search->ranges.items[place];
        first = find_entry(search, first, extent->row_count, range->low, 0);
        const size_t end = find_range_end(search, first, extent->row_count, range->high);
        if (end > first)
            TRY(add_entries(search, first, end, err));
    }
    return STATUS_OK;
}

static Status search_extents(Search *search, Error *err)
{
    const IndexAccess *access = search->access;
    const StatementInfo *info = statement_info(search->server->statement);
    /* Its size is left at nothing, so the few chunks that a search reads are always cached. */
    const ScanNode entries = {.store = access->store, .table_id = access->index_id};
    search->reader = extent_reader_create(
        info->cache, &(ScanProfile){.node = &entries, .statement_id = info->id});
    Status status = STATUS_OK;
    for (size_t index = 0; index < access->extents.count && status == STATUS_OK; index++) {
        const ExtentRef *extent = &access->extents.items[index];
        if (extent->file_id == LOOSE_FILE_ID)
            search_loose_entries(search, extent);
        else
            status = search_extent(search, extent, err);
    }
    extent_reader_destroy(search->reader);
    arena_destroy(&search->scratch);
    return status;
}

Status index_search(Operator *scan, Server *server, const RowSet **out, Error *err)
{
    const IndexAccess *access = scan->node->scan.access;
    const size_t key_count = access->key_types.count;
    Search search = {.access = access,
                     .server = server,
                     .classes = ARENA_ARRAY(&server->arena, TypeClass, key_count),
                     .keys = ARENA_ARRAY(&server->arena, Vector, key_count),
                     .found = ARENA_NEW(&server->arena, RowSet)};
    for (size_t key = 0; key < key_count; key++)
        search.classes[key] = type_class(access->key_types.items[key]);
    FOR_EACH (range, &access->ranges)
        add_range(&search, unpack_key(&search, range->low, new_values(&search)),
                  unpack_key(&search, range->high, new_values(&search)));
    *out = NULL;
    if (access->join_keys.count > 0) {
        const JoinTable *table = &((const Join *)scan->parent->state)->table;
        const Batch *build = &table->rows;
        if (table->is_part ||
            build->row_count >
                FREE_LOOKUPS + extents_row_count(&scan->node->scan.extents) / ROWS_PER_LOOKUP) {
            operator_note_method(scan, "full scan, for too many keys");
            return STATUS_OK;
        }
        add_join_keys(&search, build);
    }
    *out = search.found;
    return search_extents(&search, err);
}
