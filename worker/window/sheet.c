#include "worker/window/sheet.h"

/* Bits of a mark. A partition's first place begins a group too. */
enum { MARK_GROUP = 1, MARK_PARTITION = 2 };

const Vector *sheet_column(const Sheet *sheet, ColumnId column)
{
    return &sheet->view.columns[column_position(sheet->layout, column)];
}

Vector sheet_fetch(const Sheet *sheet, Arena *arena, const Vector *column, Places places)
{
    return vector_select(arena, column, sheet->order + places.first, places.count);
}

static ALWAYS_INLINE void find_stored_changes(const void *values, const uint32_t *rows,
                                              size_t count, size_t width, uint8_t *restrict changes)
{
    int64_t previous = load_int(values, rows[0], width);
    for (size_t index = 0; index < count; index++) {
        const int64_t value = load_int(values, rows[index + 1], width);
        changes[index] = value != previous;
        previous = value;
    }
}

/* Whether each of `count` rows differs from the one before it in `rows`, NULLs aside. A row buffer
 * gives equal texts equal codes. */
static void find_changes(const Vector *key, const uint32_t *rows, size_t count, uint8_t *changes)
{
    if (key->form == FORM_VIEWS) {
        const Text *texts = key->values;
        for (size_t index = 0; index < count; index++)
            changes[index] = !text_equal(texts[rows[index]], texts[rows[index + 1]]);
    } else if (key->form == FORM_REAL) {
        const double *reals = key->values;
        for (size_t index = 0; index < count; index++)
            changes[index] =
                real_to_ordered(reals[rows[index]]) != real_to_ordered(reals[rows[index + 1]]);
    } else if (key->width == sizeof(Int128)) {
        const Int128 *values = key->values;
        for (size_t index = 0; index < count; index++)
            changes[index] = values[rows[index]] != values[rows[index + 1]];
    } else if (key->width == sizeof(int64_t)) {
        find_stored_changes(key->values, rows, count, sizeof(int64_t), changes);
    } else if (key->width == sizeof(int32_t)) {
        find_stored_changes(key->values, rows, count, sizeof(int32_t), changes);
    } else {
        find_stored_changes(key->values, rows, count, key->width, changes);
    }
}

static void mark_changes(const Sheet *sheet, const Vector *key, Places places, uint8_t mark)
{
    uint8_t changes[CHUNK_PLACES];
    const uint32_t *rows = sheet->order + places.first - 1;
    find_changes(key, rows, places.count, changes);
    for (size_t index = 0; key->nulls != NULL && index < places.count; index++) {
        const uint8_t was_null = key->nulls[rows[index]];
        const uint8_t is_null = key->nulls[rows[index + 1]];
        changes[index] = (uint8_t)((was_null ^ is_null) | (changes[index] & (is_null ^ 1)));
    }
    uint8_t *marks = sheet->marks + places.first;
    for (size_t index = 0; index < places.count; index++)
        marks[index] |= (uint8_t)(-changes[index] & mark);
}

static void mark_share(const Sheet *sheet, Places share, SortKeys keys, size_t partition_count,
                       size_t key_count)
{
    memset(sheet->marks + share.first, 0, share.count);
    if (share.first == 0 && share.count > 0)
        sheet->marks[places_take(&share, 1).first] = MARK_PARTITION | MARK_GROUP;
    while (share.count > 0) {
        const Places places = places_take(&share, CHUNK_PLACES);
        for (size_t key = 0; key < key_count; key++)
            mark_changes(sheet, &sheet->view.columns[keys.positions[key]], places,
                         key < partition_count ? MARK_PARTITION | MARK_GROUP : MARK_GROUP);
    }
}

/* *before is how many segments begin before this member's share. */
static Status list_segments(const Sheet *sheet, Crew *crew, uint8_t mark, Segments *out,
                            size_t *before, Error *err)
{
    const Places share = crew_share_of(crew, sheet->view.row_count);
    const uint8_t *marks = sheet->marks;
    uint32_t count = 0;
    for (size_t place = share.first; place < places_end(share); place++)
        count += (marks[place] & mark) != 0;
    CrewSums sums;
    TRY(crew_add_up(crew, count, &sums, err));
    out->count = (size_t)sums.total;
    *before = (size_t)sums.before;
    TRY(CREW_ARRAY(crew, out->starts, out->count + 1, err));
    uint32_t *starts = out->starts + *before;
    for (size_t place = share.first, listed = 0; listed < count; place++) {
        starts[listed] = (uint32_t)place;
        listed += (marks[place] & mark) != 0;
    }
    if (crew->index == 0)
        out->starts[out->count] = (uint32_t)sheet->view.row_count;
    return STATUS_OK;
}

