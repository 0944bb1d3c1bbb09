#include "worker/window/range_fold.h"

enum { BLOCK_PLACES = 8, MOST_CELL_WORDS = sizeof(Comoments) / sizeof(FoldWord) };
static_assert(sizeof(HigherMoments) <= sizeof(Comoments), "a cell must hold any state");

/* Calls an inlined function with a constant for the common kinds. */
#define SPECIALIZE(function, fold, ...)                \
    do {                                               \
        if ((fold)->kind == FOLD_ADD)                  \
            function(fold, FOLD_ADD, __VA_ARGS__);     \
        else if ((fold)->kind == FOLD_LEAST)           \
            function(fold, FOLD_LEAST, __VA_ARGS__);   \
        else                                           \
            function(fold, (fold)->kind, __VA_ARGS__); \
    } while (0)

static ALWAYS_INLINE size_t cell_words(const RangeFold *fold, FoldKind kind)
{
    return kind == FOLD_MOMENTS ? fold->moments->state_bytes / sizeof(FoldWord) : 1;
}

static ALWAYS_INLINE void clear_cell(const RangeFold *fold, FoldKind kind, FoldWord *cell)
{
    static const FoldWord identities[] = {[FOLD_MULTIPLY] = {.real = 1},
                                          [FOLD_LEAST] = {INT64_MAX},
                                          [FOLD_AND] = {-1},
                                          [FOLD_FIRST_PLACE] = {NO_PLACE},
                                          [FOLD_MOMENTS] = {0}};
    for (size_t word = 0; word < cell_words(fold, kind); word++)
        cell[word] = identities[kind];
}

static bool comes_first(const RangeFold *fold, int64_t place, int64_t other)
{
    if (place == NO_PLACE || other == NO_PLACE)
        return other == NO_PLACE;
    return rows_compare(&fold->key, fold->order[place], &fold->key, fold->order[other], 1) < 0;
}

static ALWAYS_INLINE void absorb(const RangeFold *fold, FoldKind kind, FoldWord *cell,
                                 const FoldWord *other)
{
    switch (kind) {
    case FOLD_ADD:
        cell->real += other->real;
        break;
    case FOLD_MULTIPLY:
        cell->real *= other->real;
        break;
    case FOLD_LEAST:
        cell->integer = MIN(cell->integer, other->integer);
        break;
    case FOLD_AND:
        cell->integer &= other->integer;
        break;
    case FOLD_OR:
        cell->integer |= other->integer;
        break;
    case FOLD_XOR:
        cell->integer ^= other->integer;
        break;
    case FOLD_FIRST_PLACE:
        *cell = comes_first(fold, other->integer, cell->integer) ? *other : *cell;
        break;
    case FOLD_MOMENTS:
        if (other->real > 0) /* its count */
            fold->moments->merge(cell, (const char *)other);
        break;
    }
}

/* `other` may be NULL. */
static ALWAYS_INLINE void combine(const RangeFold *fold, FoldKind kind, FoldWord *out,
                                  const FoldWord *cell, const FoldWord *other)
{
    memcpy(out, cell, cell_words(fold, kind) * sizeof *out);
    if (other != NULL)
        absorb(fold, kind, out, other);
}

static bool holds_reals(FoldKind kind)
{
    return kind == FOLD_ADD || kind == FOLD_MULTIPLY;
}

static void read_cells(const RangeFold *fold, const Vector *values, Places places, Arena *scratch)
{
    const size_t words = cell_words(fold, fold->kind);
    FoldWord *cells = fold->cells + places.first * words;
    if (holds_reals(fold->kind)) {
        memcpy(cells, vector_reals(scratch, values, places.count), places.count * sizeof *cells);
    } else if (fold->kind == FOLD_FIRST_PLACE) {
        for (size_t index = 0; index < places.count; index++)
            cells[index].integer = (int64_t)(places.first + index);
    } else if (fold->kind == FOLD_MOMENTS) {
        const Text *states = vector_texts(scratch, values, places.count);
        memset(cells, 0, places.count * words * sizeof *cells);
        for (size_t index = 0; index < places.count; index++)
            moments_read(fold->moments, states[index], cells + index * words);
    } else {
        const Vector ordered = vector_ordered(scratch, values, places.count);
        vector_copy_integers(&ordered, places.count, sizeof *cells, cells);
        for (size_t index = 0; fold->key.is_descending && index < places.count; index++)
            cells[index].integer = ~cells[index].integer;
    }
}

