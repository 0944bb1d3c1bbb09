/* Each rule asks for a proportion and for an amount, so that what is lopsided but costs next to
 * nothing goes unmentioned. Only the slow node is judged by time; the rest repeat under any load.
 */
#include "coordinator/report/advice_rules.h"

#include "coordinator/report/amounts.h"

#include <math.h>

enum {
    MANY_ROWS = 100000,
    SERIAL_SHARE_DIVISOR = 20, /* of the rows of the plan's largest step */
    SKEW_FACTOR = 2,
    ESTIMATE_FACTOR = 50,
    BROADCAST_FACTOR = 5, /* the copies, over the other input's rows */
    SLOW_FACTOR = 3,
    SLOW_EXCESS_NS = 1000000000 /* for each server */
};

/* `step_id` is NO_STEP for the whole statement. */
static void advise(Adviser *adviser, uint32_t step_id, const char *finding)
{
    const size_t line_id =
        step_id == NO_STEP ? WHOLE_STATEMENT : adviser->profile->line_ids[step_id];
    LIST_APPEND(adviser->arena, &adviser->advice,
                (Advice){adviser->rule->title, line_id, finding, adviser->rule->remedy});
}

static const StepOutline *outline_at(const Adviser *adviser, uint32_t step_id)
{
    return &adviser->profile->outline->steps[step_id];
}

static const PlanLine *line_of(const Adviser *adviser, uint32_t step_id)
{
    return &adviser->profile->table.lines.items[adviser->profile->line_ids[step_id]];
}

static uint64_t rows_of(const Adviser *adviser, uint32_t step_id)
{
    return adviser->profile->steps[step_id].rows;
}

/* Such as "TABLE ACCESS FULL of SALES". */
static const char *step_name(const Adviser *adviser, uint32_t step_id)
{
    const PlanLine *line = line_of(adviser, step_id);
    return *line->name == '\0'
               ? line->operation
               : arena_format(adviser->arena, "%s of %s", line->operation, line->name);
}

/* The one of the step's inputs, other than `except_id`, that gave the most rows; or NO_STEP. */
static uint32_t largest_input(const Adviser *adviser, uint32_t step_id, uint32_t except_id)
{
    uint32_t found = NO_STEP;
    for (uint32_t id = 0; id < adviser->profile->outline->step_count; id++)
        if (outline_at(adviser, id)->parent_id == step_id && id != except_id &&
            (found == NO_STEP || rows_of(adviser, id) > rows_of(adviser, found)))
            found = id;
    return found;
}

static void check_serial_step(Adviser *adviser, uint32_t send_id)
{
    if (!outline_at(adviser, send_id)->is_serial_send)
        return;
    uint32_t source_id = send_id;
    uint64_t most_rows = 0;
    FOR_EACH (line, &adviser->profile->table.lines) {
        most_rows = MAX(most_rows, line->actual_rows);
        if (line->is_operator && outline_at(adviser, line->node_id)->top_id == send_id &&
            line->actual_rows >= rows_of(adviser, source_id))
            source_id = line->node_id;
    }
    const uint64_t rows = rows_of(adviser, source_id);
    if (rows >= MANY_ROWS && rows >= most_rows / SERIAL_SHARE_DIVISOR)
        advise(adviser, send_id,
               arena_format(adviser->arena,
                            "One thread alone ran %s, which gave %s rows, to feed %u servers.",
                            step_name(adviser, source_id), amount_of_rows(adviser->arena, rows),
                            adviser->profile->outline->granted_dop));
}

static void check_serial_dml(Adviser *adviser, uint32_t step_id)
{
    const Outline *outline = adviser->profile->outline;
    if (!outline->changes_rows_serially || outline->steps[step_id].kind != PLAN_LOAD)
        return;
    const uint64_t rows = rows_of(adviser, largest_input(adviser, step_id, NO_STEP));
    if (rows >= MANY_ROWS)
        advise(adviser, step_id,
               arena_format(adviser->arena,
                            "%u servers found %s rows, but the coordinator alone changed %s.",
                            outline->granted_dop, amount_of_rows(adviser->arena, rows),
                            line_of(adviser, step_id)->name));
}

static void check_downgrade(Adviser *adviser)
{
    const Outline *outline = adviser->profile->outline;
    if (outline->downgrade_reason != NULL)
        advise(adviser, NO_STEP,
               arena_format(adviser->arena,
                            "The statement asked for a DOP of %u and got %u, because %s.",
                            outline->wanted_dop, outline->granted_dop, outline->downgrade_reason));
}

static void check_hints(Adviser *adviser)
{
    FOR_EACH (hint, &adviser->profile->outline->unused_hints)
        advise(adviser, NO_STEP,
               arena_format(adviser->arena, "%s had no effect: %s.", hint->text, hint->reason));
}

