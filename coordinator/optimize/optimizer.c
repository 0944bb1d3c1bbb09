#include "coordinator/optimize/optimizer.h"

#include "coordinator/optimize/hazards.h"
#include "coordinator/optimize/joins/join_hints.h"
#include "coordinator/optimize/passes.h"
#include "coordinator/optimize/scans/csv_scans.h"

typedef PlanNode *TreePass(Optimizer *optimizer, PlanNode *node);

/* Shared subplans go first, since their readers' estimates come from them. A pass keeps the roots,
 * and has nothing to do in a subplan that it adds itself. */
static void run(Optimizer *optimizer, TreePass *pass)
{
    Plan *plan = optimizer->plan;
    const size_t shared_count = plan->shared.count;
    for (size_t index = 0; index < shared_count; index++)
        pass(optimizer, plan->shared.items[index]);
    pass(optimizer, plan->root);
}

static PlanNode *push_own_conditions(Optimizer *optimizer, PlanNode *node)
{
    return push_conditions(optimizer, node, (ExprList){0});
}

void optimize(Plan *plan, OptimizerOptions options)
{
    Optimizer optimizer = {plan, plan->arena, .rewrites = !options.skips_optional_rewrites,
                           .hints = options.hints};

    run(&optimizer, note_scan_statistics);
    run(&optimizer, rewrite_distinct_aggregates);
    order_shared_plans(&optimizer);
    if (optimizer.rewrites) {
        inline_shared_plans(&optimizer);
        remove_renames(&optimizer);
    }
    run(&optimizer, number_rows_in_order);
    run(&optimizer, place_sorts);
    run(&optimizer, note_scan_statistics);
    run(&optimizer, push_own_conditions);
    run(&optimizer, prune_csv_files);
    if (optimizer.rewrites)
        restrict_shared_plans(&optimizer);
    prune_columns(&optimizer);
    if (optimizer.rewrites) {
        run(&optimizer, merge_projections);
        run(&optimizer, add_rank_filters);
    }

    run(&optimizer, prepare_file_scans);
    run(&optimizer, order_joins);
    run(&optimizer, shape_recursions);
    order_shared_plans(&optimizer);
    run(&optimizer, join_hints_choose_methods);
    if (optimizer.rewrites) {
        run(&optimizer, reduce_build_sides);
        run(&optimizer, keep_first_groups);
    }
    prune_columns(&optimizer);
    run(&optimizer, prune_partitions);

    if (optimizer.rewrites) {
        run(&optimizer, add_join_filters);
        run(&optimizer, add_top_n_filters);
        run(&optimizer, fold_one_sided_conditions);
    }
    run(&optimizer, choose_indexes);
}
