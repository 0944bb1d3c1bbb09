/* indexes.c: chooses, by cost or by hint, the index through which each scan reads. */
#include "common/object_name.h"
#include "coordinator/optimize/passes.h"
#include "coordinator/optimize/scans/index_ranges.h"
#include "coordinator/optimize/statistics/estimates.h"
#include "coordinator/px/plan_nodes.h"

#include <math.h>
#include <strings.h>

static const double search_ns = 300;      /* for one range */
static const double found_row_ns = 150;   /* reaching a row by its id */
static const double scanned_row_ns = 0.6; /* the least that a scan spends on a row */
static const double skipped_extent_ns = 60;
/* An index stands in for the table if its columns take at most this share of the table's bytes. */
static const double narrower_share = 0.6;

typedef struct Choice {
    const Table *index;
    IndexAccess *access; /* NULL to scan the index in the table's place */
    double cost_ns;
} Choice;

typedef struct Chooser {
    Optimizer *optimizer;
    PlanNode *scan;
    PlanNode *join; /* whose probe side it is, if that may drive it */
    Hint *index_hint, *full_index_hint, *loop_hint;
    Choice best;
} Chooser;

static Hint *find_hint(const Chooser *chooser, const char *name)
{
    FOR_EACH (hint, &chooser->optimizer->hints)
        if (hint_is(hint, name) && hint->arguments.count > 0 &&
            plan_node_is_named(chooser->scan, hint->arguments.items[0]))
            return hint;
    return NULL;
}

/* A hint that lists no index is about them all. */
static bool hint_covers(const Hint *hint, const Table *index)
{
    for (size_t place = 1; hint != NULL && place < hint->arguments.count; place++)
        if (strcasecmp(hint->arguments.items[place], object_own_name(index->name)) == 0)
            return true;
    return hint != NULL && hint->arguments.count == 1;
}

static void consider(Chooser *chooser, Choice choice, bool is_forced)
{
    /* Forced choices stay in their order of cost, below all the others. */
    if (is_forced)
        choice.cost_ns = -1 / (1 + choice.cost_ns);
    if (choice.cost_ns < chooser->best.cost_ns)
        chooser->best = choice;
}

static double expected_matches(const Table *index, size_t key_count)
{
    double rows = (double)index->row_count;
    for (size_t key = 0; key < key_count; key++)
        rows /= fmax(index->columns.items[key].statistics.distinct_count, 1);
    const bool is_whole_key = index->index->is_unique && key_count == index->columns.count;
    return is_whole_key ? 1 : fmax(rows, 1);
}

static size_t key_position(const ScanNode *scan, const Table *index, size_t key)
{
    const ColumnList ordinals = {scan->ordinals.items, scan->ordinals.count, 0};
    return column_position(&ordinals, index->index->columns.items[key]);
}

/* The scan's columns for the index's first keys, as far as it reads them. */
static ColumnList key_columns(const Chooser *chooser, const Table *index)
{
    const ScanNode *scan = &chooser->scan->scan;
    ColumnList columns = {0};
    for (size_t key = 0; key < index->columns.count && key_position(scan, index, key) != SIZE_MAX;
         key++)
        LIST_APPEND(chooser->optimizer->arena, &columns,
                    scan->columns.items[key_position(scan, index, key)]);
    return columns;
}

static IndexAccess *new_access(Arena *arena, const Table *index, size_t key_count)
{
    IndexAccess *access = ARENA_NEW(arena, IndexAccess);
    *access = (IndexAccess){.name = index->name,
                            .index_id = index->id,
                            .extents = index->extents,
                            .store = index->store,
                            .is_local = index->index->is_local};
    for (size_t key = 0; key < key_count; key++)
        LIST_APPEND(arena, &access->key_types, index->columns.items[key].type);
    return access;
}

/* What the index's copies of the scan's columns take, as a share; infinite unless it has all. */
static double covering_share(const ScanNode *scan, const Table *index)
{
    if (scan->extents.count != scan->table->extents.count || scan->ordinals.count == 0)
        return scan->extents.count == scan->table->extents.count ? 1 : INFINITY;
    double own_bytes = 0;
    double table_bytes = 0;
    FOR_EACH (ordinal, &scan->ordinals) {
        const size_t place = ordinal_position(&index->index->columns, *ordinal);
        if (place == SIZE_MAX)
            return INFINITY;
        own_bytes += index->columns.items[place].statistics.stored_bytes;
        table_bytes += table_column(scan->table, *ordinal)->statistics.stored_bytes;
    }
    return own_bytes / fmax(table_bytes, 1);
}

static double ranges_rows(const Chooser *chooser, const Table *index, const IndexRanges *ranges)
{
    if (ranges->equal_count == ranges->key_count)
        return fmax((double)ranges->ranges.count * expected_matches(index, ranges->key_count),
                    index->index->is_unique ? 0 : chooser->scan->estimated_rows);
    return scan_selectivity(chooser->optimizer, &chooser->scan->scan, &ranges->conditions) *
           (double)index->row_count;
}