/* `nulls` is by place from places.first. */
static ALWAYS_INLINE void fold_blocks(const RangeFold *fold, FoldKind kind, Places places,
                                      const uint8_t *nulls)
{
    const size_t words = cell_words(fold, kind);
    for (size_t index = 0; nulls != NULL && index < places.count; index++)
        if (nulls[index])
            clear_cell(fold, kind, fold->cells + (places.first + index) * words);
    while (places.count > 0) {
        const Places block = places_take(&places, BLOCK_PLACES);
        FoldWord *head = NULL;
        FoldWord *tail = NULL;
        for (size_t step = 0; step < block.count; step++) {
            const size_t forward = (block.first + step) * words;
            const size_t backward = (places_end(block) - 1 - step) * words;
            combine(fold, kind, fold->heads + forward, fold->cells + forward, head);
            combine(fold, kind, fold->tails + backward, fold->cells + backward, tail);
            head = fold->heads + forward;
            tail = fold->tails + backward;
        }
        const size_t leaf = fold->block_count + block.first / BLOCK_PLACES;
        combine(fold, kind, fold->tree + leaf * words, fold->tails + block.first * words, NULL);
    }
}

/* Level by level, while a level is worth sharing. Nodes from half of `end` up to it have their
 * children at or after `end`. */
static Status build_tree(const RangeFold *fold, Crew *crew, Error *err)
{
    const size_t words = cell_words(fold, fold->kind);
    for (size_t end = fold->block_count; end > 1;) {
        TRY(crew_wait(crew, err));
        const bool is_shared = end > CHUNK_PLACES;
        const size_t first = is_shared ? (end + 1) / 2 : 1;
        const Places share = is_shared ? crew_share_of(crew, end - first)
                                       : (Places){0, crew->index == 0 ? end - first : 0};
        for (size_t node = first + places_end(share); node-- > first + share.first;) {
            const FoldWord *children = fold->tree + 2 * node * words;
            combine(fold, fold->kind, fold->tree + node * words, children, children + words);
        }
        end = first;
    }
    return crew_wait(crew, err);
}

static Status choose_kind(RangeFold *fold, Crew *crew, WindowKind kind, size_t count, Error *err)
{
    static const struct {
        FoldKind kind;
        const MomentKind *moments;
    } folds[WINDOW_KIND_COUNT] = {[WINDOW_SUM] = {FOLD_ADD, NULL},
                                  [WINDOW_PRODUCT] = {FOLD_MULTIPLY, NULL},
                                  [WINDOW_MIN] = {FOLD_LEAST, NULL},
                                  [WINDOW_MAX] = {FOLD_LEAST, NULL},
                                  [WINDOW_BIT_AND] = {FOLD_AND, NULL},
                                  [WINDOW_BIT_OR] = {FOLD_OR, NULL},
                                  [WINDOW_BIT_XOR] = {FOLD_XOR, NULL},
                                  [WINDOW_MOMENTS] = {FOLD_MOMENTS, &moments_kind},
                                  [WINDOW_COMOMENTS] = {FOLD_MOMENTS, &comoments_kind},
                                  [WINDOW_HIGHER_MOMENTS] = {FOLD_MOMENTS, &higher_moments_kind}};
    const Vector *column = fold->column;
    fold->kind = folds[kind].kind;
    fold->moments = folds[kind].moments;
    fold->key.is_descending = kind == WINDOW_MAX;
    if (fold->kind != FOLD_LEAST || column->form == FORM_REAL ||
        (column->form == FORM_EXACT && vector_fits_int64(column)))
        return STATUS_OK;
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
    const size_t words = cell_words(fold, fold->kind);
    TRY(CREW_ARRAY(crew, fold->cells, (3 * count + 2 * fold->block_count) * words, err));
    fold->heads = fold->cells + count * words;
    fold->tails = fold->heads + count * words;
    fold->tree = fold->tails + count * words;

    const Places blocks = crew_share_of(crew, fold->block_count);
    const size_t first = blocks.first * BLOCK_PLACES;
    Places share = {first, MIN(blocks.count * BLOCK_PLACES, count - first)};
    while (share.count > 0) {
        const Places places = places_take(&share, CHUNK_PLACES);
        Arena *scratch = crew_scratch(crew);
        const Vector fetched = sheet_fetch(sheet, scratch, column, places);
        read_cells(fold, &fetched, places, scratch);
        SPECIALIZE(fold_blocks, fold, places, vector_nulls(scratch, &fetched, places.count));
    }
    return build_tree(fold, crew, err);
}

