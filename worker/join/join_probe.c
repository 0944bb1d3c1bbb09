/* Turns a probe batch's candidates into pairs, tests them and emits the results. Neither side's
 * values are fetched here unless a test needs them. */
#include "common/kernels/movement.h"
#include "worker/join/join_state.h"

typedef struct Probe {
    Operator *op;
    Server *server;
    Join *join;
    JoinLocal *local;
    const Batch *batch;
    uint8_t *matches;     /* per probe row, if anything asks */
    uint8_t *is_settled;  /* per probe row: its further matches would change nothing */
    Evaluator *pair_test; /* NULL if every pair matches */
    Flow *flow;
} Probe;

typedef struct Pairs {
    size_t count;
    uint32_t *probe_rows, *build_rows;
    bool is_every_probe_row; /* once each, in order */
} Pairs;

static Batch null_joined_rows(const Join *join, Arena *arena, size_t count, uint64_t sequence)
{
    const size_t column_count = join->layout.count;
    return (Batch){arena_copy(arena, join->null_row, column_count * sizeof(Vector)), column_count,
                   count, sequence};
}

static void place_side(const Join *join, size_t turn, const Batch *side, Batch *joined)
{
    for (size_t column = 0; column < side->column_count; column++)
        joined->columns[join->sides[turn].first_position + column] = side->columns[column];
}

static Batch join_pairs(const Probe *probe, const Pairs *pairs)
{
    const Join *join = probe->join;
    Arena *arena = &probe->local->pair_scratch;
    Batch joined = null_joined_rows(join, arena, pairs->count, probe->batch->sequence);
    const Batch probe_side =
        pairs->is_every_probe_row
            ? *probe->batch
            : batch_select(arena, probe->batch, pairs->probe_rows, pairs->count);
    place_side(join, PROBE, &probe_side, &joined);
    /* The columns of a lone build row are constants, which expressions handle faster. */
    const bool is_constant = join->table.rows.row_count == 1 || join->table.method == METHOD_BITMAP;
    const Batch build_side = batch_select(
        arena, &join->table.rows, is_constant ? vector_zero_rows : pairs->build_rows, pairs->count);
    place_side(join, BUILD, &build_side, &joined);
    return joined;
}

static Status emit_joined(Operator *op, Server *server, const Batch *joined, Flow *flow, Error *err)
{
    const Join *join = op->state;
    JoinLocal *local = operator_local(op, server->index);
    const Batch output =
        batch_project(&local->pair_scratch, joined, join->positions, op->node->outputs.count);
    return operator_emit(op, server, &output, flow, err);
}

static Status test_pairs(const Probe *probe, Pairs *pairs, Error *err)
{
    Arena *arena = &probe->local->pair_scratch;
    const Batch joined = join_pairs(probe, pairs);
    uint8_t *marks = ARENA_ARRAY(arena, uint8_t, pairs->count);
    TRY(evaluator_mark(probe->pair_test, &joined, arena, marks, err));
    if (movement_kernels()->count_marks(marks, pairs->count) == pairs->count)
        return STATUS_OK;
    movement_kernels()->keep_marked(marks, pairs->count, pairs->build_rows);
    pairs->count = movement_kernels()->keep_marked(marks, pairs->count, pairs->probe_rows);
    pairs->is_every_probe_row = false;
    return STATUS_OK;
}

/* Where only keys decide, whoever flagged a build row goes on to flag its equals. So a probe row
 * that meets a flagged one is settled, which keeps joins of many equal keys linear. */
static void flag_build_rows(const Probe *probe, const Pairs *pairs)
{
    atomic_uchar *flags = probe->join->table.matches;
    uint8_t *is_settled = probe->op->node->conditions.count == 0 ? probe->is_settled : NULL;
    for (size_t i = 0; i < pairs->count; i++) {
        if (is_settled != NULL && is_settled[pairs->probe_rows[i]] != 0)
            continue;
        atomic_uchar *flag = &flags[pairs->build_rows[i]];
        if (atomic_load_explicit(flag, memory_order_relaxed) == 0)
            atomic_store_explicit(flag, 1, memory_order_relaxed);
        else if (is_settled != NULL)
            is_settled[pairs->probe_rows[i]] = 1;
    }
}

static Status flag_probe_rows(const Probe *probe, const Pairs *pairs, Error *err)
{
    uint8_t *matches = probe->matches;
    uint8_t has_second_match = 0;
    for (size_t i = 0; i < pairs->count; i++) {
        has_second_match |= matches[pairs->probe_rows[i]];
        matches[pairs->probe_rows[i]] = 1;
    }
    if (has_second_match && probe->op->node->join.kind == JOIN_SINGLE)
        return error_set(err, SQLSTATE_CARDINALITY_VIOLATION,
                         "more than one row returned by a subquery used as an expression");
    return STATUS_OK;
}