static double full_scan_ns(const PlanNode *node)
{
    return fmax(node->estimated_cost_ns, (double)node->scan.table->row_count * scanned_row_ns);
}

static void consider_ranges(Chooser *chooser, const Table *index, const ColumnList *keys)
{
    Arena *arena = chooser->optimizer->arena;
    const ScanNode *scan = &chooser->scan->scan;
    const bool is_hinted = hint_covers(chooser->index_hint, index);
    const IndexRanges ranges = index_ranges_find(arena, &chooser->scan->conditions, keys);
    const double share = covering_share(scan, index);
    double read_share = 1;
    if (ranges.key_count > 0) {
        IndexAccess *access = new_access(arena, index, ranges.key_count);
        LIST_EXTEND(arena, &access->ranges, &ranges.ranges);
        access->finds_one_row = index->index->is_unique && ranges.ranges.count == 1 &&
                                ranges.equal_count == index->columns.count && !ranges.has_null;
        const double rows = ranges_rows(chooser, index, &ranges);
        const double cost_ns = (double)ranges.ranges.count * search_ns + rows * found_row_ns;
        /* A scan skips the extents of a table that is in the key's order, so it reads as little. */
        const bool scan_skips =
            table_column(scan->table, index->index->columns.items[0])->statistics.is_sorted &&
            cost_ns > rows * scanned_row_ns + (double)scan->extents.count * skipped_extent_ns +
                          BATCH_MAX_ROWS * scanned_row_ns;
        if (is_hinted || !scan_skips)
            consider(chooser, (Choice){index, access, access->finds_one_row ? 0 : cost_ns},
                     is_hinted);
        if (!scan_skips)
            read_share = (rows + BATCH_MAX_ROWS) / fmax((double)index->row_count, 1);
    }
    const bool is_full_hinted =
        hint_covers(chooser->full_index_hint, index) || (is_hinted && ranges.key_count == 0);
    const double total_share = share * fmin(read_share, 1);
    if (isfinite(share) &&
        (is_full_hinted || (total_share <= narrower_share && index->store.deleted.count == 0)))
        consider(chooser, (Choice){index, NULL, total_share * full_scan_ns(chooser->scan)},
                 is_full_hinted);
}

static bool find_join_key(const PlanNode *join, ColumnId column, uint32_t *out)
{
    FOR_EACH (key, &join->join.keys) {
        const Expr *side = key->sides[1 - join->join.build_input];
        *out = (uint32_t)(key - join->join.keys.items);
        if (!key->nulls_match && index_key_is(side, column))
            return true;
    }
    return false;
}

static void consider_loop(Chooser *chooser, const Table *index, const ColumnList *keys)
{
    Arena *arena = chooser->optimizer->arena;
    const PlanNode *join = chooser->join;
    ColumnList join_keys = {0};
    for (uint32_t key;
         join_keys.count < keys->count && find_join_key(join, keys->items[join_keys.count], &key);)
        LIST_APPEND(arena, &join_keys, key);
    if (join_keys.count == 0)
        return;
    IndexAccess *access = new_access(arena, index, join_keys.count);
    LIST_EXTEND(arena, &access->join_keys, &join_keys);
    access->finds_one_row = index->index->is_unique && join_keys.count == index->columns.count;
    const double lookups = plan_input_in_turn(join, 0)->estimated_rows;
    const double each_ns = search_ns + expected_matches(index, join_keys.count) * found_row_ns;
    consider(chooser, (Choice){index, access, lookups * each_ns},
             chooser->loop_hint != NULL || hint_covers(chooser->index_hint, index));
}

/* A local index has nothing to find in the partitions that the scan has pruned. */
static void prune_local_index(Arena *arena, const ScanNode *scan, IndexAccess *access)
{
    if (!access->is_local || scan->extents.count == scan->table->extents.count)
        return;
    RowSet tags = {0};
    FOR_EACH (extent, &scan->extents)
        row_set_add(arena, &tags, &(RowId){extent->partition}, 1);
    const ExtentList all = access->extents;
    access->extents = (ExtentList){0};
    FOR_EACH (extent, &all)
        if (row_set_contains(&tags, extent->partition))
            LIST_APPEND(arena, &access->extents, *extent);
}

static void scan_index_instead(Arena *arena, ScanNode *scan, const Table *index)
{
    const ScanNode before = *scan;
    *scan = (ScanNode){.table = index,
                       .table_name = index->name,
                       .alias = before.alias != NULL ? before.alias : before.table_name,
                       .extents = index->extents,
                       .store = index->store,
                       .columns = before.columns};
    FOR_EACH (ordinal, &before.ordinals)
        LIST_APPEND(arena, &scan->ordinals,
                    (uint32_t)ordinal_position(&index->index->columns, *ordinal));
}

