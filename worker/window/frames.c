#include "worker/window/frames.h"

static bool is_searched(const WindowCall *call, size_t edge)
{
    return call->frame.unit == FRAME_RANGE && edge_has_offset(call->frame.edges[edge]);
}

/* Doubles become integers in the same order, and NULLs are set apart as the order has them. */
static Status gather_key(Crew *crew, const Sheet *sheet, const WindowCall *call, size_t edge,
                         KeyColumn *key, Error *err)
{
    const Vector *column = sheet_column(sheet, call->operands[OPERAND_START_KEY + edge].column);
    const size_t count = sheet->view.row_count;
    const bool is_wide = column->form == FORM_EXACT && !vector_fits_int64(column);
    key->width = is_wide ? sizeof(Int128) : sizeof(int64_t);
    char *values = NULL;
    uint8_t *nulls = NULL;
    TRY(CREW_ARRAY(crew, values, count * key->width, err));
    if (column->nulls != NULL)
        TRY(CREW_ARRAY(crew, nulls, count, err));
    for (Places share = crew_share_of(crew, count); share.count > 0;) {
        const Places places = places_take(&share, CHUNK_PLACES);
        Arena *scratch = crew_scratch(crew);
        const Vector fetched = sheet_fetch(sheet, scratch, column, places);
        const Vector ordered = vector_ordered(scratch, &fetched, places.count);
        vector_copy_integers(&ordered, places.count, key->width,
                             values + places.first * key->width);
        if (nulls != NULL)
            vector_copy_nulls(&fetched, places.count, nulls + places.first);
    }
    key->values = values;
    key->nulls = nulls;
    return crew_wait(crew, err);
}

Status framer_prepare(Framer *framer, Crew *crew, const Sheet *sheet, const WindowCall *call,
                      const SortKey *order_key, Error *err)
{
    *framer = (Framer){.call = call};
    const WindowOperand *keys = &call->operands[OPERAND_START_KEY];
    for (size_t edge = 0; edge < FRAME_EDGE_COUNT; edge++) {
        if (!is_searched(call, edge))
            continue;
        KeyColumn *key = &framer->keys[edge];
        *key = (KeyColumn){.is_descending = order_key->is_descending,
                           .nulls_first = order_key->nulls_first};
        if (edge == FRAME_END && is_searched(call, FRAME_START) && keys[0].column == keys[1].column)
            *key = framer->keys[FRAME_START];
        else
            TRY(gather_key(crew, sheet, call, edge, key, err));
    }
    return STATUS_OK;
}

static Status fail_offset(Error *err)
{
    return error_at(err, 0, SQLSTATE_INVALID_FRAME_OFFSET,
                    "a frame's offset must not be negative or NULL");
}

/* Whether a place comes before the edge at `limit`, which an end lies just past. */
static ALWAYS_INLINE bool is_before(const KeyColumn *key, size_t place, Int128 limit, bool is_end,
                                    bool is_plain)
{
    if (is_plain)
        return ((const int64_t *)key->values)[place] < (int64_t)limit + is_end;
    if (key_column_is_null(key, place))
        return key->nulls_first;
    const Int128 value = key_column_exact(key, place);
    return value == limit ? is_end : (value < limit) != key->is_descending;
}

/* The first place from `low` up to `high` that is not before the edge. Edges move little from row
 * to row, so it gallops from `guess`. */
