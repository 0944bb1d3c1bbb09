#include "worker/window/range_fold.h"

enum { BLOCK_PLACES = 8 };

static ALWAYS_INLINE FoldCell identity(FoldKind kind)
{
    if (kind == FOLD_ADD)
        return (FoldCell){.real = 0};
    return (FoldCell){.integer = kind == FOLD_LEAST ? INT64_MAX : NO_PLACE};
}

static ALWAYS_INLINE FoldCell combine(const RangeFold *fold, FoldKind kind, FoldCell left,
                                      FoldCell right)
{
    if (kind == FOLD_ADD)
        return (FoldCell){.real = left.real + right.real};
    if (kind == FOLD_LEAST || left.integer == NO_PLACE || right.integer == NO_PLACE)
        return (FoldCell){.integer = MIN(left.integer, right.integer)};
    const int order = rows_compare(&fold->key, fold->order[left.integer], &fold->key,
                                   fold->order[right.integer], 1);
    return order <= 0 ? left : right;
}

static void fill_cells(const RangeFold *fold, const Sheet *sheet, Places places, Arena *scratch)
{
    FoldCell *cells = fold->cells + places.first;
    const Vector fetched = sheet_fetch(sheet, scratch, fold->column, places);
    if (fold->kind == FOLD_ADD) {
        memcpy(cells, vector_reals(scratch, &fetched, places.count), places.count * sizeof *cells);
    } else if (fold->kind == FOLD_LEAST) {
        const Vector ordered = vector_ordered(scratch, &fetched, places.count);
        vector_copy_integers(&ordered, places.count, sizeof *cells, cells);
        for (size_t index = 0; fold->key.is_descending && index < places.count; index++)
            cells[index].integer = ~cells[index].integer;
    } else {
        for (size_t index = 0; index < places.count; index++)
            cells[index].integer = (int64_t)(places.first + index);
    }
    const uint8_t *nulls = vector_nulls(scratch, &fetched, places.count);
    const FoldCell nothing = identity(fold->kind);
    for (size_t index = 0; nulls != NULL && index < places.count; index++)
        cells[index] = nulls[index] ? nothing : cells[index];
}

static ALWAYS_INLINE void fold_blocks(const RangeFold *fold, FoldKind kind, Places places)
{
    while (places.count > 0) {
        const Places block = places_take(&places, BLOCK_PLACES);
        FoldCell head = identity(kind);
        FoldCell tail = identity(kind);
        for (size_t step = 0; step < block.count; step++) {
            const size_t forward = block.first + step;
            const size_t backward = places_end(block) - 1 - step;
            fold->heads[forward] = head = combine(fold, kind, head, fold->cells[forward]);
            fold->tails[backward] = tail = combine(fold, kind, fold->cells[backward], tail);
        }
        fold->tree[fold->block_count + block.first / BLOCK_PLACES] = head;
    }
}

/* Level by level, while a level is worth sharing. Nodes from half of `end` up to it have their
 * children at or after `end`. */
static Status build_tree(const RangeFold *fold, Crew *crew, Error *err)
{
    FoldCell *tree = fold->tree;
    for (size_t end = fold->block_count; end > 1;) {
        TRY(crew_wait(crew, err));
        const bool is_shared = end > CHUNK_PLACES;
        const size_t first = is_shared ? (end + 1) / 2 : 1;
        const Places share = is_shared ? crew_share_of(crew, end - first)
                                       : (Places){0, crew->index == 0 ? end - first : 0};
        for (size_t node = first + places_end(share); node-- > first + share.first;)
            tree[node] = combine(fold, fold->kind, tree[2 * node], tree[2 * node + 1]);
        end = first;
    }
    return crew_wait(crew, err);
}

static Status choose_kind(RangeFold *fold, Crew *crew, WindowKind kind, size_t count, Error *err)
{
    const Vector *column = fold->column;
    fold->key.is_descending = kind == WINDOW_MAX;
    if (column->form == FORM_REAL || (column->form == FORM_EXACT && vector_fits_int64(column))) {
        fold->kind = kind == WINDOW_SUM ? FOLD_ADD : FOLD_LEAST;
        return STATUS_OK;
    }
    fold->kind = FOLD_FIRST_PLACE;
    KeyColumn *shared = NULL;
    TRY(CREW_ARRAY(crew, shared, 1, err));
    if (crew->index == 0)
        *shared = key_column_of(crew->arena, (SortKey){.is_descending = kind == WINDOW_MAX}, column,
                                count);
    TRY(crew_wait(crew, err));
    fold->key = *shared;
    return STATUS_OK;
}

