#include "coordinator/session/copy/csv_guesses.h"

#include "coordinator/bind/files/csv.h"
#include "coordinator/optimize/nodes.h"
#include "coordinator/session/session_state.h"

enum {
    MOST_HELD_BYTES = 8 << 20,
    /* Up to this size, even the rows that a LIMIT leaves unread have their say in the types. */
    MOST_BYTES_SURVEYED_FOR_LIMIT = 64 << 20
};

/* What becomes of the rows of a step. */
typedef enum { ROWS_STREAM, ROWS_MAY_STOP, ROWS_ARE_GATHERED } RowsFate;

typedef struct Doubts {
    bool exist, stream, need_survey;
} Doubts;

static bool reads_doubtful_column(const PlanNode *node)
{
    const CsvNode *csv = &node->csv;
    for (size_t ordinal = 0; ordinal < csv->input->columns.count; ordinal++) {
        if (csv_table_doubts(&csv->source->table, ordinal) &&
            (csv->input->rules.skips_bad_rows ||
             columns_contain(&node->outputs, csv->columns.items[ordinal])))
            return true;
    }
    return false;
}

static bool is_in_doubt(const CsvTable *table)
{
    for (size_t ordinal = 0; ordinal < table->input.columns.count; ordinal++)
        if (csv_table_doubts(table, ordinal))
            return true;
    return false;
}

static RowsFate fate_below(const PlanNode *node, size_t input, RowsFate fate)
{
    if (node->kind == PLAN_LIMIT)
        return ROWS_MAY_STOP;
    const bool gathers = (node->kind == PLAN_AGGREGATE && !node->aggregate.is_partial) ||
                         (node->kind == PLAN_SORT && !node->sort.is_for_join) ||
                         (node->kind == PLAN_WINDOW && !node->window.is_partial) ||
                         (node->kind == PLAN_JOIN && input == node->join.build_input) ||
                         node->kind == PLAN_LOAD;
    return gathers ? ROWS_ARE_GATHERED : fate;
}

static void find_doubts(const PlanNode *node, RowsFate fate, Doubts *doubts)
{
    for (size_t input = 0; input < node->inputs.count; input++)
        find_doubts(node->inputs.items[input], fate_below(node, input, fate), doubts);
    if (node->kind != PLAN_CSV || !is_in_doubt(&node->csv.source->table))
        return;
    const CsvSource *source = node->csv.source;
    doubts->need_survey |= source->settles_first ||
                           (fate == ROWS_MAY_STOP &&
                            csv_input_bytes(&source->table.input) <= MOST_BYTES_SURVEYED_FOR_LIMIT);
    if (!reads_doubtful_column(node))
        return;
    doubts->exist = true;
    doubts->stream |= fate != ROWS_ARE_GATHERED;
}

static Status ask_for_survey(CsvGuesses *guesses, Error *err)
{
    guesses->needs_survey = true;
    return error_set(err, SQLSTATE_INTERNAL_ERROR, "the types of a CSV file are not yet known");
}

static Status hold_columns(void *context, ResultColumns columns, Error *err)
{
    (void)err;
    ((CsvGuesses *)context)->columns = columns;
    return STATUS_OK;
}

static Status release(CsvGuesses *guesses, Error *err)
{
    const ResultSink *client = guesses->client;
    if (guesses->is_released)
        return STATUS_OK;
    guesses->is_released = true;
    TRY(client->begin(client->context, guesses->columns, err));
    if (guesses->held == NULL)
        return STATUS_OK;
    const Batch all = row_buffer_view(guesses->held, guesses->arena);
    for (size_t first = 0; first < all.row_count; first += BATCH_ROWS) {
        const Batch rows = batch_slice(guesses->arena, &all, first,
                                       MIN(all.row_count - first, (size_t)BATCH_ROWS));
        TRY(client->write(client->context, &rows, err));
    }
    return STATUS_OK;
}

static Status hold_rows(void *context, const Batch *batch, Error *err)
{
    CsvGuesses *guesses = context;
    if (!guesses->rows_may_precede_failure) {
        TRY(release(guesses, err));
        return guesses->client->write(guesses->client->context, batch, err);
    }
    if (guesses->held == NULL)
        guesses->held = row_buffer_create(batch->column_count);
    /* What is stable lasts only as long as the servers run. */
    Batch copied = *batch;
    copied.columns =
        arena_copy(guesses->arena, batch->columns, batch->column_count * sizeof(Vector));
    for (size_t column = 0; column < copied.column_count; column++)
        copied.columns[column].is_stable = false;
    row_buffer_append(guesses->held, &copied);
    return row_buffer_bytes(guesses->held) > MOST_HELD_BYTES ? ask_for_survey(guesses, err)
                                                             : STATUS_OK;
}