static ALWAYS_INLINE size_t search_edge(const KeyColumn *key, size_t low, size_t high, size_t guess,
                                        Int128 limit, bool is_end, bool is_plain)
{
    if (guess > low && guess <= high) {
        if (is_before(key, guess - 1, limit, is_end, is_plain))
            low = guess;
        else
            high = guess - 1;
    }
    size_t step = 1;
    for (; low + step <= high && is_before(key, low + step - 1, limit, is_end, is_plain); step *= 2)
        low += step;
    high = MIN(high, low + step - 1);
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (is_before(key, middle, limit, is_end, is_plain))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A row whose key is NULL has its peers for a range. */
static ALWAYS_INLINE Status search_edges(Framer *framer, const Chunk *chunk, size_t edge,
                                         const KeyColumn *limits, bool is_plain, uint32_t *out,
                                         Error *err)
{
    const KeyColumn key = framer->keys[edge];
    const bool is_end = edge == FRAME_END;
    const bool is_preceding = framer->call->frame.edges[edge] == EDGE_PRECEDING;
    size_t cursor = framer->cursors[edge];
    for (size_t index = 0; index < chunk->count; index++) {
        if (!is_plain && key_column_is_null(&key, chunk->first + index)) {
            out[index] = is_end ? chunk_group_end(chunk, index) : chunk_group_start(chunk, index);
            continue;
        }
        if (!is_plain && key_column_is_null(limits, index))
            return fail_offset(err);
        const Int128 limit =
            is_plain ? ((const int64_t *)limits->values)[index] : key_column_exact(limits, index);
        if (is_before(&key, chunk->first + index, limit, !is_preceding, is_plain) == is_preceding)
            return fail_offset(err);
        cursor = search_edge(&key, chunk_partition_start(chunk, index),
                             chunk_partition_end(chunk, index), cursor, limit, is_end, is_plain);
        out[index] = (uint32_t)cursor;
    }
    framer->cursors[edge] = cursor;
    return STATUS_OK;
}

static Status find_range_edge(Framer *framer, const Chunk *chunk, size_t edge, uint32_t *out,
                              Error *err)
{
    const Sheet *sheet = chunk->sheet;
    const Vector *column = sheet_column(sheet, framer->call->operands[OPERAND_START + edge].column);
    const Vector fetched =
        sheet_fetch(sheet, chunk->scratch, column, (Places){chunk->first, chunk->count});
    const Vector ordered = vector_ordered(chunk->scratch, &fetched, chunk->count);
    KeyColumn limits = key_column_of(chunk->scratch, (SortKey){0}, &ordered, chunk->count);
    limits.nulls = vector_nulls(chunk->scratch, &fetched, chunk->count);
    const KeyColumn *key = &framer->keys[edge];
    if (key_column_is_plain_int64(key) && key_column_is_plain_int64(&limits) &&
        !key->is_descending && ordered.max < INT64_MAX)
        return search_edges(framer, chunk, edge, &limits, true, out, err);
    return search_edges(framer, chunk, edge, &limits, false, out, err);
}

/* For ROWS and GROUPS, and for CURRENT ROW, which under RANGE is the row's group. */
static Status find_counted_edge(const WindowCall *call, const Chunk *chunk, size_t edge,
                                uint32_t *out, Error *err)
{
    const uint8_t *nulls = NULL;
    const WindowOperand *operand = &call->operands[OPERAND_START + edge];
    const int64_t *offsets = chunk_integers(chunk, operand, &nulls);
    for (size_t index = 0; operand->is_column && index < chunk->count; index++)
        if (offsets[index] < 0 || (nulls != NULL && nulls[index]))
            return fail_offset(err);
    const Chunk rows = *chunk;
    const Segments groups = rows.sheet->groups;
    const bool counts_rows = call->frame.unit == FRAME_ROWS;
    const int64_t sign = call->frame.edges[edge] == EDGE_PRECEDING ? -1 : 1;
    for (size_t index = 0; index < rows.count; index++) {
        int64_t place = sign * MIN(offsets[index], (int64_t)UINT32_MAX) + (edge == FRAME_END);
        if (counts_rows) {
            place += (int64_t)(rows.first + index);
        } else {
            const int64_t group = MAX(place + rows.groups[index], 0);
            place = groups.starts[MIN(group, (int64_t)groups.count)];
        }
        const int64_t least = chunk_partition_start(&rows, index);
        const int64_t most = chunk_partition_end(&rows, index);
        place = MAX(place, least);
        out[index] = (uint32_t)MIN(place, most);
    }
    return STATUS_OK;
}

/* Borrowed rows are left out: the other workers' totals stand for them. */
static void find_unbounded_edge(const Chunk *chunk, size_t edge, uint32_t *out)
{
    const uint32_t *starts = chunk->sheet->partitions.starts + (edge == FRAME_END);
    const uint32_t *partitions = chunk->partitions;
    const uint32_t least = (uint32_t)chunk->sheet->own.first;
    const uint32_t most = (uint32_t)places_end(chunk->sheet->own);
    for (size_t index = 0, count = chunk->count; index < count; index++) {
        const uint32_t place = MAX(starts[partitions[index]], least);
        out[index] = MIN(place, most);
    }
}

static Status find_edge(Framer *framer, const Chunk *chunk, size_t edge, uint32_t *out, Error *err)
{
    if (is_searched(framer->call, edge))
        return find_range_edge(framer, chunk, edge, out, err);
    if (!edge_is_unbounded(framer->call->frame.edges[edge]))
        return find_counted_edge(framer->call, chunk, edge, out, err);
    find_unbounded_edge(chunk, edge, out);
    return STATUS_OK;
}

static FramePiece new_piece(const Chunk *chunk)
{
    return (FramePiece){ARENA_ARRAY(chunk->scratch, uint32_t, chunk->count),
                        ARENA_ARRAY(chunk->scratch, uint32_t, chunk->count)};
}

static uint32_t clamp(uint32_t place, uint32_t least, uint32_t most)
{
    return place < least ? least : MIN(place, most);
}

static Frames exclude(const Chunk *chunk, FramePiece whole, Exclusion exclusion)
{
    const FramePiece before = {whole.starts, new_piece(chunk).ends};
    const FramePiece self = new_piece(chunk);
    const FramePiece after = {new_piece(chunk).starts, whole.ends};
    const bool is_group = exclusion != EXCLUDE_CURRENT_ROW;
    for (size_t index = 0; index < chunk->count; index++) {
        const uint32_t place = (uint32_t)(chunk->first + index);
        const uint32_t start = whole.starts[index];
        const uint32_t end = whole.ends[index];
        before.ends[index] = clamp(is_group ? chunk_group_start(chunk, index) : place, start, end);
        after.starts[index] =
            clamp(is_group ? chunk_group_end(chunk, index) : place + 1, start, end);
        self.starts[index] = clamp(place, start, end);
        self.ends[index] = clamp(place + 1, start, end);
    }
    if (exclusion == EXCLUDE_TIES)
        return (Frames){{before, self, after}, 3};
    return (Frames){{before, after}, 2};
}

Status framer_find(Framer *framer, const Chunk *chunk, Frames *out, Error *err)
{
    const FramePiece whole = new_piece(chunk);
    TRY(find_edge(framer, chunk, FRAME_START, whole.starts, err));
    TRY(find_edge(framer, chunk, FRAME_END, whole.ends, err));
    for (size_t index = 0, count = chunk->count; index < count; index++)
        whole.ends[index] = MAX(whole.ends[index], whole.starts[index]);
    const Exclusion exclusion = framer->call->frame.exclusion;
    *out = exclusion == EXCLUDE_NO_OTHERS ? (Frames){{whole}, 1} : exclude(chunk, whole, exclusion);
    return STATUS_OK;
}
