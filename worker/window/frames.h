/* frames.h: finds the places that each row's frame holds. */
#pragma once
#include "worker/window/sheet.h"

enum { FRAME_MOST_PIECES = 3 };

/* Row i's piece runs from starts[i] up to ends[i], which is never less. */
typedef struct FramePiece {
    uint32_t *starts, *ends;
} FramePiece;

/* EXCLUDE cuts a frame into pieces, which are in order. */
typedef struct Frames {
    FramePiece pieces[FRAME_MOST_PIECES];
    size_t piece_count;
} Frames;

/* One member's state for one call. */
typedef struct Framer {
    const WindowCall *call;
    /* For RANGE with offsets: each edge's key by place, and where the edge last was. */
    KeyColumn keys[FRAME_EDGE_COUNT];
    size_t cursors[FRAME_EDGE_COUNT];
} Framer;

/* `order_key` is the first key of ORDER BY, if there is one. */
MUST_CHECK Status framer_prepare(Framer *framer, Crew *crew, const Sheet *sheet,
                                 const WindowCall *call, const SortKey *order_key, Error *err);
MUST_CHECK Status framer_find(Framer *framer, const Chunk *chunk, Frames *out, Error *err);
