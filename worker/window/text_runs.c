#include "worker/window/text_runs.h"

#include "common/memory.h"

/* Returns the offset after the share's texts. It copies them only if the runs have their memory. */
static size_t lay_out(const TextRuns *runs, Crew *crew, const Sheet *sheet, const Vector *column,
                      size_t offset)
{
    for (Places share = crew_share_of(crew, sheet->view.row_count); share.count > 0;) {
        const Places places = places_take(&share, CHUNK_PLACES);
        Arena *scratch = crew_scratch(crew);
        const Vector fetched = sheet_fetch(sheet, scratch, column, places);
        const Text *texts = vector_texts(scratch, &fetched, places.count);
        const uint8_t *nulls = vector_nulls(scratch, &fetched, places.count);
        for (size_t index = 0; index < places.count; index++) {
            const size_t length = nulls != NULL && nulls[index] ? 0 : texts[index].length;
            if (runs->bytes != NULL) {
                memcpy(runs->bytes + offset, texts[index].bytes, length);
                runs->offsets[places.first + index + 1] = offset + length;
            }
            offset += length;
        }
    }
    return offset;
}

Status text_runs_build(TextRuns *runs, Crew *crew, const Sheet *sheet, const Vector *column,
                       Error *err)
{
    *runs = (TextRuns){0};
    CrewSums bytes;
    TRY(crew_add_up(crew, lay_out(runs, crew, sheet, column, 0), &bytes, err));
    TRY(CREW_ARRAY(crew, runs->offsets, sheet->view.row_count + 1, err));
    TRY(CREW_ARRAY(crew, runs->bytes, (size_t)bytes.total + 1, err));
    if (crew->index == 0)
        runs->offsets[0] = 0;
    lay_out(runs, crew, sheet, column, (size_t)bytes.before);
    return crew_wait(crew, err);
}

static Text piece_text(const TextRuns *runs, const FramePiece *piece, size_t index)
{
    const size_t start = runs->offsets[piece->starts[index]];
    return (Text){runs->bytes + start, runs->offsets[piece->ends[index]] - start};
}

Status text_runs_find(const TextRuns *runs, const Frames *frames, size_t count, Arena *arena,
                      Vector *out, Error *err)
{
    Text *texts = ARENA_ARRAY(arena, Text, count);
    *out = vector_of_texts(texts);
    const FramePiece *last = &frames->pieces[frames->piece_count - 1];
    for (size_t index = 0; index < count; index++) {
        texts[index] = piece_text(runs, frames->pieces, index);
        if (frames->piece_count == 1)
            continue;
        const size_t most_bytes =
            runs->offsets[last->ends[index]] - runs->offsets[frames->pieces->starts[index]];
        TRY(memory_admit(most_bytes, err));
        texts[index] = (Text){arena_allocate(arena, most_bytes), 0};
        for (const FramePiece *piece = frames->pieces; piece <= last; piece++) {
            const Text text = piece_text(runs, piece, index);
            text_append(&texts[index], text.bytes, text.length);
        }
    }
    return STATUS_OK;
}
