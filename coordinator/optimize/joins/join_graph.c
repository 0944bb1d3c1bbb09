#include "coordinator/optimize/joins/join_graph.h"

#include "common/expressions/build.h"
#include "common/expressions/walk.h"
#include "coordinator/optimize/hazards.h"
#include "coordinator/optimize/nodes.h"
#include "coordinator/optimize/passes.h"
#include "coordinator/optimize/properties.h"

typedef struct Collector {
    JoinGraph *graph;
    ColumnList tested; /* by the conditions met so far, from the top down */
    size_t join_count;
} Collector;

/* A subtree's relations, and those among them that its conditions and joins have tied up. */
typedef struct Part {
    RelationSet relations, guards;
} Part;

static bool is_movable_join(const PlanNode *node)
{
    return node->kind == PLAN_JOIN && node->join.kind != JOIN_FULL &&
           node->join.kind != JOIN_SINGLE;
}

bool starts_join_graph(const PlanNode *node)
{
    return is_movable_join(node->kind == PLAN_FILTER ? node->inputs.items[0] : node);
}

RelationSet join_graph_relations_of(const JoinGraph *graph, const Expr *expr)
{
    if (expr->kind == EXPR_COLUMN)
        return relation_set_of(graph->relation_of_column[expr->column]);
    RelationSet relations = 0;
    FOR_EACH (argument, &expr->arguments)
        relations |= join_graph_relations_of(graph, *argument);
    return relations;
}

static size_t add_relation(JoinGraph *graph, PlanNode *node)
{
    const size_t index = graph->relations.count;
    LIST_APPEND(graph->optimizer->arena, &graph->relations, (Relation){.node = node});
    FOR_EACH (column, &node->outputs)
        graph->relation_of_column[*column] = (uint8_t)index;
    return index;
}

static Member member_for(const JoinGraph *graph, const Expr *column)
{
    return (Member){.relation = graph->relation_of_column[column->column], .column = column};
}

static void add_member(JoinGraph *graph, EqualClass *class, Member member)
{
    LIST_APPEND(graph->optimizer->arena, &class->members, member);
    class->relations |= relation_set_of(member.relation);
}

/* Returns its index; a column that has no class starts one. */
static size_t class_of(JoinGraph *graph, const Expr *column)
{
    FOR_EACH (class, &graph->classes)
        FOR_EACH (member, &class->members)
            if (!class->is_link && member->column->column == column->column)
                return (size_t)(class - graph->classes.items);
    EqualClass class = {0};
    add_member(graph, &class, member_for(graph, column));
    LIST_APPEND(graph->optimizer->arena, &graph->classes, class);
    return graph->classes.count - 1;
}

static void add_equality(JoinGraph *graph, const Expr *condition)
{
    const size_t first = class_of(graph, condition->arguments.items[0]);
    const size_t second = class_of(graph, condition->arguments.items[1]);
    if (first == second)
        return;
    EqualClass *classes = graph->classes.items;
    FOR_EACH (member, &classes[second].members)
        add_member(graph, &classes[first], *member);
    classes[second] = classes[--graph->classes.count];
}

static Predicate predicate_for(const JoinGraph *graph, const Expr *condition, const Part *part)
{
    Predicate predicate = {condition, .relations = join_graph_relations_of(graph, condition)};
    if (condition->kind == EXPR_COMPARE &&
        (condition->comparison == COMPARE_EQUAL || condition->comparison == COMPARE_NOT_DISTINCT))
        for (size_t side = 0; side < 2; side++)
            predicate.sides[side] =
                join_graph_relations_of(graph, condition->arguments.items[side]);
    if (is_hazardous(graph->optimizer, condition))
        predicate.relations |= part->guards;
    if (expr_is_volatile(condition))
        predicate.relations = part->relations;
    if (predicate.relations == 0)
        predicate.relations = relation_set_of(set_first(part->relations));
    return predicate;
}

static void add_conditions(JoinGraph *graph, const ExprList *conditions, Part *part)
{
    FOR_EACH (condition, conditions) {
        const Predicate predicate = predicate_for(graph, *condition, part);
        if (is_column_equality(*condition) && !set_is_single(predicate.relations) &&
            (predicate.relations & graph->dependents) == 0)
            add_equality(graph, *condition);
        else
            LIST_APPEND(graph->optimizer->arena, &graph->predicates, predicate);
        part->guards |= predicate.relations;
    }
}

