#include "worker/exchange/key_sample.h"

#include "common/expressions/evaluator.h"
#include "common/expressions/walk.h"
#include "partitioning/distribution.h"
#include "partitioning/key_source.h"
#include "worker/execution.h"

enum { SAMPLED_SERIES_ROWS = 8192 };

typedef struct Sample {
    Arena arena;
    Evaluator *keys;
    size_t key_count;
    bool skips_nulls;
    LIST(int64_t) words;
} Sample;

static Status sample_consume(Operator *op, Server *server, size_t turn, const Batch *batch,
                             Flow *flow, Error *err)
{
    (void)turn;
    (void)flow;
    Sample *sample = op->state;
    Arena *scratch = operator_scratch(op, server);
    Vector *keys = ARENA_ARRAY(scratch, Vector, sample->key_count);
    TRY(evaluator_run(sample->keys, batch, scratch, keys, err));
    const int64_t *words = key_words(scratch, keys, sample->key_count, batch->row_count);
    uint32_t *is_skipped = ARENA_ZEROED(scratch, uint32_t, batch->row_count);
    if (sample->skips_nulls)
        redirect_null_keys(scratch, keys, sample->key_count, batch->row_count, true, is_skipped);
    for (size_t row = 0; row < batch->row_count; row++)
        if (!is_skipped[row])
            LIST_APPEND(&sample->arena, &sample->words, words[row]);
    return STATUS_OK;
}

/* The stride has no small factor, or it would meet only some remainders of the numbers. */
static void thin_series(SeriesNode *series)
{
    uint64_t stride = series->row_count / SAMPLED_SERIES_ROWS + 1;
    while (stride % 2 == 0 || stride % 3 == 0 || stride % 5 == 0 || stride % 7 == 0)
        stride++;
    series->step = (int64_t)((uint64_t)series->step * stride);
    series->row_count /= stride;
}

/* It reads only what the keys and its conditions use, and waits for no join's filter. */
static void narrow_scan(Arena *arena, PlanNode *node, const ExprList *keys)
{
    node->filter_uses = (FilterUseList){0};
    node->outputs = (ColumnList){0};
    FOR_EACH (key, keys)
        expr_collect_columns(arena, *key, &node->outputs);
    const ScanNode whole = node->scan;
    node->scan.columns = (ColumnList){0};
    LIST_EXTEND(arena, &node->scan.columns, &node->outputs);
    FOR_EACH (condition, &node->conditions)
        expr_collect_columns(arena, *condition, &node->scan.columns);
    node->scan.ordinals.count = node->scan.ordinals.capacity = 0;
    node->scan.ordinals.items = NULL;
    FOR_EACH (column, &node->scan.columns)
        LIST_APPEND(arena, &node->scan.ordinals,
                    whole.ordinals.items[column_position(&whole.columns, *column)]);
}

static void read_sample(Sample *sample, const Operator *send, Server *server, KeySource source)
{
    PlanNode thinned = *source.node;
    if (thinned.kind == PLAN_SERIES)
        thin_series(&thinned.series);
    else
        narrow_scan(&sample->arena, &thinned, &source.keys);
    sample->keys = evaluator_create(&sample->arena, &source.keys, &thinned.outputs);
    /* A row that fails here may never reach the keys, and a lasting fault shows again later. */
    Error ignored;
    const Status status = execution_run_sample(
        send, &thinned, &(OperatorOps){.consume = sample_consume}, sample, server, &ignored);
    (void)status;
}

KeyCensus key_sample_take(const Operator *send, Server *server)
{
    const SendNode *node = &send->node->send;
    Sample sample = {.key_count = node->hash_keys.count,
                     .skips_nulls = node->adaptation.spreads_null_keys};
    const KeySource source =
        key_source_find(&sample.arena, send->inputs[0]->node, &node->hash_keys);
    if (source.node != NULL && source.row_count >= send->plan->options.extent_rows)
        read_sample(&sample, send, server, source);
    const KeyCensus census = key_census_take(&sample.arena, sample.words.items, sample.words.count);
    arena_destroy(&sample.arena);
    return census;
}
