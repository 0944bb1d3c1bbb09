#include "coordinator/bind/recursion/recursion.h"

#include "coordinator/bind/catalog/view.h"
#include "coordinator/bind/plan_build.h"
#include "coordinator/bind/queries/query.h"
#include "coordinator/optimize/plan_columns.h"

/* How often the step is bound again because it gives wider types than it was given. */
enum { MAX_WIDENINGS = 3 };

typedef struct Recursion {
    Binder *binder;
    const AstWith *tree;
    Scope scope; /* of the query's own WITH clause */
    AstQueryList seed_operands, step_operands;
    Relation seed, step;
    ExprList seed_values; /* in the types of the result */
    WorkingTable working;
} Recursion;

bool is_recursive(Binder *binder, const Scope *scope, const AstWith *tree)
{
    if (tree->self_mention == 0 || tree->is_recursive)
        return tree->self_mention != 0;
    const AstName *name = &tree->alias.name;
    return tree->alias.columns.count > 0 && scope_find_common_table(scope, name) == NULL &&
           binder->catalog->find_table(binder->catalog->context, name->text) == NULL &&
           find_view_definition(binder, name->text) == NULL;
}

static int32_t start_of(const AstQuery *query)
{
    if (query->with.count > 0)
        return query->with.items[0].alias.name.position;
    if (query->kind == AST_QUERY_SELECT || query->kind == AST_QUERY_VALUES)
        return query->position;
    return start_of(query->operands.items[0]);
}

/* The step starts with the operand that has the first mention. */
static Status split_operands(Recursion *recursion)
{
    const AstWith *tree = recursion->tree;
    const AstQuery *query = tree->query;
    const bool is_union = query->kind == AST_QUERY_UNION || query->kind == AST_QUERY_UNION_ALL;
    size_t seed_count = 0;
    while (is_union && seed_count + 1 < query->operands.count &&
           start_of(query->operands.items[seed_count + 1]) < tree->self_mention)
        seed_count++;
    if (seed_count == 0)
        return bind_error(
            recursion->binder, tree->self_mention, INVALID_RECURSION,
            "recursive query \"%s\" must be a UNION whose first part does not read it",
            tree->alias.name.text);
    if (query->order_by.count > 0 || query->limit.count != NULL || query->limit.offset != NULL)
        return bind_refuse(recursion->binder, query->position,
                           "ORDER BY, LIMIT or OFFSET on the UNION of a recursive query");
    recursion->seed_operands = (AstQueryList){.items = query->operands.items, .count = seed_count};
    recursion->step_operands = (AstQueryList){.items = query->operands.items + seed_count,
                                              .count = query->operands.count - seed_count};
    return STATUS_OK;
}

static Status bind_operands(Binder *binder, Scope *scope, AstQueryList operands, Relation *out)
{
    if (operands.count == 1)
        return bind_query(binder, scope, operands.items[0], out);
    const AstQuery all = {
        .kind = AST_QUERY_UNION_ALL, .position = operands.items[1]->position, .operands = operands};
    return bind_set_operation(binder, scope, &all, out);
}

static CommonTable make_working_table(Recursion *recursion)
{
    Binder *binder = recursion->binder;
    PlanNode *scan = plan_node_new(binder->plan, PLAN_WORKING_SCAN, NULL, NULL);
    scan->shared_scan.index = recursion->working.recursion;
    CommonTable table = {recursion->tree->alias.name.text, {.node = scan}, &recursion->working};
    for (size_t index = 0; index < recursion->seed_values.count; index++) {
        NamedColumn named = recursion->seed.columns.items[index];
        named.column =
            plan_add_column(binder->plan, named.name, recursion->seed_values.items[index]->type);
        LIST_APPEND(binder->arena, &table.relation.columns, named);
        LIST_APPEND(binder->arena, &scan->outputs, named.column);
        LIST_APPEND(binder->arena, &scan->shared_scan.sources, (ColumnId)index);
    }
    return table;
}

static Status bind_step(Recursion *recursion)
{
    Binder *binder = recursion->binder;
    const int32_t position = recursion->tree->query->position;
    Scope scope = {.parent = &recursion->scope};
    LIST_APPEND(binder->arena, &scope.common_tables, make_working_table(recursion));
    TRY(charge_join(binder, position));
    TRY(bind_operands(binder, &scope, recursion->step_operands, &recursion->step));
    if (recursion->step.columns.count != recursion->seed.columns.count)
        return bind_error(binder, position, SYNTAX_ERROR,
                          "the queries of UNION have %zu and %zu columns",
                          recursion->seed.columns.count, recursion->step.columns.count);
    return STATUS_OK;
}

/* A type that grows in one round may grow in every round, so it gets all the room there is.
 * Integers stay integers, though arithmetic on a BIGINT gives a decimal. */
