/* join_graph.h: a run of joins that may be done in any order, taken apart.
 *
 * Inner joins dissolve into relations, classes of equal columns and predicates. The right input of
 * a left, semi, anti or mark join is a dependent relation: its own join can be done on any set of
 * relations that holds those it requires, and it joins in no other way. */
#pragma once
#include "coordinator/optimize/statistics/estimates.h"

typedef UInt128 RelationSet;
enum { MAX_RELATIONS = 128 };

typedef struct Relation {
    PlanNode *node;
    PlanNode *join;       /* a dependent's, else NULL */
    RelationSet required; /* by that join */
    JoinMatch match;      /* of that join */
    size_t key_count;     /* among that join's conditions */
    RelationSet neighbours;
    double payload_ns; /* of its columns that are needed after the joins */
} Relation;

typedef struct Member {
    size_t relation;
    const Expr *column;
    ColumnEstimate estimate;
    bool takes_filter, is_needed;
} Member;

/* Columns that are equal once their relations are joined; one member a relation. */
typedef struct EqualClass {
    LIST(Member) members;
    RelationSet relations;
    /* It stands for a key of a dependent's join, which applies and estimates it. The dependent's
     * column is the second member. */
    bool is_link;
} EqualClass;

/* It is applied by the first join whose result has all its relations. */
typedef struct Predicate {
    const Expr *condition;
    RelationSet relations; /* with those of its guards, if it is hazardous */
    RelationSet sides[2];  /* of an equality that could be a key, else empty */
    double selectivity;
} Predicate;

/* Two relations that share several classes. */
typedef struct CompositeKey {
    size_t earlier, later;
    double correction;
} CompositeKey;

typedef struct JoinGraph {
    Optimizer *optimizer;
    LIST(Relation) relations;
    LIST(EqualClass) classes;
    LIST(Predicate) predicates;
    LIST(CompositeKey) composite_keys; /* in the order of `later` */
    PlanNodeList projections;          /* put off until after the joins, lowest first */
    RelationSet dependents;
    uint8_t *relation_of_column; /* by ColumnId */
    Scope scope;                 /* of all the relations */
} JoinGraph;

static inline RelationSet relation_set_of(size_t relation)
{
    assert(relation < MAX_RELATIONS);
    return (RelationSet)1 << relation;
}

static inline bool set_has(RelationSet set, size_t relation)
{
    return (set & relation_set_of(relation)) != 0;
}

static inline bool set_covers(RelationSet set, RelationSet subset)
{
    return (subset & ~set) == 0;
}

static inline bool set_is_single(RelationSet set)
{
    return set != 0 && (set & (set - 1)) == 0;
}

/* The set must not be empty. */
static inline size_t set_first(RelationSet set)
{
    const uint64_t low = (uint64_t)set;
    return (size_t)(low != 0 ? __builtin_ctzll(low) : 64 + __builtin_ctzll((uint64_t)(set >> 64)));
}

/* Whether a plan for the set has applied the predicate. */
static inline bool predicate_is_applied(const Predicate *predicate, RelationSet set)
{
    return set_covers(set, predicate->relations) && !set_is_single(set);
}

/* Whether the join of the two sets is the one to apply it. */
static inline bool predicate_is_due(const Predicate *predicate, RelationSet left, RelationSet right)
{
    return set_covers(left | right, predicate->relations) &&
           !predicate_is_applied(predicate, left) && !predicate_is_applied(predicate, right);
}

/* The relation, if the set is one dependent that has yet to be joined, else NULL. */
static inline const Relation *lone_dependent(const JoinGraph *graph, RelationSet set)
{
    const bool is_lone = set_is_single(set) && set_covers(graph->dependents, set);
    return is_lone ? &graph->relations.items[set_first(set)] : NULL;
}

/* join_graph.c */

bool starts_join_graph(const PlanNode *node);
/* The relations' nodes are as they were found, and not yet estimated. */
void join_graph_collect(JoinGraph *graph, Optimizer *optimizer, PlanNode *root);
RelationSet join_graph_relations_of(const JoinGraph *graph, const Expr *expr);

/* implied_conditions.c: gives relations the conditions that follow from the graph's. */
void join_graph_imply_conditions(JoinGraph *graph);

/* join_graph_estimates.c */

/* For when the relations' nodes are final. `needed` are the columns that are used afterwards.
 * Afterwards the graph is connected. */
void join_graph_estimate(JoinGraph *graph, const ColumnList *needed);
/* The same whatever the order of the joins. */
double join_graph_rows(const JoinGraph *graph, RelationSet set);
