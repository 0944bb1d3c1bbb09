#include "coordinator/dml/upsert.h"

#include "common/object_name.h"
#include "coordinator/bind/load.h"
#include "coordinator/bind/plan_build.h"
#include "coordinator/bind/windows/steps.h"
#include "coordinator/dml/merge.h"

static const char proposed_name[] = "excluded";

static bool names_key(const Table *table, const AstNameList *names, const OrdinalList *key)
{
    FOR_EACH (ordinal, key) {
        bool is_named = false;
        FOR_EACH (name, names)
            is_named |= name_matches(name, table->columns.items[*ordinal].name);
        if (!is_named)
            return false;
    }
    return names->count == key->count;
}

static Status find_key(Binder *binder, const AstStatement *tree, const Table *table,
                       const OrdinalList **out)
{
    const AstNameList *names = &tree->dml.conflict_columns;
    const int32_t position = tree->dml.clauses.items[0].position;
    *out = NULL;
    FOR_EACH (index, &table->definition->indexes) {
        if (!index->is_unique || (names->count > 0 && !names_key(table, names, &index->columns)))
            continue;
        if (*out != NULL && names->count == 0)
            return bind_refuse(binder, position,
                               "ON CONFLICT without columns, in a table with several unique keys,");
        *out = &index->columns;
    }
    if (*out != NULL)
        return STATUS_OK;
    return bind_error(binder, position, INVALID_COLUMN_REFERENCE,
                      "table \"%s\" has no unique key that ON CONFLICT could mean", table->name);
}

/* The rows that the plan so far would store, with their defaults and in their columns' types. */
static Relation take_proposed_rows(Binder *binder)
{
    PlanNode *load = binder->plan->root;
    while (load->kind != PLAN_LOAD)
        load = load->inputs.items[0];
    Relation rows = {.node = load->inputs.items[0]};
    FOR_EACH (column, &load->load.columns)
        LIST_APPEND(binder->arena, &rows.columns,
                    (NamedColumn){.name = column->name, .column = column->source});
    return rows;
}

/* Proposed rows conflict with each other too, unless their key has a NULL. */
static void keep_one_per_key(Binder *binder, const OrdinalList *key, Relation *rows)
{
    Arena *arena = binder->arena;
    SortKeyList partition = {0};
    ExprList reasons = {0};
    FOR_EACH (ordinal, key) {
        assert(*ordinal < rows->columns.count);
        const ColumnId column = rows->columns.items[*ordinal].column;
        LIST_APPEND(arena, &partition, (SortKey){.column = column});
        LIST_APPEND(arena, &reasons, expr_is_null(arena, plan_column_expr(binder->plan, column)));
    }
    PlanNode *window = make_window(binder, rows->node, partition, (uint32_t)partition.count);
    LIST_APPEND(arena, &reasons,
                expr_compare(arena, COMPARE_EQUAL, add_rank(binder, window, WINDOW_ROW_NUMBER),
                             expr_integer(arena, 1)));
    rows->node = make_filter(binder, window, expr_connect(arena, EXPR_OR, &reasons));
}

static AstExpr *new_tree(Binder *binder, AstExpr tree)
{
    return arena_copy(binder->arena, &tree, sizeof tree);
}

static AstExpr *column_tree(Binder *binder, const char *table, const TableColumn *column)
{
    return new_tree(binder, (AstExpr){.kind = AST_COLUMN,
                                      .name = {.text = column->name, .is_quoted = true},
                                      .qualifier = {.text = table, .is_quoted = true}});
}

static AstExpr *keys_match(Binder *binder, const AstTable *target, const Table *table,
                           const OrdinalList *key)
{
    const char *alias =
        target->alias.name.text != NULL ? target->alias.name.text : object_own_name(table->name);
    AstExpr *all = new_tree(binder, (AstExpr){.kind = AST_AND});
    FOR_EACH (ordinal, key) {
        const TableColumn *column = &table->columns.items[*ordinal];
        AstExpr *equal = new_tree(binder, (AstExpr){AST_COMPARE, .comparison = COMPARE_EQUAL});
        LIST_APPEND(binder->arena, &equal->arguments, column_tree(binder, alias, column));
        LIST_APPEND(binder->arena, &equal->arguments, column_tree(binder, proposed_name, column));
        LIST_APPEND(binder->arena, &all->arguments, equal);
    }
    return all;
}

static AstStatement write_as_merge(Binder *binder, const AstStatement *tree, const Table *table,
                                   const OrdinalList *key)
{
    Arena *arena = binder->arena;
    AstStatement merge = {.kind = AST_STATEMENT_MERGE,
                          .name = tree->name,
                          .dml = {.target = tree->dml.target,
                                  .condition = keys_match(binder, tree->dml.target, table, key)}};
    const AstTable source = {AST_TABLE_NAMED, tree->name.position, .name.text = proposed_name};
    LIST_APPEND(arena, &merge.dml.sources, arena_copy(arena, &source, sizeof source));
    AstMergeClause insert = {AST_DO_INSERT, AST_NOT_MATCHED, .position = tree->name.position};
    FOR_EACH (column, &table->columns)
        LIST_APPEND(arena, &insert.values, column_tree(binder, proposed_name, column));
    LIST_APPEND(arena, &merge.dml.clauses, tree->dml.clauses.items[0]);
    LIST_APPEND(arena, &merge.dml.clauses, insert);
    return merge;
}

Status bind_upsert(Binder *binder, const AstStatement *tree, BoundStatement *out)
{
    TRY(bind_insert(binder, tree, out));
    const OrdinalList *key;
    TRY(find_key(binder, tree, out->table, &key));
    CommonTable proposed = {.name = proposed_name, .relation = take_proposed_rows(binder)};
    if (tree->dml.clauses.items[0].action == AST_DO_NOTHING)
        keep_one_per_key(binder, key, &proposed.relation);
    Scope outer = {.common_tables = {.items = &proposed, .count = 1}};
    const AstStatement merge = write_as_merge(binder, tree, out->table, key);
    TRY(bind_merge(binder, &outer, &merge, out));
    out->kind = BOUND_UPSERT;
    return STATUS_OK;
}
