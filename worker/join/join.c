/* join.c: every kind of join, building on either side. */
#include "common/expressions/build.h"
#include "common/expressions/walk.h"
#include "worker/join/join_state.h"
#include "worker/join/key_filter.h"
#include "worker/recursion/recursion.h"

/* A table that needs at most this fraction of its work area is kept until the statement ends. */
enum { LASTING_SHARE = 16 };

static Keep keep_for(JoinKind kind, bool is_left)
{
    static const Keep left_keeps[] = {
        [JOIN_INNER] = KEEP_NONE,      [JOIN_LEFT] = KEEP_UNMATCHED, [JOIN_FULL] = KEEP_UNMATCHED,
        [JOIN_SEMI] = KEEP_MATCHED,    [JOIN_ANTI] = KEEP_UNMATCHED, [JOIN_MARK] = KEEP_ALL,
        [JOIN_SINGLE] = KEEP_UNMATCHED};
    return is_left || kind == JOIN_FULL ? left_keeps[kind] : KEEP_NONE;
}

static void add_column(Operator *op, JoinSide *side, const Expr *expr, ColumnId column)
{
    Join *join = op->state;
    LIST_APPEND(op->arena, &side->exprs, expr);
    LIST_APPEND(op->arena, &side->columns, column);
    LIST_APPEND(op->arena, &join->layout, column);
}

static void describe_side(Operator *op, size_t turn, const ColumnList *used)
{
    Join *join = op->state;
    const JoinNode *node = &op->node->join;
    const size_t input = turn ^ node->build_input;
    JoinSide *side = &join->sides[turn];
    side->first_position = join->layout.count;
    side->keep = keep_for(node->kind, input == 0);
    FOR_EACH (key, &node->keys) {
        const Expr *expr = key->sides[input];
        /* A computed key gets an id beyond the plan's. */
        const ColumnId spare = (ColumnId)(op->plan->columns.count + join->layout.count);
        add_column(op, side, expr, expr->kind == EXPR_COLUMN ? expr->column : spare);
    }
    FOR_EACH (column, &op->inputs[turn]->node->outputs)
        if (column_position(used, *column) != SIZE_MAX &&
            column_position(&side->columns, *column) == SIZE_MAX)
            add_column(op, side,
                       expr_column(op->arena, *column, plan_column_type(op->plan, *column)),
                       *column);
}

static const Expr *side_column(Operator *op, size_t turn, size_t index)
{
    const JoinSide *side = &((const Join *)op->state)->sides[turn];
    return expr_column(op->arena, side->columns.items[index], side->exprs.items[index]->type);
}

static void describe_keys(Operator *op)
{
    Join *join = op->state;
    for (size_t index = 0; index < op->node->join.keys.count; index++) {
        const JoinKey *key = &op->node->join.keys.items[index];
        LIST_APPEND(op->arena, &join->key_tests,
                    expr_compare(op->arena, key->nulls_match ? COMPARE_NOT_DISTINCT : COMPARE_EQUAL,
                                 side_column(op, PROBE, index), side_column(op, BUILD, index)));
        if (key->filter_id != 0)
            execution_filter(op->execution, key->filter_id)->has_maker = true;
    }
}

static void make_null_row(Operator *op)
{
    Join *join = op->state;
    join->null_row = ARENA_ZEROED(op->arena, Vector, join->layout.count);
    for (size_t turn = 0; turn < COUNT_OF(join->sides); turn++) {
        Vector *vector = &join->null_row[join->sides[turn].first_position];
        FOR_EACH (expr, &join->sides[turn].exprs)
            *vector++ =
                vector_constant(op->arena, type_class((*expr)->type), (Value){.is_null = true});
    }
}

