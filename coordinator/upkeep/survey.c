#include "coordinator/upkeep/survey.h"

#include "coordinator/upkeep/tiers.h"

enum {
    DELETED_SHARE = 5,  /* one row in this many may be deleted */
    UNUSED_SHARE = 3,   /* one byte in this many of a file may be of no use */
    CHORE_EXTENTS = 32, /* full ones: little is lost when a chore gives way to a statement */
    URGENT_MERGED_EXTENTS = 256
};

typedef enum { FATE_STAYS, FATE_MOVES, FATE_DEAD } Fate;

typedef struct Surveyor {
    Transaction *transaction;
    Arena *arena;
    const Table *segment;
    ExtentList extents; /* those in files, which come first */
    Fate *fates;        /* by extent */
    bool is_urgent;
} Surveyor;

static bool is_too_many(uint64_t deleted_count, uint64_t row_count)
{
    return deleted_count * DELETED_SHARE > row_count;
}

/* Exact if it is too many. */
static Status count_deleted(const Surveyor *surveyor, ExtentRef *extent, uint64_t *out, Error *err)
{
    const RowStore *store = &surveyor->segment->store;
    *out = row_set_count_between(&store->deleted, extent->least_id, extent->most_id);
    if (!is_too_many(*out, extent->row_count) || !extent_stores_ids(store, extent))
        return STATUS_OK;
    Arena scratch = {0};
    RowSet ids;
    const Status status = transaction_read_ids(surveyor->transaction, &scratch, surveyor->segment,
                                               &(ExtentList){extent, 1, 1}, &ids, err);
    *out = row_set_intersection(&scratch, &ids, &store->deleted).count;
    arena_destroy(&scratch);
    return status;
}

static Status mark_deleted(Surveyor *surveyor, Error *err)
{
    const Table *segment = surveyor->segment;
    const uint64_t total = segment->store.deleted.count;
    surveyor->is_urgent |= total > segment->row_count;
    /* The ids of an index's extents interleave, so judging any would mean reading all. */
    if (segment->index != NULL && !is_too_many(total, total + segment->row_count))
        return STATUS_OK;
    FOR_EACH (extent, &surveyor->extents) {
        uint64_t count;
        TRY(count_deleted(surveyor, extent, &count, err));
        if (is_too_many(count, extent->row_count))
            surveyor->fates[extent->number] = count == extent->row_count ? FATE_DEAD : FATE_MOVES;
    }
    return STATUS_OK;
}

static bool is_wasteful(const FileUsageList *files, uint64_t file_id)
{
    const FileUsage *file = file_usage_find(files, file_id);
    return (file->bytes - file->used_bytes) * UNUSED_SHARE > file->bytes;
}

static Status mark_wasteful(Surveyor *surveyor, Error *err)
{
    FileUsageList files;
    TRY(transaction_measure_files(surveyor->transaction, surveyor->arena, surveyor->segment, &files,
                                  err));
    FOR_EACH (extent, &surveyor->extents) {
        bool moves = is_wasteful(&files, extent->file_id);
        for (size_t patch = 0; patch < extent->patch_count; patch++)
            moves |= is_wasteful(&files, extent->patches[patch].file_id);
        if (moves && surveyor->fates[extent->number] == FATE_STAYS)
            surveyor->fates[extent->number] = FATE_MOVES;
    }
    uint64_t bytes = 0;
    uint64_t used_bytes = 0;
    FOR_EACH (file, &files) {
        bytes += file->bytes;
        used_bytes += file->used_bytes;
    }
    surveyor->is_urgent |= used_bytes * 2 < bytes;
    return STATUS_OK;
}

static void mark_merged(Surveyor *surveyor, uint64_t extent_rows)
{
    ExtentList live = {0};
    FOR_EACH (extent, &surveyor->extents)
        if (surveyor->fates[extent->number] != FATE_DEAD)
            LIST_APPEND(surveyor->arena, &live, *extent);
    const ExtentList merged =
        tiers_choose(surveyor->arena, live, surveyor->segment->index != NULL, extent_rows);
    FOR_EACH (extent, &merged)
        surveyor->fates[extent->number] = FATE_MOVES;
    surveyor->is_urgent |= merged.count > URGENT_MERGED_EXTENTS;
}

static void end_chore(Arena *arena, ChoreList *chores, Chore *chore)
{
    if (chore->extents.count > 0)
        LIST_APPEND(arena, chores, *chore);
    *chore = (Chore){0};
}

static void add_to_chore(Arena *arena, Chore *chore, const ExtentRef *extent)
{
    LIST_APPEND(arena, &chore->extents, *extent);
    chore->row_count += extent->row_count;
}

/* Moved rows take the place of the first, so only neighbours move together where the segment has
 * one order to keep. An index's runs are merged in one go, however long. */
static ChoreList list_chores(const Surveyor *surveyor, uint64_t extent_rows)
{
    Arena *arena = surveyor->arena;
    const bool is_index = surveyor->segment->index != NULL;
    const bool keeps_order = !is_index && table_partitioning(surveyor->segment) == NULL;
    ChoreList chores = {0};
    Chore chore = {.are_dead = true};
    FOR_EACH (extent, &surveyor->extents)
        if (surveyor->fates[extent->number] == FATE_DEAD)
            add_to_chore(arena, &chore, extent);
    end_chore(arena, &chores, &chore);
    FOR_EACH (extent, &surveyor->extents) {
        const Fate fate = surveyor->fates[extent->number];
        if (fate == FATE_MOVES)
            add_to_chore(arena, &chore, extent);
        if ((keeps_order && fate == FATE_STAYS) ||
            (!is_index && chore.row_count >= CHORE_EXTENTS * extent_rows))
            end_chore(arena, &chores, &chore);
    }
    end_chore(arena, &chores, &chore);
    return chores;
}

Status survey_segment(Transaction *transaction, Arena *arena, const Table *segment,
                      uint64_t extent_rows, Survey *out, Error *err)
{
    Surveyor surveyor = {transaction, arena, segment, segment->extents,
                         .fates = ARENA_ZEROED(arena, Fate, segment->extents.count)};
    ExtentList *extents = &surveyor.extents;
    while (extents->count > 0 && extents->items[extents->count - 1].file_id == LOOSE_FILE_ID)
        extents->count--;
    TRY(mark_deleted(&surveyor, err));
    TRY(mark_wasteful(&surveyor, err));
    mark_merged(&surveyor, extent_rows);
    *out = (Survey){list_chores(&surveyor, extent_rows), surveyor.is_urgent};
    return STATUS_OK;
}