static void take_choice(Chooser *chooser)
{
    Arena *arena = chooser->optimizer->arena;
    PlanNode *node = chooser->scan;
    const Choice *best = &chooser->best;
    if (hint_covers(chooser->index_hint, best->index))
        chooser->index_hint->is_used = true;
    node->estimated_cost_ns = best->cost_ns < 0 ? -1 / best->cost_ns - 1 : best->cost_ns;
    if (best->access == NULL) {
        if (hint_covers(chooser->full_index_hint, best->index))
            chooser->full_index_hint->is_used = true;
        scan_index_instead(arena, &node->scan, best->index);
        return;
    }
    prune_local_index(arena, &node->scan, best->access);
    node->scan.access = best->access;
    if (chooser->join == NULL || best->access->join_keys.count == 0)
        return;
    node->estimated_rows = fmin(node->estimated_rows, chooser->join->estimated_rows);
    chooser->join->estimated_cost_ns =
        fmin(chooser->join->estimated_cost_ns, node->estimated_cost_ns);
    if (chooser->loop_hint != NULL)
        chooser->loop_hint->is_used = true;
}

/* Whether the join gives no row of its probe side that matches nothing. */
static bool may_drive_probe(const Chooser *chooser, const PlanNode *join)
{
    if (join == NULL || join->kind != PLAN_JOIN || plan_input_in_turn(join, 1) != chooser->scan ||
        join->join.is_merge || find_hint(chooser, "USE_HASH") != NULL ||
        find_hint(chooser, "USE_MERGE") != NULL)
        return false;
    const JoinKind kind = join->join.kind;
    return kind == JOIN_INNER || kind == JOIN_SEMI ||
           (kind != JOIN_FULL && join->join.build_input == 0);
}

static void explain_unused(Hint *hint, const char *reason)
{
    if (hint != NULL && !hint->is_used)
        hint->unused_reason = reason;
}

/* Whether the scan now gives its rows in another order than the table's. */
static bool choose_for_scan(Optimizer *optimizer, PlanNode *node, PlanNode *parent)
{
    Chooser chooser = {optimizer, node, .best.cost_ns = full_scan_ns(node)};
    chooser.index_hint = find_hint(&chooser, "INDEX");
    chooser.full_index_hint = find_hint(&chooser, "INDEX_FFS");
    chooser.loop_hint = find_hint(&chooser, "USE_NL");
    chooser.join = may_drive_probe(&chooser, parent) ? parent : NULL;
    Hint *refusal = find_hint(&chooser, "NO_INDEX");
    const bool is_full = find_hint(&chooser, "FULL") != NULL;
    FOR_EACH (index, &node->scan.table->indexes) {
        if (hint_covers(refusal, *index))
            refusal->is_used = true;
        if (is_full || (*index)->index->is_unusable || hint_covers(refusal, *index))
            continue;
        const ColumnList keys = key_columns(&chooser, *index);
        consider_ranges(&chooser, *index, &keys);
        if (chooser.join != NULL)
            consider_loop(&chooser, *index, &keys);
    }
    if (chooser.best.index != NULL)
        take_choice(&chooser);
    explain_unused(chooser.index_hint, "no usable index that it names suits the conditions");
    explain_unused(chooser.full_index_hint, "no usable index that it names has all the columns");
    explain_unused(refusal, "the table has no such index");
    return chooser.best.index != NULL && chooser.best.access == NULL;
}

static bool choose_below(Optimizer *optimizer, PlanNode *node, PlanNode *parent)
{
    if (node->kind == PLAN_SCAN)
        return node->scan.table->indexes.count > 0 && choose_for_scan(optimizer, node, parent);
    bool is_reordered = false;
    FOR_EACH (input, &node->inputs)
        is_reordered |= choose_below(optimizer, *input, node);
    if (is_reordered && node->kind == PLAN_AGGREGATE)
        node->aggregate.is_input_sorted = false;
    return is_reordered;
}

PlanNode *choose_indexes(Optimizer *optimizer, PlanNode *node)
{
    choose_below(optimizer, node, NULL);
    return node;
}

bool join_could_use_index(Optimizer *optimizer, PlanNode *join)
{
    Chooser chooser = {optimizer, plan_input_in_turn(join, 1), join, .best.cost_ns = INFINITY};
    if (chooser.scan->kind != PLAN_SCAN || !may_drive_probe(&chooser, join) ||
        find_hint(&chooser, "USE_NL") == NULL || find_hint(&chooser, "FULL") != NULL)
        return false;
    FOR_EACH (index, &chooser.scan->scan.table->indexes) {
        const ColumnList keys = key_columns(&chooser, *index);
        if (!(*index)->index->is_unusable)
            consider_loop(&chooser, *index, &keys);
    }
    return chooser.best.index != NULL;
}
