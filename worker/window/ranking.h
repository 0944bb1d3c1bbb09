/* ranking.h: the functions that depend only on a row's place: row_number to ntile. */
#pragma once
#include "worker/window/sheet.h"

MUST_CHECK Status rank_rows(const WindowCall *call, const Chunk *chunk, Vector *out, Error *err);
