/* transaction_edit.c: turns a statement's edit of a table into changes of its segments. */
#include "storage/catalog/report_merge.h"
#include "storage/extents/stored_ids.h"
#include "storage/transactions/transaction_state.h"

/* Loose rows are shipped with each scan and searched one by one, so they must stay few. A small
 * table gets its first files sooner, since estimates come from files. */
enum {
    FEWEST_FLUSHED_ROWS = 64,
    MOST_COMMITTED_LOOSE_ROWS = 512,
    MOST_STAGED_LOOSE_ROWS = 4096,
    MOST_LOOSE_BYTES = 1 << 20
};

typedef struct Editor {
    Transaction *transaction;
    Arena *arena;
    const TableEdit *edit;
    CatalogObject *object;
    SegmentChange *segments; /* as object->segments */
    ReportTotals totals;
} Editor;

Status transaction_read_ids(Transaction *transaction, Arena *arena, const Table *table,
                            const ExtentList *extents, RowSet *out, Error *err)
{
    return stored_ids_read(arena, transaction->database->directory, &table->store, extents, out,
                           err);
}

Status transaction_measure_files(Transaction *transaction, Arena *arena, const Table *segment,
                                 FileUsageList *out, Error *err)
{
    return file_usage_measure(arena, transaction->database->directory, segment, out, err);
}

static Status merge_reports(Editor *editor, Error *err)
{
    const size_t segment_count = object_segment_count(editor->object);
    LoadReportList *reports = ARENA_ZEROED(editor->arena, LoadReportList, segment_count);
    FOR_EACH (bytes, &editor->edit->reports) {
        LoadReport report;
        const size_t place = load_report_unpack(editor->arena, *bytes, &report)
                                 ? object_segment_place(editor->object, report.index_id)
                                 : SIZE_MAX;
        if (place == SIZE_MAX)
            return error_set(err, SQLSTATE_INTERNAL_ERROR, "a server's report makes no sense");
        LIST_APPEND(editor->arena, &reports[place], report);
    }
    for (size_t place = 0; place < segment_count; place++)
        if (reports[place].count > 0)
            TRY(reports_merge(editor->arena, &reports[place], &editor->segments[place],
                              &editor->totals, err));
    return STATUS_OK;
}

static Status check_repeats(const Editor *editor, Error *err)
{
    const RowSet *deleted = &editor->segments[0].store.deleted;
    const RowSet *patched = &editor->totals.patched;
    if (!editor->edit->refuses_repeats ||
        (editor->totals.target_count == deleted->count + patched->count &&
         !row_sets_overlap(patched, deleted)))
        return STATUS_OK;
    error_fill(err, 0, SQLSTATE_CARDINALITY_VIOLATION,
               "the statement would change a row of table \"%s\" more than once",
               editor->object->description->name);
    return error_hint(err, "Make each of the table's rows match at most one row of the source.");
}

static void pass_to_index(const Editor *editor, const IndexDefinition *index, SegmentChange *change)
{
    const RowStore *rows = &editor->segments[0].store;
    if (change->store.deleted.count == 0)
        change->store.deleted = rows->deleted;
    FOR_EACH (row, &rows->loose_rows)
        LIST_APPEND(
            editor->arena, &change->store.loose_rows,
            (LooseRow){row->id, index->is_local ? row->partition : 0,
                       packed_row_rearrange(editor->arena, row->values, index->columns.items,
                                            index->columns.count, text_of(""))});
}

static void add_new_rows(Editor *editor)
{
    RowStore *rows = &editor->segments[0].store;
    LIST_EXTEND(editor->arena, &rows->loose_rows, &editor->edit->loose_rows);
    editor->totals.row_count += editor->edit->loose_rows.count;
    RowId id = atomic_fetch_add(&editor->transaction->database->next_loose_id,
                                (RowId)rows->loose_rows.count);
    FOR_EACH (row, &rows->loose_rows)
        row->id = id++;
    if (editor->edit->deleted.count > 0) {
        const RowSet live = row_set_difference(editor->arena, &editor->edit->deleted,
                                               &editor->object->segments[0]->deleted->ids);
        rows->deleted = row_set_union(editor->arena, &rows->deleted, &live);
    }
    SegmentChange *change = editor->segments + 1;
    FOR_EACH (index, &editor->object->description->definition.indexes) {
        if (!index->is_unusable)
            pass_to_index(editor, index, change);
        change++;
    }
}

/* Only extents that may have deleted rows need their ids read. */
static bool may_have_any(const RowSet *ids, const ExtentRef *extent)
{
    return row_set_count_between(ids, extent->least_id, extent->most_id) > 0;
}