static void add_links(JoinGraph *graph, const JoinKeyList *keys)
{

    FOR_EACH (key, keys) {
        if (key->nulls_match || key->sides[0]->kind != EXPR_COLUMN ||
            key->sides[1]->kind != EXPR_COLUMN)
            continue;
        EqualClass link = {.is_link = true};
        add_member(graph, &link, member_for(graph, key->sides[0]));
        add_member(graph, &link, member_for(graph, key->sides[1]));
        LIST_APPEND(graph->optimizer->arena, &graph->classes, link);
    }
}

static Part add_dependent(JoinGraph *graph, PlanNode *join, Part left)
{
    const size_t index = add_relation(graph, join->inputs.items[1]);
    const RelationSet self = relation_set_of(index);
    if (join->join.kind == JOIN_MARK)
        graph->relation_of_column[join->join.mark] = (uint8_t)index;
    RelationSet required = 0;
    FOR_EACH (condition, &join->conditions)
        required |= predicate_for(graph, *condition, &left).relations & ~self;

    Relation *relation = &graph->relations.items[index];
    relation->join = join;
    relation->required = required != 0 ? required : relation_set_of(set_first(left.relations));
    graph->dependents |= self;
    const JoinKeyList keys = join_equalities(graph->optimizer, join);
    relation->key_count = keys.count;
    add_links(graph, &keys);
    const bool drops_rows = join->join.kind == JOIN_SEMI || join->join.kind == JOIN_ANTI;
    return (Part){left.relations | self, left.guards | (drops_rows ? self : 0)};
}

static bool can_put_off(const Collector *collector, const PlanNode *node)
{
    if (node->kind != PLAN_PROJECT || plan_node_is_volatile(node) ||
        !starts_join_graph(node->inputs.items[0]))
        return false;
    FOR_EACH (assignment, &node->project)
        if (columns_contain(&collector->tested, assignment->column))
            return false;
    return true;
}

static Part collect(Collector *collector, PlanNode *node)
{
    JoinGraph *graph = collector->graph;
    Optimizer *optimizer = graph->optimizer;
    if (can_put_off(collector, node)) {
        const Part part = collect(collector, node->inputs.items[0]);
        LIST_APPEND(optimizer->arena, &graph->projections, node);
        return part;
    }
    if (!starts_join_graph(node) || collector->join_count + 1 == MAX_RELATIONS)
        return (Part){.relations = relation_set_of(add_relation(graph, node))};

    FOR_EACH (condition, &node->conditions)
        expr_collect_columns(optimizer->arena, *condition, &collector->tested);
    collector->join_count += node->kind == PLAN_JOIN;
    Part part = collect(collector, node->inputs.items[0]);
    if (node->kind == PLAN_JOIN) {
        const bool acts_as_inner =
            node->join.kind == JOIN_INNER || (node->join.kind == JOIN_SEMI && optimizer->rewrites &&
                                              join_matches_once(optimizer, node));
        if (!acts_as_inner)
            return add_dependent(graph, node, part);
        const Part right = collect(collector, node->inputs.items[1]);
        part = (Part){part.relations | right.relations, part.guards | right.guards};
    }
    add_conditions(graph, &node->conditions, &part);
    return part;
}

/* Where a class has two columns of one relation, the relation compares them itself. */
static void keep_one_member_each(JoinGraph *graph, EqualClass *class)
{
    Optimizer *optimizer = graph->optimizer;
    size_t kept = 0;
    FOR_EACH (member, &class->members) {
        const Member *twin = class->members.items;
        while (twin < class->members.items + kept && twin->relation != member->relation)
            twin++;
        if (twin == class->members.items + kept) {
            class->members.items[kept++] = *member;
            continue;
        }
        const Expr *equality =
            expr_compare(optimizer->arena, COMPARE_EQUAL, twin->column, member->column);
        PlanNode **node = &graph->relations.items[member->relation].node;
        *node = push_conditions(optimizer, *node, (ExprList){&equality, 1, 1});
    }
    class->members.count = kept;
}

void join_graph_collect(JoinGraph *graph, Optimizer *optimizer, PlanNode *root)
{
    *graph = (JoinGraph){.optimizer = optimizer, .scope.optimizer = optimizer};
    graph->relation_of_column =
        ARENA_ZEROED(optimizer->arena, uint8_t, optimizer->plan->columns.count);
    collect(&(Collector){.graph = graph}, root);
    FOR_EACH (class, &graph->classes)
        keep_one_member_each(graph, class);
}
