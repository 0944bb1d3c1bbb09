#include "worker/window/presence.h"

Status presence_build(Presence *presence, Crew *crew, const Sheet *sheet, const Vector *column,
                      Error *err)
{
    *presence = (Presence){0};
    if (column->nulls == NULL)
        return STATUS_OK;
    const size_t count = sheet->view.row_count;
    const Places share = crew_share_of(crew, count);
    TRY(CREW_ARRAY(crew, presence->counts, count + 1, err));
    uint32_t *counts_after = presence->counts + 1;
    uint32_t present = 0;
    for (size_t place = share.first; place < places_end(share); place++)
        present += counts_after[place] = column->nulls[sheet->order[place]] ^ 1U;

    CrewSums sums;
    TRY(crew_add_up(crew, present, &sums, err));
    TRY(CREW_ARRAY(crew, presence->places, (size_t)sums.total + 1, err));
    const uint32_t end = (uint32_t)sums.before + present;
    present = (uint32_t)sums.before;
    for (size_t place = share.first; place < places_end(share); place++) {
        if (present < end)
            presence->places[present] = (uint32_t)place;
        counts_after[place] = present += counts_after[place];
    }
    if (crew->index == 0)
        presence->counts[0] = 0;
    return crew_wait(crew, err);
}

int64_t *presence_count(const Presence *presence, const Frames *frames, size_t count, Arena *arena)
{
    const Presence present = *presence;
    int64_t *counts = ARENA_ZEROED(arena, int64_t, count);
    for (const FramePiece *piece = frames->pieces; piece < frames->pieces + frames->piece_count;
         piece++)
        for (size_t index = 0; index < count; index++)
            counts[index] += presence_before(&present, piece->ends[index]) -
                             presence_before(&present, piece->starts[index]);
    return counts;
}
