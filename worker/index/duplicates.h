/* duplicates.h: finds equal keys among the sorted entries of a unique index, as servers write them.
 * Each server gets whole slices of its worker's order, and equal keys all go to one worker. */
#pragma once
#include "common/error.h"
#include "common/vectors/vector.h"
#include "proto/plan.h"

/* Zeroed but for its first three fields. One server uses it. */
typedef struct DuplicateFinder {
    const char *index_name;
    const LoadColumn *keys;
    size_t key_count;

    Arena arena;
    uint64_t sequence;
    LIST(Text) firsts, lasts; /* of each slice, packed */
} DuplicateFinder;

/* 23505 if two neighbours have equal keys, none of them NULL. The batch starts with the keys. */
MUST_CHECK Status duplicates_check(DuplicateFinder *finder, Arena *scratch, const Batch *entries,
                                   Error *err);
/* The same where a slice of one finder ends and a slice of another starts. */
MUST_CHECK Status duplicates_check_between(const DuplicateFinder *finder,
                                           const DuplicateFinder *other, Arena *scratch,
                                           Error *err);
