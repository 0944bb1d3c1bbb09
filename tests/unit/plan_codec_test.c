#include "common/expressions/build.h"
#include "common/expressions/function.h"
#include "proto/control.h"
#include "proto/plan_codec.h"
#include "tests/unit/unit.h"

enum { DOUBLINGS = 60 };

static PlanNode *add_node(Plan *plan, PlanKind kind, PlanNode *first, PlanNode *second)
{
    PlanNode *node = plan_node_new(plan, kind, first, second);
    node->id = plan->node_count++;
    LIST_APPEND(plan->arena, &node->outputs, 0);
    return node;
}

static PlanNode *add_scan(Plan *plan)
{
    PlanNode *scan = add_node(plan, PLAN_SCAN, NULL, NULL);
    scan->scan.table_name = "events";
    LIST_APPEND(plan->arena, &scan->scan.extents,
                (ExtentRef){.file_id = UINT64_C(1) << 40, .index = 7, .row_count = 1000});
    LIST_APPEND(plan->arena, &scan->scan.columns, 0);
    LIST_APPEND(plan->arena, &scan->scan.ordinals, 5);
    LIST_APPEND(plan->arena, &scan->filter_uses, (FilterUse){1, 0});
    /* As a tree, this would have 2^60 leaves. */
    Expr *condition = ARENA_NEW(plan->arena, Expr);
    *condition = *expr_is_null(plan->arena, plan_column_expr(plan, 0));
    for (size_t level = 0; level < DOUBLINGS; level++) {
        Expr *both = ARENA_NEW(plan->arena, Expr);
        *both = (Expr){.kind = EXPR_OR, .type = type_of(TYPE_BOOLEAN)};
        LIST_APPEND(plan->arena, &both->arguments, condition);
        LIST_APPEND(plan->arena, &both->arguments, condition);
        condition = both;
    }
    LIST_APPEND(plan->arena, &scan->conditions, condition);
    return scan;
}

static PlanNode *add_values(Plan *plan)
{
    const Value values[] = {{.exact = -power_of_ten(37)},
                            {.text = {"a\0b", 3}},
                            {.real = -0.5},
                            {.is_null = true},
                            {.text = {"", 0}},
                            {.real = 0}};
    PlanNode *node = add_node(plan, PLAN_VALUES, NULL, NULL);
    for (ColumnId column = 0; column < 3; column++)
        LIST_APPEND(plan->arena, &node->values.columns, column);
    node->values.row_count = 2;
    node->values.values = arena_copy(plan->arena, values, sizeof values);
    return node;
}

/* A join of a scan, through a table queue, with constant rows. */
static Plan *example_plan(Arena *arena)
{
    Plan *plan = ARENA_NEW(arena, Plan);
    *plan = (Plan){.arena = arena,
                   .queue_count = 1,
                   .filter_count = 1,
                   .set_count = 2,
                   .options = {.batch_rows = 100,
                               .extent_rows = 200,
                               .message_bytes = 300,
                               .memory_limit_bytes = UINT64_C(5) << 32,
                               .is_timed = true}};
    plan_add_column(plan, "amount", (Type){.id = TYPE_DECIMAL, .precision = 38, .scale = 3});
    plan_add_column(plan, NULL, type_of(TYPE_TEXT));
    plan_add_column(plan, "ratio", type_of(TYPE_DOUBLE));
    LIST_APPEND(arena, &plan->workers, (PlanWorker){3, 4});
    LIST_APPEND(arena, &plan->home_ranks, 3);

    PlanNode *send = add_node(plan, PLAN_SEND, add_scan(plan), NULL);
    send->send = (SendNode){.placement = {TEAM_SET_2, true}, .block_bits = 9};
    LIST_APPEND(arena, &send->send.hash_keys,
                expr_call(arena, "length", plan_column_expr(plan, 1), NULL));
    PlanNode *receive = add_node(plan, PLAN_RECEIVE, send, NULL);
    PlanNode *join = add_node(plan, PLAN_JOIN, receive, add_values(plan));
    join->join = (JoinNode){.kind = JOIN_ANTI, .build_input = 1, .is_build_partial = true};
    LIST_APPEND(arena, &join->join.keys,
                (JoinKey){{plan_column_expr(plan, 0), expr_integer(arena, -3)}, true, 1});
    plan->root = add_node(plan, PLAN_RESULT, join, NULL);
    return plan;
}

