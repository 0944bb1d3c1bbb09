#include "worker/change/updater.h"

#include "common/hash.h"
#include "common/object_name.h"
#include "partitioning/affinity.h"
#include "worker/change/patch_writer.h"

enum {
    /* A value that is moved costs this many that are patched, since its row's whole extent is read
     * and later scans must skip it. */
    MOVE_COST = 8,
    LARGEST_PATCH_BYTES = 64 << 20
};

typedef struct UpdaterLocal {
    ExtentReader *reader; /* NULL until it is needed */
    Vector *columns;      /* of its extent, by ordinal; zeroed until they are read */
    PatchWriter patches;
    RowSet moved, patched;
} UpdaterLocal;

struct Updater {
    RowOutlet outlet;
    const ChangeNode *change;
    bool is_small;           /* any worker may read and cache any part of the table */
    bool *is_home;           /* per extent of a larger table */
    atomic_bool *is_patched; /* per extent */
    ScanProfile profile;
    UpdaterLocal *locals;
};

static void find_homes(Updater *updater, const Operator *op)
{
    const ExtentList *extents = &updater->change->stored.extents;
    const uint32_t *ranks = op->plan->home_ranks.items;
    const uint64_t row_count = extents_row_count(extents);
    updater->is_small = row_count <= SMALL_TABLE_ROWS;
    updater->is_home = ARENA_ZEROED(op->arena, bool, extents->count);
    updater->profile.cacheable_rows = updater->is_small ? row_count : 0;
    if (updater->is_small || op->plan->home_ranks.count == 0)
        return;
    const uint32_t *homes = affinity_homes(op->arena, extents, ranks, op->plan->home_ranks.count);
    for (size_t index = 0; index < extents->count; index++) {
        updater->is_home[index] = ranks[homes[index]] == statement_info(op->statement)->rank;
        if (updater->is_home[index])
            updater->profile.cacheable_rows += extents->items[index].row_count;
        else
            LIST_APPEND(op->arena, &updater->profile.foreign_extents, extents->items[index]);
    }
}

static const char *place_patches(const FilePlaces *places, uint64_t file_id)
{
    if (places->stripes.count == 0)
        return NULL;
    const Stripe *stripe = places->stripes.items;
    return places->directories.items[stripe->first + hash_integer(file_id) % stripe->count];
}

Updater *updater_create(RowOutlet outlet)
{
    const Operator *op = outlet.op;
    const ChangeNode *change = op->node->load.change;
    const StatementInfo *info = statement_info(op->statement);
    Updater *updater = ARENA_NEW(op->arena, Updater);
    *updater =
        (Updater){.outlet = outlet,
                  .change = change,
                  .is_patched = ARENA_ZEROED(op->arena, atomic_bool, change->stored.extents.count),
                  .profile = {.node = &change->stored,
                              .statement_id = info->id,
                              .prefers_direct = op->plan->options.prefers_direct_reads},
                  .locals = ARENA_ZEROED(op->arena, UpdaterLocal, op->team_size)};
    find_homes(updater, op);
    for (size_t index = 0; index < op->team_size; index++)
        updater->locals[index].patches =
            (PatchWriter){.file = {.directory = info->directory,
                                   .file_id = outlet.first_patch_file_id + index,
                                   .place = place_patches(&op->node->load.places,
                                                          outlet.first_patch_file_id + index),
                                   .column_count = 1,
                                   .is_durable = info->is_durable &&
                                                 !object_is_temporary(op->node->load.table_name)},
                          .node = &op->node->load};
    return updater;
}

void updater_destroy(Updater *updater)
{
    for (size_t index = 0; index < updater->outlet.op->team_size; index++) {
        UpdaterLocal *local = &updater->locals[index];
        if (local->reader != NULL)
            extent_reader_destroy(local->reader);
        patch_writer_destroy(&local->patches);
    }
}

/* Where several workers may get rows of an extent, each rule here is true for one at most. */
static bool is_for_this_worker(const Updater *updater, const ExtentUpdate *update)
{
    if (!updater->change->shares_extents)
        return true;
    return updater->is_small ? 2 * update->row_count > update->extent.row_count
                             : updater->is_home[update->extent.number];
}

static bool is_worth_patching(const Updater *updater, const ExtentUpdate *update)
{
    const size_t moved_values = update->row_count * updater->outlet.op->node->load.columns.count;
    return updater->change->may_patch && update->extent.file_id != LOOSE_FILE_ID &&
           update->row_count >= PATCH_LEAST_ROWS &&
           moved_values * MOVE_COST >= update->extent.row_count * updater->change->assigned.count &&
           is_for_this_worker(updater, update);
}

static Status read_column(const Updater *updater, UpdaterLocal *local, uint32_t ordinal, Error *err)
{
    if (local->columns[ordinal].values != NULL)
        return STATUS_OK;
    const Type type = updater->outlet.op->node->load.columns.items[ordinal].type;
    return extent_reader_column(local->reader, ordinal, type_class(type), &local->columns[ordinal],
                                err);
}