static void prepare_table(Operator *op, const ColumnList *used)
{
    Join *join = op->state;
    const JoinSide *build = &join->sides[BUILD];
    JoinTable *table = &join->table;
    table->column_count = build->columns.count;
    table->counts_copies = join->emits_pairs;
    table->flags_matches = table->needs_rows = build->keep != KEEP_NONE;
    FOR_EACH (column, &build->columns)
        table->needs_rows |= column_position(used, *column) != SIZE_MAX;
    table->area = work_area_create(op);
    table->keys = ARENA_ZEROED(op->arena, BuildKey, op->node->join.keys.count);
    table->buffers = ARENA_ARRAY(op->arena, RowBuffer *, op->team_size);
    for (size_t index = 0; index < op->team_size; index++)
        table->buffers[index] = row_buffer_create(table->column_count);
}

static void join_prepare(Operator *op)
{
    Join *join = op->state;
    const JoinKind kind = op->node->join.kind;
    join->emits_pairs = kind != JOIN_SEMI && kind != JOIN_ANTI && kind != JOIN_MARK;
    ColumnList used = {0};
    LIST_EXTEND(op->arena, &used, &op->node->outputs);
    FOR_EACH (condition, &op->node->conditions)
        expr_collect_columns(op->arena, *condition, &used);
    describe_side(op, PROBE, &used);
    describe_side(op, BUILD, &used);
    if (kind == JOIN_MARK)
        LIST_APPEND(op->arena, &join->layout, op->node->join.mark);
    join->positions = operator_output_positions(op, &join->layout);
    describe_keys(op);
    make_null_row(op);
    prepare_table(op, &used);
    join->ranges = (RangePlan){.build_layout = &join->sides[BUILD].columns,
                               .probe_layout = &join->sides[PROBE].columns,
                               .retires_matches = !join->emits_pairs && join->table.flags_matches};
    range_plan_prepare(&join->ranges, op);
}

/* The keys that the table has not compared, and then the join's conditions. */
static Evaluator *create_pair_test(const Operator *op, bool skips_bounds, Arena *arena)
{
    const Join *join = op->state;
    ExprList tests = {0};
    for (size_t index = 0; index < join->key_tests.count && join->table.method != METHOD_MERGE;
         index++)
        if (join->table.method == METHOD_HASH || index != join->table.lead_key)
            LIST_APPEND(arena, &tests, join->key_tests.items[index]);
    FOR_EACH (condition, &op->node->conditions)
        if (!skips_bounds || !range_plan_covers(&join->ranges, *condition))
            LIST_APPEND(arena, &tests, *condition);
    return tests.count > 0 ? evaluator_create(arena, &tests, &join->layout) : NULL;
}

Status join_open_table(Operator *op, Server *server, Error *err)
{
    Join *join = op->state;
    JoinLocal *local = operator_local(op, server->index);
    Arena *arena = &local->table_arena;
    TRY(join_table_build(&join->table, op, server, err));
    local->pair_test = create_pair_test(op, false, arena);
    TRY(range_index_build(&local->ranges, &join->ranges, &join->table, op, server, arena, err));
    if (local->ranges.is_built)
        local->range_pair_test = create_pair_test(op, local->ranges.is_exact, arena);
    join_charge_table(op, server);
    return STATUS_OK;
}

Status join_finish_table(Operator *op, Server *server, Error *err)
{
    Join *join = op->state;
    if (join->sides[BUILD].keep == KEEP_NONE)
        return STATUS_OK;
    TRY(operator_barrier(op, server, err));
    const Batch *rows = &join->table.rows;
    const size_t slice_rows = op->plan->options.batch_rows;
    Arena *scratch = operator_scratch(op, server);
    for (Flow flow = FLOW_NEED_INPUT; flow != FLOW_DONE;) {
        const size_t first = atomic_fetch_add(&join->build_rows_taken, slice_rows);
        if (first >= rows->row_count)
            break;
        arena_reset(scratch);
        const Batch slice =
            batch_slice(scratch, rows, first, MIN(rows->row_count - first, slice_rows));
        TRY(join_emit_kept(op, server, BUILD, &slice, (const uint8_t *)join->table.matches + first,
                           &flow, err));
    }
    return STATUS_OK;
}