static Message *encode(const Plan *plan)
{
    Message *message = NULL;
    Error err;
    CU_ASSERT_FATAL(plan_encode(plan, control_header(MESSAGE_START, 0, 1), &message, &err) ==
                    STATUS_OK);
    return message;
}

static const Plan *round_trip(Arena *arena)
{
    Message *message = encode(example_plan(arena));
    Plan *decoded = NULL;
    Error err;
    CU_ASSERT_FATAL(plan_decode(arena, message, &decoded, &err) == STATUS_OK);
    Message *again = encode(decoded);
    CU_ASSERT(text_equal(message_text(message), message_text(again)));
    message_release(again);
    message_release(message);
    return decoded;
}

UNIT_TEST(plan_codec, keeps_columns_and_resources)
{
    Arena arena = {0};
    const Plan *plan = round_trip(&arena);
    CU_ASSERT_STRING_EQUAL(plan->columns.items[0].name, "amount");
    CU_ASSERT_EQUAL(plan->columns.items[0].type.scale, 3);
    CU_ASSERT_PTR_NULL(plan->columns.items[1].name);
    CU_ASSERT_EQUAL(plan->workers.items[0].server_count, 4);
    CU_ASSERT_EQUAL(plan->options.message_bytes, 300);
    CU_ASSERT_EQUAL(plan->options.memory_limit_bytes, UINT64_C(5) << 32);
    arena_destroy(&arena);
}

UNIT_TEST(plan_codec, keeps_the_tree_across_dfos)
{
    Arena arena = {0};
    const PlanNode *join = round_trip(&arena)->root->inputs.items[0];
    CU_ASSERT(join->join.kind == JOIN_ANTI && join->join.is_build_partial);
    CU_ASSERT(join->join.keys.items[0].sides[1]->value.exact == -3);
    const PlanNode *send = join->inputs.items[0]->inputs.items[0];
    CU_ASSERT(send->send.placement.team == TEAM_SET_2 && send->send.block_bits == 9);
    CU_ASSERT(expr_is_call(send->send.hash_keys.items[0], "length"));
    const PlanNode *scan = send->inputs.items[0];
    CU_ASSERT_EQUAL(scan->scan.extents.items[0].file_id, UINT64_C(1) << 40);
    const ExprList *halves = &scan->conditions.items[0]->arguments;
    CU_ASSERT_PTR_EQUAL(halves->items[0], halves->items[1]);
    arena_destroy(&arena);
}

UNIT_TEST(plan_codec, keeps_values)
{
    Arena arena = {0};
    const Value *values = round_trip(&arena)->root->inputs.items[0]->inputs.items[1]->values.values;
    CU_ASSERT(values[0].exact == -power_of_ten(37));
    CU_ASSERT(text_equal(values[1].text, (Text){"a\0b", 3}));
    CU_ASSERT(values[2].real == -0.5);
    CU_ASSERT(values[3].is_null);
    CU_ASSERT(!values[4].is_null && values[4].text.length == 0);
    CU_ASSERT(!values[5].is_null && values[5].real == 0);
    arena_destroy(&arena);
}

UNIT_TEST(plan_codec, refuses_a_column_that_does_not_exist)
{
    Arena arena = {0};
    Plan *plan = example_plan(&arena);
    plan->root->outputs.items[0] = (ColumnId)plan->columns.count;
    Message *message = encode(plan);
    Error err;
    CU_ASSERT(plan_decode(&arena, message, &plan, &err) == STATUS_FAILED);
    CU_ASSERT_EQUAL(err.sqlstate, SQLSTATE_INTERNAL_ERROR);
    message_release(message);
    arena_destroy(&arena);
}

UNIT_TEST(plan_codec, an_error_crosses_intact)
{
    Arena arena = {0};
    Error failure;
    error_fill(&failure, 17, SQLSTATE_DIVISION_BY_ZERO, "100%% wrong");
    error_fill_hint(&failure, "Divide by less.");
    Message *message =
        report_encode(control_header(MESSAGE_REPORT, 2, 1), &(Report){.failure = &failure});
    Report report;
    Error err;
    CU_ASSERT_FATAL(report_decode(&arena, message, &report, &err) == STATUS_OK);
    CU_ASSERT(report.failure->sqlstate == failure.sqlstate && report.failure->position == 17);
    CU_ASSERT_STRING_EQUAL(report.failure->message, "100% wrong");
    CU_ASSERT_STRING_EQUAL(report.failure->hint, "Divide by less.");
    message_release(message);
    arena_destroy(&arena);
}
