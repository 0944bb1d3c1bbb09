/* join_tree.h: candidate plans for parts of a join graph, and what they cost.
 *
 * A join's filter makes its whole probe side cheaper, so a tree's cost depends on what is later
 * put above it. Each tree therefore records, per relation, how much of its cost would go if a
 * filter dropped all of that relation's rows. A join that filters takes its share of that off. */
#pragma once
#include "coordinator/optimize/joins/join_graph.h"

#define NO_RELATION SIZE_MAX

typedef struct RelationState {
    double reducible_ns;
    double scanned_rows;   /* that its source gives, after the filters so far */
    double surviving_rows; /* at most this many are part of the tree's result */
} RelationState;

typedef struct JoinTree {
    RelationSet relations, neighbours;
    /* A join has both; an early aggregate has only `probe`, its input; a relation has neither. */
    const struct JoinTree *build, *probe;
    double rows, cost_ns;
    double payload_ns;     /* of a row, in a join table */
    size_t driver;         /* the relation whose rows stream through in their order, if any */
    double shrinkage;      /* the share of the rows that an early aggregate leaves, or 1 */
    bool is_grouped;       /* it holds an early aggregate */
    bool has_final_groups; /* and each row seems to be one group of the aggregate above */
    RelationState *states; /* by relation */
} JoinTree;

/* A join, costed without making its tree. */
typedef struct JoinChoice {
    const JoinTree *build, *probe; /* NULL while there is no choice */
    double rows, shrinkage;
    double cost_ns, build_ns, probe_ns;
    /* Its filters: the share of probe rows that they pass, and the relation they help most. */
    double pass;
    size_t filtered;
    bool has_final_groups;
} JoinChoice;

const JoinTree *join_tree_for_relation(const JoinGraph *graph, size_t relation);
JoinTree *join_tree_copy(const JoinGraph *graph, const JoinTree *tree);

bool join_trees_can_join(const JoinGraph *graph, const JoinTree *first, const JoinTree *second);

JoinChoice join_choice_of(const JoinGraph *graph, const JoinTree *build, const JoinTree *probe,
                          double rows);
/* Keeps in *best the best of it and the two ways of joining the trees. `rows` is the graph's
 * estimate for their relations together. */
void join_choice_consider(const JoinGraph *graph, const JoinTree *first, const JoinTree *second,
                          double rows, JoinChoice *best);
const JoinTree *join_tree_for_choice(const JoinGraph *graph, const JoinChoice *choice);

/* What orders plans for the same relations: whatever comes next pays for each row, and more if the
 * rows must be grouped. */
static inline double join_rank(double cost_ns, double rows, bool needs_regrouping)
{
    const double next_step_ns = 4;
    const double regrouping_ns = 20;
    return cost_ns + rows * (next_step_ns + (needs_regrouping ? regrouping_ns : 0));
}