static void decide_whether_to_spill(Operator *op, const Server *server)
{
    Join *join = op->state;
    JoinTable *table = &join->table;
    const size_t need = join_held_rows_need(op, operator_scratch(op, server));
    const size_t share = work_area_share(table->area);
    table->is_part = join_is_spilling(&join->spill) || need > share;
    if (table->is_part) {
        join_spill_begin(op);
        recursion_hold_up(op);
    } else {
        table->is_lasting = need <= share / LASTING_SHARE;
        join_promise(op, server, need);
    }
}

/* The last server to end its build input sees all the rows, and decides for the team. */
static Status end_build(Operator *op, Server *server, Error *err)
{
    Join *join = op->state;
    if (atomic_fetch_add(&join->builders_ended, 1) + 1 == op->team_size)
        decide_whether_to_spill(op, server);
    TRY(operator_barrier(op, server, err));
    return join->table.is_part ? join_spill_end_build(op, server, err)
                               : join_open_table(op, server, err);
}

/* The last server to end makes room for the steps that run later. */
static Status end_probe(Operator *op, Server *server, Error *err)
{
    Join *join = op->state;
    TRY(join_is_spilling(&join->spill) ? join_spill_end_probe(op, server, err)
                                       : join_finish_table(op, server, err));
    if (atomic_fetch_add(&join->probers_ended, 1) + 1 < op->team_size)
        return STATUS_OK;
    if (!join->table.is_lasting)
        join_clear_table(op);
    join_spill_release(op);
    return STATUS_OK;
}

static Status join_produce(Operator *op, Server *server, Error *err)
{
    Join *join = op->state;
    JoinLocal *local = operator_local(op, server->index);
    for (size_t turn = 0; turn < COUNT_OF(join->sides); turn++)
        local->side_evaluators[turn] = evaluator_create(&server->arena, &join->sides[turn].exprs,
                                                        &op->inputs[turn]->node->outputs);
    TRY(operator_run_input(op, server, BUILD, err));
    TRY(end_build(op, server, err));
    TRY(operator_run_input(op, server, PROBE, err));
    return end_probe(op, server, err);
}

static Status join_consume(Operator *op, Server *server, size_t turn, const Batch *batch,
                           Flow *flow, Error *err)
{
    Join *join = op->state;
    const Keep probe_keep = join->sides[PROBE].keep;
    const bool is_spilling = join_is_spilling(&join->spill);
    if (is_spilling && turn == BUILD)
        TRY(join_spill_held_rows(op, server, err));
    if (turn == PROBE && !is_spilling && join->table.rows.row_count == 0 &&
        (probe_keep == KEEP_NONE || probe_keep == KEEP_MATCHED)) {
        *flow = FLOW_DONE;
        return STATUS_OK;
    }
    const JoinLocal *local = operator_local(op, server->index);
    Arena *scratch = operator_scratch(op, server);
    Batch side = *batch;
    side.column_count = join->sides[turn].columns.count;
    side.columns = ARENA_ARRAY(scratch, Vector, side.column_count);
    TRY(evaluator_run(local->side_evaluators[turn], batch, scratch, side.columns, err));
    if (is_spilling)
        return join_spill_consume(op, server, turn, &side, flow, err);
    if (turn == PROBE)
        return join_probe(op, server, &side, flow, err);
    join_hold_rows(op, server, &side);
    if (work_area_is_over(join->table.area, 0))
        join_spill_begin(op);
    return STATUS_OK;
}

static void join_destroy(Operator *op)
{
    Join *join = op->state;
    join_spill_release(op);
    if (join->spill.keys != NULL)
        build_keys_clear(join->spill.keys, &op->node->join, false);
    team_sort_destroy(join->ranges.team_sort);
    for (size_t index = 0; index < op->team_size; index++) {
        JoinLocal *local = operator_local(op, index);
        arena_destroy(&local->table_arena);
        arena_destroy(&local->pair_scratch);
        work_area_claim(join->table.area, &local->claim, (WorkClaim){0});
    }
    join_table_destroy(&join->table, op);
}

const OperatorOps join_ops = {.state_bytes = sizeof(Join),
                              .local_bytes = sizeof(JoinLocal),
                              .prepare = join_prepare,
                              .produce = join_produce,
                              .consume = join_consume,
                              .destroy = join_destroy};