Status range_fold_build(RangeFold *fold, Crew *crew, const Sheet *sheet, WindowKind kind,
                        const Vector *column, Error *err)
{
    const size_t count = sheet->view.row_count;
    *fold = (RangeFold){.column = column,
                        .order = sheet->order,
                        .block_count = (count + BLOCK_PLACES - 1) / BLOCK_PLACES};
    TRY(choose_kind(fold, crew, kind, count, err));
    TRY(CREW_ARRAY(crew, fold->cells, 3 * count + 2 * fold->block_count, err));
    fold->heads = fold->cells + count;
    fold->tails = fold->heads + count;
    fold->tree = fold->tails + count;

    const Places blocks = crew_share_of(crew, fold->block_count);
    const size_t first = blocks.first * BLOCK_PLACES;
    Places share = {first, MIN(blocks.count * BLOCK_PLACES, count - first)};
    while (share.count > 0) {
        const Places places = places_take(&share, CHUNK_PLACES);
        fill_cells(fold, sheet, places, crew_scratch(crew));
        if (fold->kind == FOLD_ADD)
            fold_blocks(fold, FOLD_ADD, places);
        else if (fold->kind == FOLD_LEAST)
            fold_blocks(fold, FOLD_LEAST, places);
        else
            fold_blocks(fold, FOLD_FIRST_PLACE, places);
    }
    return build_tree(fold, crew, err);
}

static ALWAYS_INLINE FoldCell fold_whole_blocks(const RangeFold *fold, FoldKind kind, size_t first,
                                                size_t end)
{
    FoldCell result = identity(kind);
    for (first += fold->block_count, end += fold->block_count; first < end; first /= 2, end /= 2) {
        if (first % 2 == 1)
            result = combine(fold, kind, result, fold->tree[first++]);
        if (end % 2 == 1)
            result = combine(fold, kind, result, fold->tree[--end]);
    }
    return result;
}

static ALWAYS_INLINE void fold_piece(const RangeFold *fold, FoldKind kind, FramePiece piece,
                                     size_t count, FoldCell *restrict results)
{
    size_t known_first = 0;
    size_t known_last = 0;
    FoldCell between = identity(kind);
    for (size_t index = 0; index < count; index++) {
        const size_t start = piece.starts[index];
        const size_t end = piece.ends[index];
        const size_t first_block = start / BLOCK_PLACES;
        const size_t last_block = (end - 1) / BLOCK_PLACES;
        FoldCell result = results[index];
        if (start == end || first_block == last_block) {
            for (size_t place = start; place < end; place++)
                result = combine(fold, kind, result, fold->cells[place]);
            results[index] = result;
            continue;
        }
        if (first_block != known_first || last_block != known_last)
            between = fold_whole_blocks(fold, kind, first_block + 1, last_block);
        known_first = first_block;
        known_last = last_block;
        result = combine(fold, kind, result, combine(fold, kind, fold->tails[start], between));
        results[index] = combine(fold, kind, result, fold->heads[end - 1]);
    }
}

static Vector least_values(const RangeFold *fold, FoldCell *cells, size_t count, Arena *arena)
{
    const bool is_real = fold->column->form == FORM_REAL;
    const int64_t least = is_real ? -INT64_MAX : (int64_t)fold->column->min;
    const int64_t most = is_real ? INT64_MAX : (int64_t)fold->column->max;
    const int64_t flip = fold->key.is_descending ? -1 : 0;
    for (size_t index = 0; index < count; index++) {
        const int64_t value = MAX(cells[index].integer ^ flip, least);
        cells[index].integer = MIN(value, most);
    }
    const Vector values = vector_of_exact(cells, sizeof *cells, least, most);
    return is_real ? vector_reals_from_ordered(arena, &values, count) : values;
}

Vector range_fold_find(const RangeFold *fold, const Chunk *chunk, const Frames *frames)
{
    const size_t count = chunk->count;
    const FoldCell nothing = identity(fold->kind);
    FoldCell *results = ARENA_ARRAY(chunk->scratch, FoldCell, count);
    for (size_t index = 0; index < count; index++)
        results[index] = nothing;
    for (size_t piece = 0; piece < frames->piece_count; piece++) {
        if (fold->kind == FOLD_ADD)
            fold_piece(fold, FOLD_ADD, frames->pieces[piece], count, results);
        else if (fold->kind == FOLD_LEAST)
            fold_piece(fold, FOLD_LEAST, frames->pieces[piece], count, results);
        else
            fold_piece(fold, FOLD_FIRST_PLACE, frames->pieces[piece], count, results);
    }
    if (fold->kind == FOLD_ADD)
        return vector_of_reals(&results->real);
    if (fold->kind == FOLD_LEAST)
        return least_values(fold, results, count, chunk->scratch);
    uint32_t *places = ARENA_ARRAY(chunk->scratch, uint32_t, count);
    for (size_t index = 0; index < count; index++)
        places[index] = (uint32_t)results[index].integer;
    return chunk_values_at(chunk, fold->column, places);
}