static Status remove_extents(Editor *editor, const Table *segment, SegmentChange *change,
                             Error *err)
{
    Arena *arena = editor->arena;
    const TableEdit *edit = editor->edit;
    const RowSet *deleted = &segment->store.deleted;
    ExtentList loose = {0};
    ExtentList suspects = {0};
    FOR_EACH (extent, &edit->removed) {
        const bool is_loose = extent->file_id == LOOSE_FILE_ID;
        LIST_APPEND(arena, is_loose ? &loose : &change->removed, *extent);
        if (!is_loose &&
            (may_have_any(deleted, extent) || may_have_any(&change->store.deleted, extent)))
            LIST_APPEND(arena, &suspects, *extent);
    }
    RowSet ids;
    TRY(transaction_read_ids(editor->transaction, arena, segment, &suspects, &ids, err));
    TRY(transaction_read_ids(editor->transaction, arena, segment, &loose, &change->removed_loose,
                             err));
    if (edit->only_loose != NULL)
        change->removed_loose =
            row_set_intersection(arena, &change->removed_loose, edit->only_loose);
    ids = row_set_union(arena, &ids, &change->removed_loose);
    change->purged = row_set_intersection(arena, deleted, &ids);
    change->store.deleted = row_set_difference(arena, &change->store.deleted, &ids);
    return STATUS_OK;
}

static Status adopt_extents(Editor *editor, SegmentChange *change, Error *err)
{
    Arena *arena = editor->arena;
    const Table *donor = editor->edit->donor;
    assert(change->added.count == 0);
    RowSet ids = {0};
    if (donor->store.deleted.count > 0)
        TRY(transaction_read_ids(editor->transaction, arena, donor, &editor->edit->adopted, &ids,
                                 err));
    ids = row_set_intersection(arena, &ids, &donor->store.deleted);
    change->store.deleted = row_set_union(arena, &change->store.deleted, &ids);
    FOR_EACH (extent, &editor->edit->adopted) {
        if (extent->file_id != LOOSE_FILE_ID)
            LIST_APPEND(arena, &change->added, *extent);
        for (size_t row = 0; extent->file_id == LOOSE_FILE_ID && row < extent->row_count; row++) {
            LooseRow loose = donor->store.loose_rows.items[extent->index + row];
            loose.partition = extent->partition;
            LIST_APPEND(arena, &change->store.loose_rows, loose);
        }
    }
    change->store.layouts = donor->store.layouts;
    change->summary = summary_pack(arena, donor->summary);
    change->is_unordered = true;
    return STATUS_OK;
}

static Status rearrange_extents(Editor *editor, Error *err)
{
    const TableEdit *edit = editor->edit;
    const size_t place = object_segment_place(editor->object, edit->index_id);
    assert(place != SIZE_MAX);
    SegmentChange *change = &editor->segments[place];
    change->is_moved = edit->is_moved;
    change->removes_all = edit->removes_all;
    if (edit->removes_all) {
        change->store.deleted = (RowSet){0};
    } else if (edit->removed.count > 0) {
        const Table *table = object_table(editor->object);
        TRY(remove_extents(editor, place == 0 ? table : table->indexes.items[place - 1], change,
                           err));
    }
    return edit->adopted.count > 0 ? adopt_extents(editor, change, err) : STATUS_OK;
}

static bool is_empty(const SegmentChange *change)
{
    return segment_change_only_adds_loose_rows(change) && change->store.loose_rows.count == 0;
}

static unsigned effects_of(const TableEdit *edit, const SegmentChangeList *segments)
{
    static const unsigned by_kind[] = {[EDIT_CHANGE] = EFFECT_CHANGES_ROWS,
                                       [EDIT_MOVE] = EFFECT_MOVES_LOOSE_ROWS,
                                       [EDIT_EXCLUSIVE] = EFFECT_EXCLUSIVE};
    unsigned effects = by_kind[edit->kind];
    FOR_EACH (change, segments)
        if (change->removed.count + change->patched_extents.count > 0)
            effects |= EFFECT_REWRITES_EXTENTS;
    return effects;
}

static void hold_new_files(Editor *editor, const ExtentList *extents)
{
    Transaction *transaction = editor->transaction;
    const FileIdList files = extents_list_files(editor->arena, extents);
    file_registry_hold(&transaction->database->files, &files);
    LIST_EXTEND(&transaction->arena, &transaction->files, &files);
}