static Status list_groups(Sheet *sheet, Crew *crew, size_t partition, Error *err)
{
    size_t group = 0;
    TRY(list_segments(sheet, crew, MARK_GROUP, &sheet->groups, &group, err));
    TRY(CREW_ARRAY(crew, sheet->first_groups, sheet->partitions.count, err));
    const Places share = crew_share_of(crew, sheet->view.row_count);
    for (size_t place = share.first; place < places_end(share); place++) {
        if (sheet->marks[place] & MARK_PARTITION)
            sheet->first_groups[partition++] = (uint32_t)group;
        group += sheet->marks[place] & MARK_GROUP;
    }
    return STATUS_OK;
}

Status sheet_divide(Sheet *sheet, Crew *crew, SortKeys keys, size_t partition_count,
                    bool marks_peers, Error *err)
{
    TRY(CREW_ARRAY(crew, sheet->marks, sheet->view.row_count, err));
    mark_share(sheet, crew_share_of(crew, sheet->view.row_count), keys, partition_count,
               marks_peers ? keys.list->count : partition_count);
    size_t partitions_before = 0;
    TRY(list_segments(sheet, crew, MARK_PARTITION, &sheet->partitions, &partitions_before, err));
    if (marks_peers)
        TRY(list_groups(sheet, crew, partitions_before, err));
    return crew_wait(crew, err);
}

size_t segments_find(const Segments *segments, size_t place)
{
    size_t low = 0;
    for (size_t high = segments->count; high - low > 1;) {
        const size_t middle = low + (high - low) / 2;
        *(segments->starts[middle] <= place ? &low : &high) = middle;
    }
    return low;
}

static const uint32_t *number_segments(const Chunk *chunk, const Segments *segments, uint8_t mark)
{
    uint32_t *numbers = ARENA_ARRAY(chunk->scratch, uint32_t, chunk->count);
    const uint8_t *marks = chunk->sheet->marks + chunk->first;
    const size_t count = chunk->count;
    uint32_t number = numbers[0] = (uint32_t)segments_find(segments, chunk->first);
    for (size_t index = 1; index < count; index++)
        numbers[index] = number += (marks[index] & mark) != 0;
    return numbers;
}

Chunk sheet_chunk(const Sheet *sheet, Arena *scratch, Places places)
{
    Chunk chunk = {
        .sheet = sheet, .scratch = scratch, .first = places.first, .count = places.count};
    chunk.partitions = number_segments(&chunk, &sheet->partitions, MARK_PARTITION);
    if (sheet->groups.starts != NULL)
        chunk.groups = number_segments(&chunk, &sheet->groups, MARK_GROUP);
    return chunk;
}

const int64_t *chunk_integers(const Chunk *chunk, const WindowOperand *operand,
                              const uint8_t **nulls)
{
    const size_t count = chunk->count;
    if (operand->is_column) {
        const Vector fetched =
            sheet_fetch(chunk->sheet, chunk->scratch, sheet_column(chunk->sheet, operand->column),
                        (Places){chunk->first, count});
        *nulls = vector_nulls(chunk->scratch, &fetched, count);
        return vector_integers(chunk->scratch, &fetched, count, sizeof(int64_t));
    }
    const int64_t constant = operand->constant;
    int64_t *values = ARENA_ARRAY(chunk->scratch, int64_t, count);
    for (size_t index = 0; index < count; index++)
        values[index] = constant;
    *nulls = NULL;
    return values;
}

Vector chunk_values_at(const Chunk *chunk, const Vector *column, uint32_t *places)
{
    const size_t count = chunk->count;
    const uint32_t *order = chunk->sheet->order;
    uint8_t *nulls = ARENA_ARRAY(chunk->scratch, uint8_t, count);
    uint8_t is_any_missing = false;
    for (size_t index = 0; index < count; index++) {
        const bool is_missing = places[index] == NO_PLACE;
        nulls[index] = is_missing;
        is_any_missing |= is_missing;
        places[index] = order[is_missing ? 0 : places[index]];
    }
    Vector values = vector_select(chunk->scratch, column, places, count);
    if (!is_any_missing)
        return values;
    values = vector_flatten(chunk->scratch, &values, count);
    for (size_t index = 0; values.nulls != NULL && index < count; index++)
        nulls[index] |= values.nulls[index];
    values.nulls = nulls;
    return values;
}

Vector chunk_states(const Chunk *chunk, const void *states, size_t state_bytes)
{
    Text *texts = ARENA_ARRAY(chunk->scratch, Text, chunk->count);
    for (size_t index = 0; index < chunk->count; index++)
        texts[index] = (Text){(const char *)states + index * state_bytes, state_bytes};
    return vector_of_texts(texts);
}