static ALWAYS_INLINE void fold_whole_blocks(const RangeFold *fold, FoldKind kind, size_t first,
                                            size_t end, FoldWord *out)
{
    const size_t words = cell_words(fold, kind);
    clear_cell(fold, kind, out);
    for (first += fold->block_count, end += fold->block_count; first < end; first /= 2, end /= 2) {
        if (first % 2 == 1)
            absorb(fold, kind, out, fold->tree + first++ * words);
        if (end % 2 == 1)
            absorb(fold, kind, out, fold->tree + --end * words);
    }
}

static ALWAYS_INLINE void fold_piece(const RangeFold *fold, FoldKind kind, FramePiece piece,
                                     size_t count, FoldWord *restrict results)
{
    const size_t words = cell_words(fold, kind);
    size_t known_first = 0;
    size_t known_last = 0;
    FoldWord between[MOST_CELL_WORDS] = {0};
    for (size_t index = 0; index < count; index++) {
        const size_t start = piece.starts[index];
        const size_t end = piece.ends[index];
        const size_t first_block = start / BLOCK_PLACES;
        const size_t last_block = (end - 1) / BLOCK_PLACES;
        FoldWord *result = results + index * words;
        if (start == end || first_block == last_block) {
            for (size_t place = start; place < end; place++)
                absorb(fold, kind, result, fold->cells + place * words);
            continue;
        }
        if (first_block != known_first || last_block != known_last)
            fold_whole_blocks(fold, kind, first_block + 1, last_block, between);
        known_first = first_block;
        known_last = last_block;
        absorb(fold, kind, result, fold->tails + start * words);
        absorb(fold, kind, result, between);
        absorb(fold, kind, result, fold->heads + (end - 1) * words);
    }
}

static ALWAYS_INLINE void fold_frames(const RangeFold *fold, FoldKind kind, const Frames *frames,
                                      size_t count, FoldWord *results)
{
    for (size_t index = 0; index < count; index++)
        clear_cell(fold, kind, results + index * cell_words(fold, kind));
    for (size_t piece = 0; piece < frames->piece_count; piece++)
        fold_piece(fold, kind, frames->pieces[piece], count, results);
}

static Vector least_values(const RangeFold *fold, FoldWord *cells, size_t count, Arena *arena)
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

static Vector values_at_places(const RangeFold *fold, const Chunk *chunk, const FoldWord *cells)
{
    uint32_t *places = ARENA_ARRAY(chunk->scratch, uint32_t, chunk->count);
    for (size_t index = 0; index < chunk->count; index++)
        places[index] = (uint32_t)cells[index].integer;
    return chunk_values_at(chunk, fold->column, places);
}

Vector range_fold_find(const RangeFold *fold, const Chunk *chunk, const Frames *frames)
{
    const size_t count = chunk->count;
    FoldWord *results = ARENA_ARRAY(chunk->scratch, FoldWord, count * cell_words(fold, fold->kind));
    SPECIALIZE(fold_frames, fold, frames, count, results);
    if (holds_reals(fold->kind))
        return vector_of_reals(&results->real);
    if (fold->kind == FOLD_LEAST)
        return least_values(fold, results, count, chunk->scratch);
    if (fold->kind == FOLD_FIRST_PLACE)
        return values_at_places(fold, chunk, results);
    if (fold->kind == FOLD_MOMENTS)
        return chunk_states(chunk, results, fold->moments->state_bytes);
    return vector_of_exact(results, sizeof *results, INT64_MIN, INT64_MAX);
}