static Status stage_edit(Editor *editor, Error *err)
{
    Change change = {.kind = CHANGE_EDIT, .segments.items = editor->segments};
    const RowSet touched =
        row_set_union(editor->arena, &editor->segments[0].store.deleted, &editor->totals.patched);
    for (size_t place = 0; place < object_segment_count(editor->object); place++) {
        const SegmentChange segment = editor->segments[place];
        if (!is_empty(&segment))
            change.segments.items[change.segments.count++] = segment;
        if (segment.added.count + segment.patched_extents.count > 0) {
            hold_new_files(editor, &segment.added);
            hold_new_files(editor, &segment.patched_extents);
        }
    }
    if (change.segments.count == 0)
        return STATUS_OK;
    const StagedChange staged = {.id = editor->object->id,
                                 .name = editor->object->description->name,
                                 .effects = effects_of(editor->edit, &change.segments),
                                 .touched = row_set_pack(editor->arena, &touched)};
    return transaction_stage(editor->transaction, change, staged, err);
}

Status transaction_edit(Transaction *transaction, Arena *arena, const char *name,
                        const TableEdit *edit, uint64_t *row_count, Error *err)
{
    Editor editor = {.transaction = transaction, .arena = arena, .edit = edit};
    TRY(transaction_require_table(transaction, name, &editor.object, err));
    const Description *description = editor.object->description;
    editor.segments = ARENA_ZEROED(arena, SegmentChange, description->segment_columns.count);
    for (size_t place = 0; place < description->segment_columns.count; place++) {
        editor.segments[place].store.column_count = description->segment_columns.items[place].count;
        if (place > 0)
            editor.segments[place].index_id = description->definition.indexes.items[place - 1].id;
    }
    TRY(merge_reports(&editor, err));
    if (edit->only_measures)
        editor.segments[0] =
            (SegmentChange){.store.column_count = editor.segments[0].store.column_count,
                            .estimates = editor.segments[0].summary};
    TRY(check_repeats(&editor, err));
    add_new_rows(&editor);
    TRY(rearrange_extents(&editor, err));
    *row_count = editor.totals.row_count;
    return stage_edit(&editor, err);
}

static size_t count_from_id(const LooseRows *loose, RowId first_id)
{
    const LooseRowList rows = loose_rows_list(loose);
    size_t low = 0;
    for (size_t high = rows.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (rows.items[middle].id < first_id)
            low = middle + 1;
        else
            high = middle;
    }
    return rows.count - low;
}

bool transaction_has_loose_excess(Transaction *transaction, const char *name, RowId *first_id)
{
    const CatalogObject *object =
        catalog_find(transaction_catalog(transaction), SPACE_TABLES, name);
    const bool has_staged = transaction->staged.count > 0;
    const size_t most = has_staged ? MOST_STAGED_LOOSE_ROWS : MOST_COMMITTED_LOOSE_ROWS;
    *first_id = has_staged ? transaction->first_loose_id : 0;
    for (size_t place = 0; object != NULL && place < object_segment_count(object); place++) {
        const Segment *segment = object->segments[place];
        const size_t count = count_from_id(&segment->loose, *first_id);
        if (count > MIN(most, MAX(segment->contents->row_count, (size_t)FEWEST_FLUSHED_ROWS)) ||
            (count > 0 && segment->loose.bytes > (size_t)MOST_LOOSE_BYTES << has_staged))
            return true;
    }
    return false;
}

static void add_new_ids(Arena *arena, const SegmentChange *change, RowSet *ids)
{
    FOR_EACH (row, &change->store.loose_rows)
        row_set_add(arena, ids, &row->id, 1);
    FOR_EACH (extent, &change->added)
        if (!extent_stores_ids(&change->store, extent))
            row_set_add_range(arena, ids, extent->least_id, extent->row_count);
}

static RowChanges *find_row_changes(Arena *arena, RowChangesList *list, uint32_t table_id)
{
    FOR_EACH (changes, list)
        if (changes->table_id == table_id)
            return changes;
    LIST_APPEND(arena, list, (RowChanges){.table_id = table_id});
    return &list->items[list->count - 1];
}

RowChangesList transaction_row_changes(Transaction *transaction, Arena *arena, size_t savepoint)
{
    RowChangesList list = {0};
    Arena *scratch = &transaction->scratch;
    for (size_t index = savepoint; index < transaction->staged.count; index++) {
        const StagedChange *staged = &transaction->staged.items[index];
        Change change;
        arena_reset(scratch);
        if ((staged->effects & EFFECT_CHANGES_ROWS) == 0 ||
            !change_unpack(scratch, staged->record, &change) || change.segments.count == 0 ||
            change.segments.items[0].index_id != 0)
            continue;
        const SegmentChange *rows = &change.segments.items[0];
        RowChanges *changes = find_row_changes(arena, &list, staged->id);
        add_new_ids(arena, rows, &changes->added);
        row_set_unpack(arena, row_set_pack(scratch, &rows->store.deleted), &changes->deleted);
    }
    return list;
}