static bool routes_by_key(const StepOutline *step)
{
    return step->kind == PLAN_SEND &&
           (step->distribution == DISTRIBUTE_HASH || step->distribution == DISTRIBUTE_RANGE ||
            step->distribution == DISTRIBUTE_PARTITION);
}

/* Rows are routed to nodes. Within one, whichever server is free takes them. */
static void check_skew(Adviser *adviser, uint32_t send_id)
{
    const Profile *profile = adviser->profile;
    if (!routes_by_key(outline_at(adviser, send_id)) || profile->nodes.count < 2)
        return;
    const uint32_t receive_id = outline_at(adviser, send_id)->parent_id;
    const ProfileNode *fullest = profile->nodes.items;
    FOR_EACH (node, &profile->nodes)
        if (node_progress(node, receive_id).rows > node_progress(fullest, receive_id).rows)
            fullest = node;
    const uint64_t most = node_progress(fullest, receive_id).rows;
    const uint64_t usual = (rows_of(adviser, receive_id) - most) / (profile->nodes.count - 1);
    if (most >= usual * SKEW_FACTOR && most >= usual + MANY_ROWS)
        advise(adviser, send_id,
               arena_format(adviser->arena,
                            "Node %u received %s rows from %s, and the others %s on average.",
                            fullest->instance, amount_of_rows(adviser->arena, most),
                            line_of(adviser, send_id)->name,
                            amount_of_rows(adviser->arena, usual)));
}

static bool is_underestimated(const Adviser *adviser, uint32_t step_id)
{
    const StepOutline *step = outline_at(adviser, step_id);
    const uint64_t rows = rows_of(adviser, step_id);
    return step->is_estimate_comparable && rows >= MANY_ROWS &&
           (double)rows >= step->estimated_rows * ESTIMATE_FACTOR;
}

/* An error carries upwards, so only the step where it starts is named. */
static void check_estimate(Adviser *adviser, uint32_t step_id)
{
    if (!is_underestimated(adviser, step_id))
        return;
    const PlanTable *table = &adviser->profile->table;
    const PlanLine *line = line_of(adviser, step_id);
    const PlanLine *end = table->lines.items + table->lines.count;
    for (const PlanLine *below = line + 1; below < end && below->depth > line->depth; below++)
        if (below->node_id != step_id && is_underestimated(adviser, below->node_id))
            return;
    Arena *arena = adviser->arena;
    advise(adviser, step_id,
           arena_format(arena, "%s gave %s rows, but the plan was made for %s.",
                        step_name(adviser, step_id), amount_of_rows(arena, line->actual_rows),
                        amount_of_rows(arena, (uint64_t)fmax(round(line->rows), 1))));
}

static void check_spill(Adviser *adviser, uint32_t step_id)
{
    const StepStatistics *step = &adviser->profile->steps[step_id];
    if (step->spilled_bytes > 0)
        advise(adviser, step_id,
               arena_format(adviser->arena, "%s wrote %s to disk, having held up to %s on a node.",
                            line_of(adviser, step_id)->operation,
                            amount_of_bytes(adviser->arena, step->spilled_bytes),
                            amount_of_bytes(adviser->arena, step->peak_bytes)));
}

/* Hashing would have sent each row of either input to another node at most once. */
static void check_broadcast(Adviser *adviser, uint32_t send_id)
{
    const StepOutline *send = outline_at(adviser, send_id);
    const size_t node_count = adviser->profile->nodes.count;
    if (send->kind != PLAN_SEND || send->distribution != DISTRIBUTE_BROADCAST || node_count < 2)
        return;
    uint32_t input_id = send_id;
    uint32_t join_id = send->parent_id;
    for (; join_id != NO_STEP && outline_at(adviser, join_id)->kind != PLAN_JOIN;
         join_id = outline_at(adviser, join_id)->parent_id)
        input_id = join_id;
    if (join_id == NO_STEP)
        return;
    const uint64_t rows = rows_of(adviser, send_id);
    const uint64_t other_rows = rows_of(adviser, largest_input(adviser, join_id, input_id));
    const bool has_alternative = outline_at(adviser, join_id)->has_keys || rows > other_rows;
    if (has_alternative && rows >= MANY_ROWS &&
        rows * (node_count - 1) >= other_rows * BROADCAST_FACTOR)
        advise(adviser, send_id,
               arena_format(adviser->arena,
                            "%s copied %s rows to each of %zu nodes, to join them with %s.",
                            line_of(adviser, send_id)->name, amount_of_rows(adviser->arena, rows),
                            node_count, amount_of_rows(adviser->arena, other_rows)));
}

/* Of the steps that every node runs. */
typedef struct Effort {
    double time_ns, rows, servers;
} Effort;

