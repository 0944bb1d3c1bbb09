/* The parallel planner, on hand-made plans with chosen estimates. A plan is compared by its shape:
 * the operations of its EXPLAIN lines, less those that every parallel plan has. */
#include "common/buffer.h"
#include "coordinator/explain/explain.h"
#include "coordinator/explain/steps.h"
#include "coordinator/px/plan_nodes.h"
#include "storage/table.h"
#include "tests/unit/unit.h"

#include <stdio.h>

typedef struct Fixture {
    Arena arena;
    Plan plan;
    ClusterWorkerList workers;
    Settings settings;
    ParallelReport report;
} Fixture;

static const double small_rows = 100;
static const double large_rows = 1e7;

static void set_up(Fixture *fixture, uint32_t worker_count, uint32_t cpus)
{
    *fixture = (Fixture){.plan.arena = &fixture->arena, .settings = settings_defaults()};
    for (uint32_t id = 1; id <= worker_count; id++)
        LIST_APPEND(
            &fixture->arena, &fixture->workers,
            (ClusterWorker){.inst_id = id, .rank = worker_count > 1 ? id : 0, .cpus = cpus});
}

static PlanNode *add_node(Fixture *fixture, PlanKind kind, PlanNode *first, PlanNode *second,
                          double rows)
{
    PlanNode *node = plan_node_new(&fixture->plan, kind, first, second);
    node->estimated_rows = node->estimated_cost_ns = rows;
    if (first != NULL)
        node->outputs = first->outputs;
    return node;
}

static const Expr *key_of(Fixture *fixture, const PlanNode *node)
{
    return plan_column_expr(&fixture->plan, node->outputs.items[0]);
}

static ColumnId define_output(Fixture *fixture, PlanNode *node)
{
    const ColumnId column = plan_add_column(&fixture->plan, "k", type_of(TYPE_BIGINT));
    node->outputs = (ColumnList){0};
    LIST_APPEND(&fixture->arena, &node->outputs, column);
    return column;
}

static PlanNode *scan(Fixture *fixture, const char *name, double rows)
{
    PlanNode *node = add_node(fixture, PLAN_SCAN, NULL, NULL, rows);
    node->scan.table = ARENA_NEW(&fixture->arena, Table);
    node->scan.table_name = name;
    define_output(fixture, node);
    return node;
}

/* On the first column of each side, building on the right. */
static PlanNode *join(Fixture *fixture, JoinKind kind, PlanNode *left, PlanNode *right)
{
    PlanNode *node = add_node(fixture, PLAN_JOIN, left, right, left->estimated_rows);
    node->join = (JoinNode){.kind = kind, .build_input = 1};
    LIST_APPEND(&fixture->arena, &node->join.keys,
                (JoinKey){.sides = {key_of(fixture, left), key_of(fixture, right)}});
    return node;
}

static PlanNode *group_by(Fixture *fixture, PlanNode *input, double groups)
{
    PlanNode *node = add_node(fixture, PLAN_AGGREGATE, input, NULL, groups);
    LIST_APPEND(&fixture->arena, &node->aggregate.keys,
                (Assignment){define_output(fixture, node), key_of(fixture, input)});
    return node;
}

static PlanNode *count_rows(Fixture *fixture, PlanNode *input)
{
    PlanNode *node = add_node(fixture, PLAN_AGGREGATE, input, NULL, 1);
    LIST_APPEND(&fixture->arena, &node->aggregate.aggregates,
                (Aggregate){AGGREGATE_COUNT_ROWS, .column = define_output(fixture, node)});
    return node;
}

static PlanNode *sort(Fixture *fixture, PlanNode *input, uint64_t limit)
{
    PlanNode *node = add_node(fixture, PLAN_SORT, input, NULL, input->estimated_rows);
    node->sort.window.limit = limit;
    LIST_APPEND(&fixture->arena, &node->sort.keys, (SortKey){.column = input->outputs.items[0]});
    return node;
}

