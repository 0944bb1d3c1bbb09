/* tiers.h: chooses what to merge, so that a row is moved only a logarithmic number of times.
 *
 * A piece is what one statement wrote in one partition. Several neighbouring pieces are merged when
 * none has most of their rows, so a row's piece at least doubles with each move. */
#pragma once
#include "proto/stored_rows.h"

/* Of a table, it merges short extents. Of an index, it merges runs that are short or overlap.
 * It reorders `extents`. */
ExtentList tiers_choose(Arena *arena, ExtentList extents, bool is_index, uint64_t extent_rows);