static Effort *shared_efforts(const Adviser *adviser)
{
    const Profile *profile = adviser->profile;
    Effort *efforts = ARENA_ZEROED(adviser->arena, Effort, profile->nodes.count);
    for (uint32_t id = 0; id < profile->outline->step_count; id++) {
        bool is_shared = true;
        FOR_EACH (node, &profile->nodes)
            is_shared &= node_progress(node, id).starts > 0;
        for (size_t index = 0; is_shared && index < profile->nodes.count; index++) {
            const StepProgress part = node_progress(&profile->nodes.items[index], id);
            efforts[index].time_ns += (double)part.time_ns;
            efforts[index].rows += (double)part.rows;
            efforts[index].servers = fmax(efforts[index].servers, (double)part.starts);
        }
    }
    return efforts;
}

/* A node that merely has more rows is not slow. One that has lent granules away ends with the
 * rest, so only its pace tells. */
static bool is_slow(const ProfileNode *node, Effort own, Effort others)
{
    if (own.rows == 0 || others.rows == 0)
        return false;
    const double due_ns =
        node->lent_granules > 0
            ? others.time_ns / others.rows * own.rows
            : others.time_ns * fmax(own.rows / others.rows, own.servers / others.servers);
    return own.time_ns >= due_ns * SLOW_FACTOR &&
           own.time_ns - due_ns >= own.servers * SLOW_EXCESS_NS;
}

static void advise_of_slow_node(Adviser *adviser, const ProfileNode *node, Effort own,
                                Effort others)
{
    uint64_t busy_ns = 1;
    uint64_t cpu_ns = 0;
    FOR_EACH (server, &node->servers) {
        busy_ns += thread_busy_ns(server);
        cpu_ns += server->usage.cpu_ns;
    }
    Arena *arena = adviser->arena;
    advise(adviser, NO_STEP,
           arena_format(arena,
                        "Node %u on %s worked for %s on rows that would take the others %s. Its "
                        "servers had a processor for %.0f%% of their busy time.",
                        node->instance, node->host_name,
                        amount_of_time(arena, (uint64_t)own.time_ns),
                        amount_of_time(arena, (uint64_t)(others.time_ns / others.rows * own.rows)),
                        100 * fmin((double)cpu_ns / (double)busy_ns, 1)));
}

static void check_slow_nodes(Adviser *adviser)
{
    const Profile *profile = adviser->profile;
    const Effort *efforts = shared_efforts(adviser);
    Effort all = {0};
    for (const Effort *own = efforts; own < efforts + profile->nodes.count; own++)
        all =
            (Effort){all.time_ns + own->time_ns, all.rows + own->rows, all.servers + own->servers};
    for (size_t index = 0; index < profile->nodes.count; index++) {
        const Effort own = efforts[index];
        const Effort others = {all.time_ns - own.time_ns, all.rows - own.rows,
                               all.servers - own.servers};
        if (is_slow(&profile->nodes.items[index], own, others))
            advise_of_slow_node(adviser, &profile->nodes.items[index], own, others);
    }
}

const AdviceRule advice_rules[] = {
    {"Serial step", .check_step = check_serial_step, .needs_complete_run = true,
     .remedy = "Hint the whole statement with PARALLEL(n), or give that table a degree with ALTER "
               "TABLE ... PARALLEL."},
    {"Serial DML", .check_step = check_serial_dml,
     .remedy = "Run ALTER SESSION ENABLE PARALLEL DML or hint ENABLE_PARALLEL_DML. The target "
               "also needs a degree, which PARALLEL(n) on the whole statement gives it."},
    {"Downgrade", .check_statement = check_downgrade,
     .remedy = "Hint STMT_QUEUING to wait for busy servers, or raise parallel_max_servers."},
    {"Unused hint", .check_statement = check_hints, .remedy = "Correct the hint or remove it."},
    {"Skew", .check_step = check_skew, .needs_complete_run = true,
     .remedy = "A few keys have most of the rows. In a join, hint PQ_SKEW on their table; "
               "elsewhere, handle those keys apart or add a column to the key."},
    {"Bad estimate", .check_step = check_estimate,
     .remedy = "Compare stored columns, not expressions of them, or fix the join order and "
               "distribution with LEADING and PQ_DISTRIBUTE."},
    {"Spill", .check_step = check_spill,
     .remedy = "Raise memory_limit, and work_area_limit if it is set, or add workers or select "
               "fewer columns."},
    {"Large broadcast", .check_step = check_broadcast, .needs_complete_run = true,
     .remedy = "Hint PQ_DISTRIBUTE(t HASH, HASH) on the inner table, or broadcast the smaller "
               "input."},
    {"Slow node", .check_statement = check_slow_nodes, .needs_complete_run = true,
     .remedy =
         "If that share is low, look for other work or slow storage on its host; ALTER SYSTEM "
         "DRAIN NODE takes it out of use. Otherwise its rows cost more, or its cores are "
         "slower."},
};
const size_t advice_rule_count = COUNT_OF(advice_rules);