static void plan(Fixture *fixture, PlanNode *top, const char *hint_text)
{
    HintList hints = {0};
    hints_parse(&fixture->arena, text_of(hint_text), &hints);
    fixture->plan.root = add_node(fixture, PLAN_RESULT, top, NULL, 0);
    uint32_t *ranks = ARENA_ARRAY(&fixture->arena, uint32_t, fixture->workers.count);
    for (size_t index = 0; index < fixture->workers.count; index++)
        ranks[index] = fixture->workers.items[index].rank;
    const ParallelRequest request = {.hints = &hints,
                                     .settings = &fixture->settings,
                                     .workers = fixture->workers,
                                     .home_ranks = ranks,
                                     .home_count = fixture->workers.count};
    fixture->report = parallelize(&fixture->plan, &request);
}

static bool has_shape(Fixture *fixture, const char *expected)
{
    Buffer shape = {0};
    const StepList steps = plan_steps(&fixture->plan, "", false);
    FOR_EACH (step, &steps) {
        if (!step->is_operator || step->node->kind == PLAN_RECEIVE)
            continue;
        const char *word = step->node->kind == PLAN_SCAN ? step->name : step->operation;
        buffer_format(&shape, "%s%s", shape.length > 0 ? " / " : "",
                      step->node->kind == PLAN_SEND ? step->distribution : word);
    }
    const bool matches = strcmp(buffer_string(&shape), expected) == 0;
    if (!matches)
        (void)fprintf(stderr, "shape: %s\n", buffer_string(&shape));
    buffer_destroy(&shape);
    return matches;
}

static bool explains(Fixture *fixture, const char *text)
{
    const NameList lines = explain_plan(&(ExplainRequest){
        .plan = &fixture->plan, .parallel = &fixture->report, .statement = "SELECT STATEMENT"});
    FOR_EACH (line, &lines)
        if (strstr(*line, text) != NULL)
            return true;
    return false;
}

typedef PlanNode *PlanMaker(Fixture *fixture);

static PlanNode *small_scan(Fixture *fixture)
{
    return scan(fixture, "a", small_rows);
}

static PlanNode *large_scan(Fixture *fixture)
{
    return scan(fixture, "a", large_rows);
}

static PlanNode *small_build(Fixture *fixture)
{
    return join(fixture, JOIN_INNER, large_scan(fixture), scan(fixture, "b", small_rows));
}

static PlanNode *small_probe(Fixture *fixture)
{
    return join(fixture, JOIN_INNER, small_scan(fixture), scan(fixture, "b", large_rows));
}

static PlanNode *small_preserved_side(Fixture *fixture)
{
    return join(fixture, JOIN_LEFT, small_scan(fixture), scan(fixture, "b", large_rows));
}

static PlanNode *large_join(Fixture *fixture)
{
    return join(fixture, JOIN_INNER, large_scan(fixture), scan(fixture, "b", large_rows));
}

static PlanNode *joins_and_groups_on_one_key(Fixture *fixture)
{
    PlanNode *third = scan(fixture, "c", large_rows);
    return group_by(fixture, join(fixture, JOIN_INNER, large_join(fixture), third), small_rows);
}

static PlanNode *grouped_full_join(Fixture *fixture)
{
    PlanNode *full = large_join(fixture);
    full->join.kind = JOIN_FULL;
    return group_by(fixture, full, large_rows);
}

static PlanNode *keyless_full_join(Fixture *fixture)
{
    PlanNode *full = large_join(fixture);
    full->join = (JoinNode){.kind = JOIN_FULL, .build_input = 1};
    return full;
}

static PlanNode *few_groups(Fixture *fixture)
{
    return group_by(fixture, large_scan(fixture), small_rows);
}

static PlanNode *whole_count(Fixture *fixture)
{
    return count_rows(fixture, large_scan(fixture));
}

static PlanNode *join_to_count(Fixture *fixture)
{
    return join(fixture, JOIN_INNER, scan(fixture, "b", large_rows), whole_count(fixture));
}

static PlanNode *large_sort(Fixture *fixture)
{
    return sort(fixture, large_scan(fixture), NO_LIMIT);
}

static PlanNode *small_sort(Fixture *fixture)
{
    return sort(fixture, small_scan(fixture), NO_LIMIT);
}

static PlanNode *top_ten(Fixture *fixture)
{
    return sort(fixture, large_scan(fixture), 10);
}

