#include "coordinator/px/partition_wise.h"

#include "partitioning/affinity.h"
#include "partitioning/partitions/intervals.h"
#include "partitioning/partitions/listing.h"
#include "partitioning/partitions/pruning.h"

/* Shorter extents scan more slowly. */
static const double short_extent_rows = 16384;
/* With fewer partitions for each worker, some would write much more than others. */
static const double least_loaded_partitions_per_worker = 4;
static const double unknown_interval_count = 100;

Fragment partition_wise_scan(Plan *plan, PlanNode *scan)
{
    Fragment fragment = {.node = scan, .site = SITE_ALL_WORKERS};
    if (scan->scan.partitions.scheme == NULL)
        return fragment;
    ByPartition *by_partition = &fragment.by_partition;
    by_partition->scheme = scan->scan.partitions.scheme;
    LIST_APPEND(plan->arena, &by_partition->pending_scans, scan);
    const ColumnList keys = scan_key_columns(plan->arena, &scan->scan);
    FOR_EACH (key, &keys) {
        ColumnList equals = {0};
        if (*key != NO_KEY_COLUMN)
            LIST_APPEND(plan->arena, &equals, *key);
        LIST_APPEND(plan->arena, &by_partition->keys.keys, equals);
    }
    return fragment;
}

void partition_wise_commit(Fragment *fragment)
{
    FOR_EACH (scan, &fragment->by_partition.pending_scans)
        (*scan)->is_partition_wise = true;
    fragment->by_partition.pending_scans = (PlanNodeList){0};
}

static double scan_idle_share(const Plan *plan, const ScanNode *scan)
{
    const PartitionScheme *scheme = scan->partitions.scheme;
    const PartitionHomes homes =
        affinity_partition_workers(plan->arena, scheme, plan->workers.items, plan->workers.count);
    const uint32_t *numbers = partition_numbers(plan->arena, scheme, &scan->extents);
    double *rows = ARENA_ZEROED(plan->arena, double, plan->workers.count);
    for (size_t index = 0; index < scan->extents.count; index++)
        rows[partition_home(homes, numbers[index])] += scan->extents.items[index].row_count;
    double servers = 0, most_per_server = 0;
    for (size_t worker = 0; worker < plan->workers.count; worker++) {
        const double own_servers = plan->workers.items[worker].server_count;
        servers += own_servers;
        most_per_server = MAX(most_per_server, rows[worker] / own_servers);
    }
    const double total = (double)extents_row_count(&scan->extents);
    return total > 0 ? most_per_server * servers / total - 1 : 0;
}

double partition_wise_idle_share(const Plan *plan, const Fragment *fragment)
{
    double share = 0;
    FOR_EACH (scan, &fragment->by_partition.pending_scans) {
        const double own = scan_idle_share(plan, &(*scan)->scan);
        share = MAX(share, own);
    }
    return share;
}

/* With `is_full`, a join key must also equal the other input's partition key. */
static JoinKeyRefs match_join_keys(Plan *plan, const JoinNode *join, const Fragment inputs[2],
                                   size_t side, bool is_full)
{
    const Hashing *own = &inputs[side].by_partition.keys;
    const Hashing *other = &inputs[1 - side].by_partition.keys;
    JoinKeyRefs matches = {0};
    for (size_t position = 0; position < own->keys.count; position++) {
        const JoinKey *match = NULL;
        FOR_EACH (key, &join->keys)
            if (hashing_key_is(own, position, key->sides[side]) &&
                (!is_full || hashing_key_is(other, position, key->sides[1 - side])))
                match = key;
        if (match == NULL)
            return (JoinKeyRefs){0};
        LIST_APPEND(plan->arena, &matches, match);
    }
    return matches;
}

JoinKeyRefs partition_wise_join_keys(Plan *plan, const JoinNode *join, const Fragment inputs[2],
                                     size_t side)
{
    return match_join_keys(plan, join, inputs, side, false);
}

bool partition_wise_join_is_full(Plan *plan, const JoinNode *join, const Fragment inputs[2])
{
    const PartitionScheme *left = inputs[0].by_partition.scheme;
    const PartitionScheme *right = inputs[1].by_partition.scheme;
    return left != NULL && right != NULL && partition_schemes_are_alike(left, right) &&
           match_join_keys(plan, join, inputs, 0, true).count > 0;
}

Fragment fragment_send_partition(Plan *plan, Fragment fragment, const PartitionScheme *scheme,
                                 ExprList keys)
{
    Fragment sent = fragment_send_hash(plan, fragment, keys, 0);
    SendNode *send = &sent.node->inputs.items[0]->send;
    send->distribution = DISTRIBUTE_PARTITION;
    send->partitioning = scheme;
    sent.by_partition = (ByPartition){.scheme = scheme, .keys = sent.hashing};
    sent.hashing = (Hashing){0};
    return sent;
}

static ColumnId key_source(const LoadNode *load, size_t key)
{
    return load->columns.items[load->partitioning->keys.items[key].ordinal].source;
}

Fragment partition_wise_load(Plan *plan, const LoadNode *load, Fragment input)
{
    const ByPartition *by_partition = &input.by_partition;
    bool is_in_place = by_partition->scheme != NULL &&
                       partition_schemes_are_alike(by_partition->scheme, load->partitioning);
    ExprList keys = {0};
    for (size_t key = 0; key < load->partitioning->keys.count; key++) {
        LIST_APPEND(plan->arena, &keys, plan_column_expr(plan, key_source(load, key)));
        is_in_place = is_in_place && hashing_key_is(&by_partition->keys, key, keys.items[key]);
    }
    if (!is_in_place)
        return fragment_send_partition(plan, input, load->partitioning, keys);
    partition_wise_commit(&input);
    return input;
}

static double count_loaded_partitions(const Plan *plan, const LoadNode *load)
{
    const PartitionScheme *scheme = load->partitioning;
    const PlanColumn *key = &plan->columns.items[key_source(load, 0)];
    double count = (double)scheme->partitions.count;
    if (scheme->interval.width != 0 && !key->has_range)
        count += unknown_interval_count;
    else if (scheme->interval.width != 0 && key->max >= scheme->interval.origin)
        count += (double)(interval_of_key(scheme, key->max) -
                          interval_of_key(scheme, MAX(key->min, scheme->interval.origin)));
    return key->distinct_count > 0 && scheme->keys.count == 1 ? MIN(count, key->distinct_count)
                                                              : count;
}

bool partition_wise_load_pays(const Plan *plan, const LoadNode *load, const Fragment *input)
{
    /* Moved rows come a partition at a time already. */
    if (load->partitioning == NULL || load->keeps_ids || plan->workers.count == 1 ||
        input->is_ordered)
        return false;
    const double workers = (double)plan->workers.count;
    const double partitions = count_loaded_partitions(plan, load);
    return partitions >= least_loaded_partitions_per_worker * workers &&
           input->node->estimated_rows < short_extent_rows * partitions * workers;
}