static Status measure_patches(const Updater *updater, UpdaterLocal *local,
                              const ExtentUpdate *update, bool *fits, Error *err)
{
    const size_t limit = MIN(updater->outlet.extent_bytes / 4, (size_t)LARGEST_PATCH_BYTES);
    const OrdinalList *assigned = &updater->change->assigned;
    *fits = true;
    for (size_t index = 0; index < assigned->count && *fits; index++) {
        const uint32_t ordinal = assigned->items[index];
        TRY(read_column(updater, local, ordinal, err));
        *fits = patch_text_bytes(&local->patches, update, index, &local->columns[ordinal]) <= limit;
    }
    return STATUS_OK;
}

static Status write_patches(const Updater *updater, UpdaterLocal *local, const ExtentUpdate *update,
                            Error *err)
{
    const OrdinalList *assigned = &updater->change->assigned;
    for (size_t index = 0; index < assigned->count; index++)
        TRY(patch_writer_add(&local->patches, update, index,
                             &local->columns[assigned->items[index]], err));
    return STATUS_OK;
}

static Status move_piece(const Updater *updater, Server *server, const UpdatePiece *piece,
                         Error *err)
{
    Operator *op = updater->outlet.op;
    UpdaterLocal *local = &updater->locals[server->index];
    const OrdinalList *assigned = &updater->change->assigned;
    Arena *scratch = operator_scratch(op, server);
    arena_reset(scratch);
    const Batch rows = {.columns = ARENA_ARRAY(scratch, Vector, op->node->load.columns.count),
                        .column_count = op->node->load.columns.count,
                        .row_count = piece->values.row_count};
    size_t next = 0;
    for (uint32_t ordinal = 0; ordinal < rows.column_count; ordinal++) {
        if (next < assigned->count && assigned->items[next] == ordinal) {
            rows.columns[ordinal] = piece->values.columns[next++];
            continue;
        }
        TRY(read_column(updater, local, ordinal, err));
        rows.columns[ordinal] =
            vector_select(scratch, &local->columns[ordinal], piece->rows, rows.row_count);
    }
    return updater->outlet.write(op, server, &rows, err);
}

static Status move_rows(const Updater *updater, Server *server, const ExtentUpdate *update,
                        Error *err)
{
    FOR_EACH (piece, &update->pieces)
        TRY(move_piece(updater, server, piece, err));
    return STATUS_OK;
}

static Status note_ids(const Updater *updater, Server *server, const ExtentUpdate *update,
                       RowSet *set, Error *err)
{
    Arena *scratch = operator_scratch(updater->outlet.op, server);
    Vector ids;
    TRY(extent_reader_column(updater->locals[server->index].reader, ORDINAL_ROW_ID, CLASS_EXACT,
                             &ids, err));
    FOR_EACH (piece, &update->pieces) {
        arena_reset(scratch);
        const size_t count = piece->values.row_count;
        const Vector chosen = vector_select(scratch, &ids, piece->rows, count);
        row_set_add(&server->arena, set, vector_integers(scratch, &chosen, count, sizeof(RowId)),
                    count);
    }
    return STATUS_OK;
}

static void open_extent(Updater *updater, Server *server, const ExtentRef *extent)
{
    UpdaterLocal *local = &updater->locals[server->index];
    const size_t column_count = updater->outlet.op->node->load.columns.count;
    if (local->reader == NULL) {
        local->reader =
            extent_reader_create(statement_info(server->statement)->cache, &updater->profile);
        local->columns = ARENA_ARRAY(&server->arena, Vector, column_count);
    }
    memset(local->columns, 0, column_count * sizeof(Vector));
    extent_reader_seek(local->reader, extent,
                       updater->is_small || updater->is_home[extent->number]);
}

Status updater_apply(Updater *updater, Server *server, const ExtentUpdate *update, Error *err)
{
    UpdaterLocal *local = &updater->locals[server->index];
    const uint32_t number = update->extent.number;
    if (update->row_count == 0)
        return STATUS_OK;
    TRY(statement_check(server->statement, err));
    open_extent(updater, server, &update->extent);
    bool patches = is_worth_patching(updater, update);
    if (patches)
        TRY(measure_patches(updater, local, update, &patches, err));
    patches = patches && !atomic_exchange(&updater->is_patched[number], true);
    TRY(note_ids(updater, server, update, patches ? &local->patched : &local->moved, err));
    return patches ? write_patches(updater, local, update, err)
                   : move_rows(updater, server, update, err);
}

Status updater_finish(Updater *updater, Server *server, LoadReport *report, Error *err)
{
    UpdaterLocal *local = &updater->locals[server->index];
    report->deleted = local->moved;
    report->patched = local->patched;
    report->row_count = local->patched.count;
    return patch_writer_finish(&local->patches, report, err);
}