static const struct {
    uint32_t workers;
    PlanMaker *make;
    const char *hints, *shape;
} shapes[] = {
    {8, small_scan, "", "A"},
    {8, large_join, "NO_PARALLEL", "HASH JOIN / B / A"},
    {1, joins_and_groups_on_one_key, "",
     "QC (RAND) / HASH UNIQUE / HASH JOIN / C / HASH JOIN / B / A"},
    {1, large_sort, "", "QC (ORDER) / SORT ORDER BY / A"},
    {1, small_build, "PQ_DISTRIBUTE(b HASH HASH)", "QC (RAND) / HASH JOIN / HASH / B / HASH / A"},
    {8, small_build, "", "QC (RAND) / HASH JOIN / BROADCAST / B / A"},
    {8, small_build, "PQ_DISTRIBUTE(b BROADCAST, NONE)",
     "QC (RAND) / HASH JOIN / B / BROADCAST / A"},
    {8, small_probe, "", "QC (RAND) / HASH JOIN / B / BROADCAST / A"},
    {8, small_preserved_side, "PQ_DISTRIBUTE(b BROADCAST NONE)",
     "QC (RAND) / HASH JOIN RIGHT OUTER / HYBRID HASH / B / HYBRID HASH / A"},
    {8, large_join, "PQ_DISTRIBUTE(b NONE BROADCAST)", "QC (RAND) / HASH JOIN / BROADCAST / B / A"},
    {8, joins_and_groups_on_one_key, "",
     "QC (RAND) / HASH UNIQUE / HASH JOIN / HASH / C / HASH JOIN / HASH / B / HASH / A"},
    {8, grouped_full_join, "",
     "QC (RAND) / HASH UNIQUE / HASH / HASH UNIQUE / HASH JOIN FULL OUTER / HASH / B / HASH / A"},
    {8, keyless_full_join, "", "QC (RAND) / NESTED LOOPS FULL OUTER / 1 WORKER / B / 1 WORKER / A"},
    {8, few_groups, "", "QC (RAND) / HASH UNIQUE / HASH / HASH UNIQUE / A"},
    {8, whole_count, "", "SORT AGGREGATE / QC (RAND) / SORT AGGREGATE / A"},
    {8, join_to_count, "",
     "QC (RAND) / HASH JOIN / BROADCAST / SORT AGGREGATE / 1 WORKER / SORT AGGREGATE / A / B"},
    {8, large_sort, "", "QC (ORDER) / SORT ORDER BY / RANGE / A"},
    {8, small_sort, "PARALLEL(8)", "SORT ORDER BY / QC (RAND) / A"},
    {8, top_ten, "", "SORT ORDER BY STOPKEY / QC (RAND) / SORT ORDER BY STOPKEY / A"},
};

UNIT_TEST(parallelize, shapes)
{
    for (size_t index = 0; index < COUNT_OF(shapes); index++) {
        Fixture fixture;
        set_up(&fixture, shapes[index].workers, 2);
        plan(&fixture, shapes[index].make(&fixture), shapes[index].hints);
        CU_ASSERT(has_shape(&fixture, shapes[index].shape));
        arena_destroy(&fixture.arena);
    }
}

/* For three workers of four cores. */
static const struct {
    PlanMaker *make;
    const char *hints;
    uint32_t servers[3];
    const char *note;
} degrees[] = {
    {small_scan, "", {0}, "is 1 because of parallel threshold"},
    {large_scan, "", {4, 4, 4}, "is 12 because of degree limit"},
    {small_scan, "PARALLEL", {1, 1}, "is 2 because of no expensive parallel operation"},
    {small_scan, "PARALLEL(AUTO)", {0}, "is 1 because of parallel threshold"},
    {small_scan, "PARALLEL(DEFAULT)", {4, 4, 4}, "is 12 because of hint"},
    {small_scan, "parallel(A, 3)", {1, 1, 1}, "is 3 because of hint"},
    {small_scan, "PARALLEL(a 9) PARALLEL(6)", {2, 2, 2}, "U -  PARALLEL(a 9)"},
    {small_scan, "PARALLEL(30)", {10, 10, 10}, "is 30 because of hint"},
    {small_scan,
     "PARALLEL(99999999999999999999999)",
     {21845, 21846, 21845},
     "is 65536 because of hint"},
    {large_scan, "PARALLEL(1)", {0}, "is 1 because of hint"},
    {small_scan, "PARALLEL(b, 3)", {0}, "N -  PARALLEL(b, 3)"},
    {small_scan, "PARALLEL(0)", {0}, "E -  PARALLEL(0)"},
    {small_scan, "PARALEL(2) INDEX(a)", {0}, "2 (U - Unused (1), E - Syntax error (1))"},
    {small_scan, "PQ_DISTRIBUTE(a HASH HASH)", {0}, "U -  PQ_DISTRIBUTE(a HASH HASH)"},
};

