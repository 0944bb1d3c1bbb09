#include "worker/window/ranking.h"

/* Counts from 0, over the rows that other workers have too. */
static inline int64_t position_of(const Chunk *chunk, size_t index, size_t place)
{
    return (int64_t)(chunk->sheet->rows_before + place - chunk_partition_start(chunk, index));
}

static inline int64_t partition_size(const Chunk *chunk, size_t index)
{
    return position_of(chunk, index, chunk_partition_end(chunk, index) + chunk->sheet->rows_after);
}

static Vector as_numbers(const Sheet *sheet, const int64_t *numbers)
{
    return vector_of_exact(numbers, sizeof *numbers, 1,
                           sheet->rows_before + sheet->view.row_count + sheet->rows_after);
}

static Vector whole_ranks(WindowKind kind, const Chunk *chunk)
{
    const Sheet *sheet = chunk->sheet;
    const size_t count = chunk->count;
    int64_t *restrict ranks = ARENA_ARRAY(chunk->scratch, int64_t, count);
    if (kind == WINDOW_ROW_NUMBER)
        for (size_t index = 0; index < count; index++)
            ranks[index] = position_of(chunk, index, chunk->first + index) + 1;
    else if (kind == WINDOW_RANK)
        for (size_t index = 0; index < count; index++)
            ranks[index] = position_of(chunk, index, chunk_group_start(chunk, index)) + 1;
    else
        for (size_t index = 0; index < count; index++)
            ranks[index] = (int64_t)(sheet->groups_before + chunk->groups[index] -
                                     sheet->first_groups[chunk->partitions[index]] + 1);
    return as_numbers(sheet, ranks);
}

static Vector relative_ranks(WindowKind kind, const Chunk *chunk)
{
    double *ranks = ARENA_ARRAY(chunk->scratch, double, chunk->count);
    for (size_t index = 0; index < chunk->count; index++) {
        const int64_t size = partition_size(chunk, index);
        if (kind == WINDOW_CUME_DIST)
            ranks[index] =
                (double)position_of(chunk, index, chunk_group_end(chunk, index)) / (double)size;
        else
            ranks[index] = (double)position_of(chunk, index, chunk_group_start(chunk, index)) /
                           (double)MAX(size - 1, 1);
    }
    return vector_of_reals(ranks);
}

/* The tile that a position lies in, and the position at which the next begins. */
typedef struct Tile {
    int64_t number, end;
} Tile;

/* The first tiles take a row more each, where the rows do not divide evenly. */
static Tile find_tile(int64_t position, int64_t size, int64_t tile_count)
{
    const int64_t small = size / tile_count;
    const int64_t large_count = size % tile_count;
    const int64_t number = position < large_count * (small + 1)
                               ? position / (small + 1) + 1
                               : (position - large_count) / small + 1;
    return (Tile){number, number * small + MIN(number, large_count)};
}

static Status number_tiles(const WindowOperand *operand, const Chunk *chunk, Vector *out,
                           Error *err)
{
    const uint8_t *nulls = NULL;
    const int64_t *tile_counts = chunk_integers(chunk, operand, &nulls);
    int64_t *numbers = ARENA_ARRAY(chunk->scratch, int64_t, chunk->count);
    Tile tile = {0};
    for (size_t index = 0; index < chunk->count; index++) {
        const int64_t tile_count = nulls != NULL && nulls[index] ? 1 : tile_counts[index];
        if (tile_count < 1)
            return error_at(err, 0, SQLSTATE_INVALID_NTILE_ARGUMENT,
                            "the argument of ntile must be greater than zero");
        const int64_t position = position_of(chunk, index, chunk->first + index);
        if (position == 0 || position >= tile.end || operand->is_column)
            tile = find_tile(position, partition_size(chunk, index), tile_count);
        numbers[index] = tile.number;
    }
    *out = as_numbers(chunk->sheet, numbers);
    out->nulls = nulls;
    return STATUS_OK;
}

Status rank_rows(const WindowCall *call, const Chunk *chunk, Vector *out, Error *err)
{
    if (call->kind == WINDOW_NTILE)
        return number_tiles(&call->operands[OPERAND_NUMBER], chunk, out, err);
    *out = window_kind_is_rank(call->kind) ? whole_ranks(call->kind, chunk)
                                           : relative_ranks(call->kind, chunk);
    return STATUS_OK;
}
