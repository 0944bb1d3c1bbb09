#include "worker/window/navigation.h"

void find_offset_places(const WindowCall *call, const Presence *presence, const Chunk *chunk,
                        uint32_t *out)
{
    const uint8_t *nulls = NULL;
    const int64_t *offsets = chunk_integers(chunk, &call->operands[OPERAND_NUMBER], &nulls);
    const int64_t sign = call->kind == WINDOW_LAG ? -1 : 1;
    const int64_t farthest = UINT32_MAX;
    const Presence present = *presence;
    const Chunk rows = *chunk;
    for (size_t index = 0; index < rows.count; index++) {
        const uint32_t place = (uint32_t)(rows.first + index);
        const int64_t offset = sign * MAX(MIN(offsets[index], farthest), -farthest);
        const int64_t target = offset < 0 ? presence_before(&present, place) + offset
                                          : presence_before(&present, place + 1) + offset - 1;
        const bool is_inside =
            target >= presence_before(&present, chunk_partition_start(&rows, index)) &&
            target < presence_before(&present, chunk_partition_end(&rows, index));
        if (offset == 0)
            out[index] = place;
        else
            out[index] = is_inside ? presence_place(&present, (uint32_t)target) : NO_PLACE;
    }
    for (size_t index = 0; nulls != NULL && index < rows.count; index++)
        out[index] = nulls[index] ? NO_PLACE : out[index];
}

static uint32_t find_nth(const Presence *presence, const Frames *frames, size_t index,
                         int64_t number, bool is_from_last)
{
    for (size_t step = 0; step < frames->piece_count; step++) {
        const FramePiece *piece =
            &frames->pieces[is_from_last ? frames->piece_count - 1 - step : step];
        const uint32_t start = presence_before(presence, piece->starts[index]);
        const uint32_t end = presence_before(presence, piece->ends[index]);
        if (number <= end - start)
            return presence_place(presence,
                                  (uint32_t)(is_from_last ? end - number : start + number - 1));
        number -= end - start;
    }
    return NO_PLACE;
}

Status find_nth_places(const WindowCall *call, const Presence *presence, const Chunk *chunk,
                       const Frames *frames, uint32_t *out, Error *err)
{
    const uint8_t *nulls = NULL;
    const int64_t *numbers = chunk_integers(chunk, &call->operands[OPERAND_NUMBER], &nulls);
    const bool is_from_last = call->kind == WINDOW_NTH_LAST_VALUE;
    for (size_t index = 0; index < chunk->count; index++) {
        if (nulls != NULL && nulls[index])
            out[index] = NO_PLACE;
        else if (numbers[index] > 0)
            out[index] = find_nth(presence, frames, index, numbers[index], is_from_last);
        else
            return error_at(err, 0, SQLSTATE_INVALID_NTH_VALUE_ARGUMENT,
                            "the second argument of nth_value must be greater than zero");
    }
    return STATUS_OK;
}