static Status handle_pairs(const Probe *probe, Pairs pairs, Error *err)
{
    TRY(operator_emit_nothing(probe->op, probe->flow, err));
    arena_reset(&probe->local->pair_scratch);
    if (pairs.count > 0 && probe->pair_test != NULL)
        TRY(test_pairs(probe, &pairs, err));
    if (probe->matches != NULL)
        TRY(flag_probe_rows(probe, &pairs, err));
    if (probe->join->table.matches != NULL)
        flag_build_rows(probe, &pairs);
    if (!probe->join->emits_pairs || pairs.count == 0)
        return STATUS_OK;
    const Batch joined = join_pairs(probe, &pairs);
    return emit_joined(probe->op, probe->server, &joined, probe->flow, err);
}

/* Takes up to `quota` steps along every chain, and keeps the candidates that have more. */
static Status walk_chains(const Probe *probe, Candidates *candidates, size_t quota, Pairs pairs,
                          Error *err)
{
    const uint32_t *links = probe->join->table.links;
    const size_t capacity = probe->op->plan->options.batch_rows;
    size_t unfinished = 0;
    for (size_t i = 0; i < candidates->count && *probe->flow != FLOW_DONE; i++) {
        const uint32_t probe_row = candidates->probe_rows[i];
        uint32_t link = candidates->build_rows[i] + 1;
        for (size_t step = 0; link != 0 && step < quota; step++) {
            pairs.probe_rows[pairs.count] = probe_row;
            pairs.build_rows[pairs.count++] = link - 1;
            link = links[link - 1];
            if (UNLIKELY(pairs.count == capacity)) {
                TRY(handle_pairs(probe, pairs, err));
                pairs.count = 0;
                link = *probe->flow == FLOW_DONE ? 0 : link;
            }
        }
        candidates->probe_rows[unfinished] = probe_row;
        candidates->build_rows[unfinished] = link - 1;
        unfinished += link != 0;
    }
    candidates->count = unfinished;
    return handle_pairs(probe, pairs, err);
}

static void drop_settled(Candidates *candidates, const uint8_t *is_settled)
{
    size_t kept = 0;
    for (size_t i = 0; i < candidates->count; i++) {
        const uint32_t probe_row = candidates->probe_rows[i];
        candidates->probe_rows[kept] = probe_row;
        candidates->build_rows[kept] = candidates->build_rows[i];
        kept += is_settled[probe_row] == 0;
    }
    candidates->count = kept;
}

/* Takes one step along every chain. The steps do not depend on each other, so their cache misses
 * overlap, and no branch depends on a chain's length. */
static Status step_chains(const Probe *probe, Candidates *candidates, Pairs pairs, Error *err)
{
    const uint32_t *links = probe->join->table.links;
    pairs.count = candidates->count;
    pairs.is_every_probe_row = pairs.count == probe->batch->row_count;
    memcpy(pairs.probe_rows, candidates->probe_rows, pairs.count * sizeof(uint32_t));
    memcpy(pairs.build_rows, candidates->build_rows, pairs.count * sizeof(uint32_t));
    movement_kernels()->gather[width_index(sizeof(uint32_t))](links, pairs.build_rows, pairs.count,
                                                              candidates->build_rows);
    size_t unfinished = 0;
    for (size_t i = 0; i < pairs.count; i++) {
        const uint32_t link = candidates->build_rows[i];
        candidates->probe_rows[unfinished] = pairs.probe_rows[i];
        candidates->build_rows[unfinished] = link - 1;
        unfinished += link != 0;
    }
    candidates->count = unfinished;
    return handle_pairs(probe, pairs, err);
}

/* Many chains advance together. The last few are walked one by one, so that batches of pairs stay
 * full. A join that asks only whether there is a match walks them in rounds of growing length, and
 * stops for each row once it knows. */
static Status probe_chains(Probe *probe, Candidates *candidates, Arena *scratch, Error *err)
{
    enum { BATCH_SHARE_STEPPED = 16 };
    const size_t batch_rows = probe->op->plan->options.batch_rows;
    const size_t capacity = MAX(batch_rows, candidates->count);
    const Pairs pairs = {.probe_rows = ARENA_ARRAY(scratch, uint32_t, capacity),
                         .build_rows = ARENA_ARRAY(scratch, uint32_t, capacity)};
    if (!probe->join->emits_pairs)
        probe->is_settled = probe->matches != NULL
                                ? probe->matches
                                : ARENA_ZEROED(scratch, uint8_t, probe->batch->row_count);
    size_t quota = probe->join->emits_pairs ? SIZE_MAX : 1;
    while (candidates->count > 0 && *probe->flow != FLOW_DONE) {
        if (candidates->count > batch_rows / BATCH_SHARE_STEPPED) {
            TRY(step_chains(probe, candidates, pairs, err));
        } else {
            TRY(walk_chains(probe, candidates, quota, pairs, err));
            quota *= 2;
        }
        if (probe->is_settled != NULL)
            drop_settled(candidates, probe->is_settled);
    }
    return STATUS_OK;
}