UNIT_TEST(parallelize, degrees_and_hint_reports)
{
    for (size_t index = 0; index < COUNT_OF(degrees); index++) {
        Fixture fixture;
        set_up(&fixture, 3, 4);
        plan(&fixture, degrees[index].make(&fixture), degrees[index].hints);
        uint32_t servers[3] = {0};
        FOR_EACH (worker, &fixture.plan.workers)
            servers[worker->rank - 1] = worker->server_count;
        CU_ASSERT(memcmp(servers, degrees[index].servers, sizeof servers) == 0);
        CU_ASSERT(explains(&fixture, degrees[index].note));
        arena_destroy(&fixture.arena);
    }
}

UNIT_TEST(parallelize, servers_follow_cores)
{
    for (uint32_t dop = 2; dop <= 9; dop++) {
        Fixture fixture;
        set_up(&fixture, 2, 1);
        fixture.workers.items[1].cpus = 8;
        fixture.settings.default_dop = dop;
        plan(&fixture, small_scan(&fixture), "");
        CU_ASSERT_EQUAL(fixture.plan.workers.items[0].server_count, 1);
        CU_ASSERT_EQUAL(fixture.plan.workers.items[1].server_count, dop - 1);
        arena_destroy(&fixture.arena);
    }
}

UNIT_TEST(parallelize, a_lone_remote_core_scans_its_own_cache)
{
    Fixture fixture;
    set_up(&fixture, 1, 1);
    fixture.workers.items[0].rank = 1;
    plan(&fixture, large_scan(&fixture), "");
    CU_ASSERT(has_shape(&fixture, "QC (RAND) / A"));
    arena_destroy(&fixture.arena);
}

UNIT_TEST(parallelize, sets_alternate_and_queues_count_from_the_leaves)
{
    Fixture fixture;
    set_up(&fixture, 8, 1);
    plan(&fixture, join_to_count(&fixture), "");
    static const TeamId teams[] = {TEAM_SET_1, TEAM_SET_2, TEAM_SET_1};
    uint32_t queue_id = 3;
    const PlanNodeList nodes = plan_nodes(&fixture.plan);
    FOR_EACH (node, &nodes) {
        if ((*node)->kind != PLAN_SEND || queue_id == 0)
            continue;
        CU_ASSERT_EQUAL((*node)->send.queue_id, --queue_id);
        CU_ASSERT_EQUAL((*node)->send.placement.team, teams[queue_id]);
        CU_ASSERT_EQUAL((*node)->send.placement.is_single_worker, queue_id == 1);
    }
    CU_ASSERT(queue_id == 0 && fixture.plan.queue_count == 3 && fixture.plan.set_count == 2);
    arena_destroy(&fixture.arena);
}

static PlanNode *with_filter(Fixture *fixture, PlanNode *node)
{
    PlanNode *probe = node->inputs.items[0];
    node->join.keys.items[0].filter_id = fixture->plan.filter_count = 1;
    LIST_APPEND(&fixture->arena, &probe->filter_uses, (FilterUse){1, probe->outputs.items[0]});
    return node;
}

UNIT_TEST(parallelize, filters_cross_queues_unless_one_worker_makes_them)
{
    Fixture fixture;
    set_up(&fixture, 8, 1);
    PlanNode *node = with_filter(&fixture, large_join(&fixture));
    plan(&fixture, node, "");
    CU_ASSERT(node->join.is_build_partial && explains(&fixture, "JOIN FILTER USE"));
    arena_destroy(&fixture.arena);

    set_up(&fixture, 2, 1);
    PlanNode *probe = small_scan(&fixture);
    node = with_filter(&fixture, join(&fixture, JOIN_SEMI, probe, whole_count(&fixture)));
    /* Gathering a hundred rows is cheaper than sending this many anywhere. */
    node->inputs.items[1]->estimated_rows = 1000;
    plan(&fixture, node, "");
    CU_ASSERT(!node->join.is_build_partial);
    CU_ASSERT(probe->filter_uses.count == 0 && node->join.keys.items[0].filter_id == 0);
    arena_destroy(&fixture.arena);
}