static Status end_result(void *context, Error *err)
{
    CsvGuesses *guesses = context;
    TRY(release(guesses, err));
    return guesses->client->end(guesses->client->context, err);
}

Status csv_guesses_guard(CsvGuesses *guesses, Command *command, bool cannot_restart, Error *err)
{
    const Plan *plan = command->bound.plan;
    if (plan == NULL || command->session->csv_sources.list.count == 0)
        return STATUS_OK;
    Doubts doubts = {0};
    FOR_EACH (shared, &plan->shared)
        find_doubts(*shared, ROWS_STREAM, &doubts);
    find_doubts(plan->root, ROWS_STREAM, &doubts);
    if (doubts.need_survey || (doubts.exist && cannot_restart))
        return ask_for_survey(guesses, err);
    if (command->sink == NULL || command->bound.kind != BOUND_QUERY ||
        command->bound.explain != EXPLAIN_NONE)
        return STATUS_OK;
    *guesses = (CsvGuesses){.sink = {guesses, hold_columns, hold_rows, end_result},
                            .client = command->sink,
                            .arena = command->arena,
                            .rows_may_precede_failure = doubts.stream};
    command->sink = &guesses->sink;
    return STATUS_OK;
}

void csv_guesses_destroy(CsvGuesses *guesses)
{
    row_buffer_destroy(guesses->held);
}

bool csv_guesses_may_be_at_fault(const Session *session, bool needs_survey, const Error *failure)
{
    const SqlState sqlstate = failure->sqlstate;
    const bool is_about_values = strncmp(sqlstate_code(sqlstate), "22", 2) == 0 &&
                                 sqlstate != SQLSTATE_BAD_COPY_FILE_FORMAT &&
                                 sqlstate != SQLSTATE_INVALID_ENCODING;
    const bool is_about_types = sqlstate == SQLSTATE_DATATYPE_MISMATCH ||
                                sqlstate == SQLSTATE_UNDEFINED_FUNCTION ||
                                sqlstate == SQLSTATE_CANNOT_COERCE;
    bool has_doubt = false;
    FOR_EACH (source, &session->csv_sources.list)
        has_doubt |= is_in_doubt(&(*source)->table);
    return has_doubt && (needs_survey || is_about_values || is_about_types);
}

typedef struct Survey {
    CsvSource *source;
    CsvFacts *facts; /* by column */
} Survey;

static Status bind_survey(Binder *binder, const void *context, BoundStatement *out)
{
    const Survey *survey = context;
    Plan *plan = binder->plan;
    PlanNode *scan = make_csv_node(binder, survey->source, CSV_GIVES_FACTS);
    const ColumnId facts = plan_add_column(plan, NULL, type_of(TYPE_BINARY));
    LIST_APPEND(binder->arena, &scan->csv.columns, facts);
    plan->root = plan_node_new(plan, PLAN_RESULT, scan, NULL);
    LIST_APPEND(binder->arena, &plan->root->outputs, facts);
    out->kind = BOUND_QUERY;
    return STATUS_OK;
}

static Status merge_facts(void *context, const Batch *batch, bool *is_done, Error *err)
{
    const Survey *survey = context;
    const size_t count = survey->source->table.input.columns.count;
    *is_done = false;
    for (size_t row = 0; row < batch->row_count; row++) {
        const Text bytes = vector_value(&batch->columns[0], row).text;
        if (bytes.length != count * sizeof(CsvFacts))
            return error_set(err, SQLSTATE_PROTOCOL_VIOLATION, "a server's survey is malformed");
        for (size_t ordinal = 0; ordinal < count; ordinal++) {
            CsvFacts part;
            memcpy(&part, bytes.bytes + ordinal * sizeof part, sizeof part);
            csv_facts_merge(&survey->facts[ordinal], &part);
        }
    }
    return STATUS_OK;
}

Status csv_guesses_settle(Session *session, Arena *arena, bool *has_changed, Error *err)
{
    *has_changed = false;
    FOR_EACH (source, &session->csv_sources.list) {
        const CsvTable *table = &(*source)->table;
        if (!is_in_doubt(table))
            continue;
        const size_t bytes = table->input.columns.count * sizeof(CsvFacts);
        Survey survey = {*source, arena_copy(arena, table->facts, bytes)};
        TRY(command_run_inner(session, arena, bind_survey, merge_facts, &survey, err));
        *has_changed |= csv_sources_settle(&session->csv_sources, *source, survey.facts);
    }
    return STATUS_OK;
}