/* Takes up to `quota` rows from every span, and keeps the spans that have more. */
static Status walk_spans(const Probe *probe, Span *spans, size_t *count, size_t quota, Pairs pairs,
                         Error *err)
{
    const size_t capacity = probe->op->plan->options.batch_rows;
    size_t unfinished = 0;
    for (size_t i = 0; i < *count; i++) {
        Span span = spans[i];
        if (!probe->join->emits_pairs && probe->matches != NULL && probe->matches[span.probe_row])
            continue;
        for (size_t left = quota; left > 0 && span.first < span.end && *probe->flow != FLOW_DONE;) {
            const size_t taken =
                range_index_take(&probe->local->ranges, &span, MIN(left, capacity - pairs.count),
                                 pairs.build_rows + pairs.count);
            for (size_t pair = pairs.count; pair < pairs.count + taken; pair++)
                pairs.probe_rows[pair] = span.probe_row;
            pairs.count += taken;
            left -= taken;
            if (pairs.count == capacity) {
                TRY(handle_pairs(probe, pairs, err));
                pairs.count = 0;
            }
        }
        spans[unfinished] = span;
        unfinished += span.first < span.end;
    }
    *count = unfinished;
    return *probe->flow == FLOW_DONE ? STATUS_OK : handle_pairs(probe, pairs, err);
}

/* As with chains, a probe row that needs only one match is given rounds of growing length. */
static Status probe_spans(Probe *probe, Span *spans, size_t count, Arena *scratch, Error *err)
{
    const size_t capacity = probe->op->plan->options.batch_rows;
    const Pairs pairs = {.probe_rows = ARENA_ARRAY(scratch, uint32_t, capacity),
                         .build_rows = ARENA_ARRAY(scratch, uint32_t, capacity)};
    probe->pair_test = probe->local->range_pair_test;
    size_t quota = !probe->join->emits_pairs && probe->matches != NULL ? 1 : SIZE_MAX;
    for (; count > 0 && *probe->flow != FLOW_DONE; quota *= 2)
        TRY(walk_spans(probe, spans, &count, quota, pairs, err));
    return STATUS_OK;
}

Status join_match(Operator *op, Server *server, const Batch *batch, uint8_t *matches, Flow *flow,
                  Error *err)
{
    Join *join = op->state;
    Arena *scratch = operator_scratch(op, server);
    Probe probe = {op, server, join, operator_local(op, server->index), batch, .flow = flow};
    probe.matches = matches;
    Candidates found = join_table_look_up(&join->table, &op->node->join, batch->columns,
                                          batch->row_count, scratch);
    probe.pair_test = probe.local->pair_test;
    Span *spans = NULL;
    size_t span_count = 0;
    if (range_index_search(&probe.local->ranges, batch, &found, scratch, &spans, &span_count))
        return probe_spans(&probe, spans, span_count, scratch, err);
    if (join->table.has_long_chains)
        return probe_chains(&probe, &found, scratch, err);
    const Pairs pairs = {found.count, found.probe_rows, found.build_rows,
                         found.count == batch->row_count};
    return handle_pairs(&probe, pairs, err);
}

Status join_probe(Operator *op, Server *server, const Batch *batch, Flow *flow, Error *err)
{
    const Join *join = op->state;
    uint8_t *matches = join->sides[PROBE].keep != KEEP_NONE
                           ? ARENA_ZEROED(operator_scratch(op, server), uint8_t, batch->row_count)
                           : NULL;
    TRY(join_match(op, server, batch, matches, flow, err));
    if (matches == NULL || *flow == FLOW_DONE)
        return STATUS_OK;
    return join_emit_kept(op, server, PROBE, batch, matches, flow, err);
}

Status join_emit_kept(Operator *op, Server *server, size_t turn, const Batch *rows,
                      const uint8_t *matches, Flow *flow, Error *err)
{
    const Join *join = op->state;
    Arena *arena = &((JoinLocal *)operator_local(op, server->index))->pair_scratch;
    arena_reset(arena);
    const Keep keep = join->sides[turn].keep;
    Batch kept = *rows;
    if (keep != KEEP_ALL) {
        uint8_t *marks = memset(arena_allocate(arena, rows->row_count), 1, rows->row_count);
        (keep == KEEP_MATCHED ? movement_kernels()->and_marks
                              : movement_kernels()->clear_marks)(marks, matches, rows->row_count);
        uint32_t *numbers = ARENA_ARRAY(arena, uint32_t, rows->row_count + SELECTION_SLACK);
        const size_t count = movement_kernels()->marks_to_rows(marks, rows->row_count, 0, numbers);
        if (count < rows->row_count)
            kept = batch_select(arena, rows, numbers, count);
    }
    Batch joined = null_joined_rows(join, arena, kept.row_count, rows->sequence);
    place_side(join, turn, &kept, &joined);
    if (keep == KEEP_ALL)
        joined.columns[joined.column_count - 1] = vector_of_exact(matches, 1, 0, 1);
    return emit_joined(op, server, &joined, flow, err);
}