static Type roomy_type(Type needed, Type given)
{
    if (needed.id == TYPE_TEXT)
        return type_of(TYPE_TEXT);
    if (needed.id != TYPE_DECIMAL)
        return needed;
    if (needed.scale == 0 && type_is_integer(given))
        return type_of(TYPE_BIGINT);
    const Type number = type_number();
    return needed.scale > given.scale && needed.scale <= number.scale ? number
                                                                      : type_of_sum(needed);
}

/* Casts the seed to types that hold the step's values too. */
static Status widen_seed(Recursion *recursion, bool *has_widened)
{
    Binder *binder = recursion->binder;
    const ExprList step_values = relation_exprs(binder, &recursion->step);
    *has_widened = false;
    for (size_t index = 0; index < step_values.count; index++) {
        const Expr **seed = &recursion->seed_values.items[index];
        const Expr *both[] = {*seed, step_values.items[index]};
        TRY(build_common_type(binder->arena, both, COUNT_OF(both), "UNION",
                              recursion->tree->query->position, binder->err));
        if (type_equal(both[0]->type, (*seed)->type))
            continue;
        const Type type = roomy_type(both[0]->type, (*seed)->type);
        *has_widened |= !type_equal(type, (*seed)->type);
        *seed = expr_cast(binder->arena, *seed, type);
    }
    return STATUS_OK;
}

static size_t count_distinct_aggregates(const PlanNode *node)
{
    size_t count = 0;
    if (node->kind == PLAN_AGGREGATE)
        FOR_EACH (aggregate, &node->aggregate.aggregates)
            count += aggregate->is_distinct;
    return count;
}

/* The optimizer would compute the input of several DISTINCT aggregates before any round. */
static Status check_aggregates(const Recursion *recursion, const PlanNode *node)
{
    if (count_distinct_aggregates(node) > 1 && reads_working_rows(node))
        return bind_refuse(recursion->binder, recursion->tree->self_mention,
                           "more than one DISTINCT aggregate over a recursive query's own rows");
    FOR_EACH (input, &node->inputs)
        TRY(check_aggregates(recursion, *input));
    return STATUS_OK;
}

/* A part that does not read the last round would give its rows again in every round. */
static Status check_step(const Recursion *recursion)
{
    const PlanNode *step = recursion->step.node;
    for (size_t index = 0; recursion->step_operands.count > 1 && index < step->inputs.count;
         index++)
        if (!reads_working_rows(step->inputs.items[index]))
            return bind_error(recursion->binder, recursion->step_operands.items[index]->position,
                              INVALID_RECURSION,
                              "the parts of \"%s\" that do not read it must come first",
                              recursion->tree->alias.name.text);
    return check_aggregates(recursion, step);
}

static Relation make_recursion(const Recursion *recursion)
{
    Binder *binder = recursion->binder;
    PlanNode *node = plan_node_new(binder->plan, PLAN_RECURSION, NULL, NULL);
    node->union_all.recursion = recursion->working.recursion;
    node->union_all.is_distinct = recursion->tree->query->kind == AST_QUERY_UNION;
    ExprList step_values = relation_exprs(binder, &recursion->step);
    for (size_t index = 0; index < step_values.count; index++)
        step_values.items[index] = expr_cast(binder->arena, step_values.items[index],
                                             recursion->seed_values.items[index]->type);
    add_union_input(binder, node, recursion->seed.node, &recursion->seed_values);
    add_union_input(binder, node, recursion->step.node, &step_values);
    Relation result = {node, recursion->seed.columns};
    relation_set_columns(&result, &node->outputs);
    FOR_EACH (named, &result.columns)
        binder->plan->columns.items[named->column].name = named->name;
    return result;
}

Status bind_recursion(Binder *binder, Scope *scope, const AstWith *tree, Relation *out)
{
    Recursion recursion = {binder, tree, .scope = {.parent = scope}};
    TRY(split_operands(&recursion));
    TRY(bind_common_tables(binder, &recursion.scope, &tree->query->with));
    TRY(bind_operands(binder, &recursion.scope, recursion.seed_operands, &recursion.seed));
    TRY(apply_alias(binder, &tree->alias, &recursion.seed));
    recursion.seed_values = relation_exprs(binder, &recursion.seed);
    recursion.working.recursion = plan_add_column(binder->plan, NULL, type_of(TYPE_BOOLEAN));
    bool has_widened = true;
    for (size_t attempt = 0; has_widened; attempt++) {
        TRY(bind_step(&recursion));
        /* The name meant an inner WITH query. */
        if (recursion.working.reader_count == 0)
            return bind_query(binder, scope, tree->query, out);
        if (attempt == MAX_WIDENINGS)
            break;
        TRY(widen_seed(&recursion, &has_widened));
    }
    TRY(check_step(&recursion));
    *out = make_recursion(&recursion);
    return STATUS_OK;
}
