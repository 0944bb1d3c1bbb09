#include "coordinator/session/copy/csv_outcome.h"

#include "common/name_list.h"
#include "coordinator/bind/files/csv.h"
#include "coordinator/bind/load.h"
#include "coordinator/optimize/nodes.h"
#include "coordinator/px/plan_nodes.h"
#include "coordinator/session/session_state.h"
#include "storage/csv/csv_reader.h"

#include <inttypes.h>

#define REJECTS_COLUMNS \
    "file_name TEXT, line BIGINT, column_name TEXT, value TEXT, error_message TEXT, csv_line TEXT"

static PlanNodeList csv_nodes(const Command *command)
{
    PlanNodeList found = {0};
    if (command->bound.plan == NULL || command->session->csv_sources.list.count == 0)
        return found;
    const PlanNodeList nodes = plan_nodes(command->bound.plan);
    FOR_EACH (node, &nodes)
        if ((*node)->kind == PLAN_CSV && (*node)->id < command->statistics.steps.count)
            LIST_APPEND(command->arena, &found, *node);
    return found;
}

static void note_count(Arena *arena, uint64_t count, const char *kind, const char *place,
                       NameList *notices)
{
    if (count > 0)
        name_list_add_once(arena, notices,
                           arena_format(arena, "skipped %" PRIu64 " %s row%s%s", count, kind,
                                        count == 1 ? "" : "s", place));
}

static void note_texts(Arena *arena, const PlanNode *node, NameList *notices)
{
    const CsvTable *table = &node->csv.source->table;
    for (size_t ordinal = 0; ordinal < table->input.columns.count; ordinal++) {
        const CsvColumn *column = &table->input.columns.items[ordinal];
        const char *example = table->facts[ordinal].example;
        if (column->type.id == TYPE_TEXT && table->seems_typed[ordinal] && *example != '\0' &&
            columns_contain(&node->outputs, node->csv.columns.items[ordinal]))
            name_list_add_once(arena, notices,
                               arena_format(arena,
                                            "column \"%s\" is read as text, since it has \"%s\"",
                                            column->name, example));
    }
}

void csv_add_notices(const Command *command, CommandTag *tag)
{
    Arena *arena = command->arena;
    const PlanNodeList nodes = csv_nodes(command);
    NameList notices = {0};
    FOR_EACH (node, &nodes) {
        const CsvSource *source = (*node)->csv.source;
        const StepStatistics *step = &command->statistics.steps.items[(*node)->id];
        note_count(arena, step->bad_rows, "bad",
                   source->rejects_table != NULL
                       ? arena_format(arena, "; see table \"%s\"", source->rejects_table)
                       : "",
                   &notices);
        note_count(arena, step->empty_rows, "empty", "", &notices);
        FOR_EACH (notice, &source->table.notices)
            name_list_add_once(arena, &notices, *notice);
        note_texts(arena, *node, &notices);
    }
    FOR_EACH (notice, &notices)
        command_tag_add_notice(tag, *notice);
}

const char *csv_rejects_table(const Command *command)
{
    if (command->bound.kind != BOUND_COPY_FROM)
        return NULL;
    const PlanNodeList nodes = csv_nodes(command);
    return nodes.count > 0 ? nodes.items[0]->csv.source->rejects_table : NULL;
}

Status csv_rejects_definition(Arena *arena, const char *name, AstStatement **out, Error *err)
{
    /* The name is parsed on its own, so that it cannot be anything else. */
    AstExpr *reference;
    if (parse_expression(arena, text_of(name), &reference, err) != STATUS_OK ||
        reference->kind != AST_COLUMN)
        return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "option \"rejects_table\" must be the name of a table");
    TRY(parse_statement(arena, text_of("CREATE TABLE IF NOT EXISTS t (" REJECTS_COLUMNS ")"), out,
                        err));
    (*out)->name = (AstName){.text = reference->name.text,
                             .schema = reference->qualifier.text,
                             .is_quoted = reference->name.is_quoted};
    return STATUS_OK;
}

typedef struct Rejects {
    CsvSource *source;
    const char *table_name;
} Rejects;

static Status bind_rejects(Binder *binder, const void *context, BoundStatement *out)
{
    const Rejects *rejects = context;
    out->kind = BOUND_COPY_FROM;
    TRY(require_table(binder, &(AstName){.text = rejects->table_name}, out));
    const TableColumnList *columns = &out->table->columns;
    if (columns->count != CSV_REJECT_COLUMN_COUNT) {
        error_fill(binder->err, 0, SQLSTATE_DATATYPE_MISMATCH, "table \"%s\" cannot hold rejects",
                   out->table_name);
        return error_hint(binder->err, "Name a new table, or one with " REJECTS_COLUMNS ".");
    }
    NewRows rows = {make_csv_node(binder, rejects->source, CSV_GIVES_REJECTS),
                    .is_stored = expr_boolean(binder->arena, true)};
    for (size_t index = 0; index < CSV_REJECT_COLUMN_COUNT; index++) {
        const ColumnId column = plan_add_column(
            binder->plan, NULL, type_of(index == CSV_REJECT_LINE ? TYPE_BIGINT : TYPE_TEXT));
        const Expr *value = plan_column_expr(binder->plan, column);
        TRY(cast_for_column(binder, &columns->items[index], 0, &value));
        LIST_APPEND(binder->arena, &rows.node->csv.columns, column);
        LIST_APPEND(binder->arena, &rows.values, value);
    }
    LoadNode *load;
    return load_new_rows(binder, out->table, rows, &load);
}

static Status load_rejects(Command *command, bool has_any, Error *err)
{
    if (!has_any)
        return command->bind(command, err);
    return command_load_and_edit(command, (TableEdit){.kind = EDIT_CHANGE}, err);
}

Status csv_store_rejects(const Command *copy, const char *table_name, Error *err)
{
    const PlanNodeList nodes = csv_nodes(copy);
    assert(nodes.count == 1);
    const PlanNode *node = nodes.items[0];
    Rejects rejects = {node->csv.source, table_name};
    Command command;
    command_begin_inner(&command, copy->session, copy->arena, command_bind_custom,
                        &(CustomPlan){bind_rejects, &rejects});
    const Status status =
        load_rejects(&command, copy->statistics.steps.items[node->id].bad_rows > 0, err);
    command_end(&command);
    return status;
}
