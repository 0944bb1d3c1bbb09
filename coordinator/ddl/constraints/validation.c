#include "coordinator/ddl/constraints/validation.h"

#include "common/types/duplicate_key.h"
#include "coordinator/bind/plan_build.h"
#include "coordinator/bind/queries/query.h"
#include "coordinator/ddl/constraints/expressions.h"

typedef struct Search {
    Arena *arena;
    const Table *rows;
    const OrdinalList *shown; /* the columns of `rows` that describe the one found */
    const ConstraintDefinition *constraint;
    const Link *link;
    const ParentKeys *keys;
    const char *found; /* such as "(a)=(1)", or NULL */
} Search;

KeyedRows keyed_rows(Binder *binder, const Relation *relation, const OrdinalList *ordinals)
{
    KeyedRows rows = {.node = relation->node};
    FOR_EACH (ordinal, ordinals)
        LIST_APPEND(binder->arena, &rows.keys, relation->columns.items[*ordinal].column);
    return rows;
}

static KeyedRows scan_keys(Binder *binder, const Table *table, const OrdinalList *ordinals)
{
    const Relation relation = scan_table(binder, table, table->name);
    return keyed_rows(binder, &relation, ordinals);
}

Status join_by_keys(Binder *binder, JoinKind kind, KeyedRows *left, const KeyedRows *right)
{
    assert(right->keys.count >= left->keys.count);
    ExprList conditions = {0};
    for (size_t key = 0; key < left->keys.count; key++) {
        const Expr *equality;
        TRY(build_compare(
            binder->arena, COMPARE_EQUAL, plan_column_expr(binder->plan, left->keys.items[key]),
            plan_column_expr(binder->plan, right->keys.items[key]), 0, &equality, binder->err));
        LIST_APPEND(binder->arena, &conditions, equality);
    }
    left->node = make_join(binder, kind, left->node, right->node, &conditions);
    return STATUS_OK;
}

Status bind_parent_keys(Binder *binder, const Link *link, const ParentKeys *keys, KeyedRows *out)
{
    const OrdinalList *ordinals = &link->reference->parent_columns;
    if (keys->rows != NULL) {
        *out = scan_keys(binder, keys->rows, ordinals);
        if (keys->unless_in == NULL)
            return STATUS_OK;
        const KeyedRows kept = scan_keys(binder, keys->unless_in, ordinals);
        return join_by_keys(binder, JOIN_ANTI, out, &kept);
    }
    *out = (KeyedRows){.node = plan_node_new(binder->plan, PLAN_VALUES, NULL, NULL)};
    ValuesNode *values = &out->node->values;
    for (size_t place = 0; place < keys->width; place++) {
        const TableColumn *column =
            &link->parent->columns.items[ordinals->items[place % ordinals->count]];
        LIST_APPEND(binder->arena, &values->columns,
                    plan_add_column(binder->plan, column->name, column->type));
    }
    values->row_count = keys->listed_count;
    values->values =
        arena_copy(binder->arena, keys->listed, keys->listed_count * keys->width * sizeof(Value));
    LIST_EXTEND(binder->arena, &out->keys, &values->columns);
    return STATUS_OK;
}

static Status give_first_row(Binder *binder, KeyedRows rows, BoundStatement *out)
{
    PlanNode *first = make_limit(binder, rows.node, (LimitNode){.limit = 1});
    binder->plan->root = plan_node_new(binder->plan, PLAN_RESULT, first, NULL);
    binder->plan->root->outputs = rows.keys;
    out->kind = BOUND_QUERY;
    return STATUS_OK;
}

static Status note_row(void *context, const Batch *rows, bool *is_done, Error *err)
{
    (void)err;
    Search *search = context;
    *is_done = true;
    KeyValue *keys = ARENA_ARRAY(search->arena, KeyValue, rows->column_count);
    for (size_t key = 0; key < rows->column_count; key++) {
        const TableColumn *column = &search->rows->columns.items[search->shown->items[key]];
        keys[key] = (KeyValue){column->name, column->type, vector_value(&rows->columns[key], 0)};
    }
    search->found = key_describe(search->arena, keys, rows->column_count);
    return STATUS_OK;
}

static Status run_search(Session *session, CustomBinder *bind, Search *search, Error *err)
{
    return command_run_inner(session, search->arena, bind, note_row, search, err);
}

static Status bind_null_search(Binder *binder, const void *context, BoundStatement *out)
{
    const Search *search = context;
    KeyedRows rows = scan_keys(binder, search->rows, search->shown);
    const Expr *value = plan_column_expr(binder->plan, rows.keys.items[0]);
    rows.node = make_filter(binder, rows.node, expr_is_null(binder->arena, value));
    return give_first_row(binder, rows, out);
}

Status validate_required(Session *session, Arena *arena, const Table *rows, uint32_t ordinal,
                         Error *err)
{
    const TableColumn *column = &rows->columns.items[ordinal];
    Search search = {arena, rows, .shown = &(OrdinalList){&ordinal, 1, 1}};
    if (column->statistics.null_count > 0)
        TRY(run_search(session, bind_null_search, &search, err));
    if (search.found == NULL)
        return STATUS_OK;
    return error_set(err, SQLSTATE_NOT_NULL_VIOLATION,
                     "column \"%s\" of table \"%s\" contains null values", column->name,
                     rows->name);
}

static Status bind_check_search(Binder *binder, const void *context, BoundStatement *out)
{
    const Search *search = context;
    KeyedRows rows = scan_keys(binder, search->rows, search->shown);
    const Expr *violation;
    TRY(bind_violation(binder, search->rows->definition, search->constraint,
                       &rows.node->scan.columns, &violation));
    rows.node = make_filter(binder, rows.node, violation);
    return give_first_row(binder, rows, out);
}

static Status validate_check(Session *session, Arena *arena, const Table *rows,
                             const ConstraintDefinition *check, Error *err)
{
    const OrdinalList first = {&(uint32_t){0}, 1, 1};
    Search search = {arena, rows, check->columns.count > 0 ? &check->columns : &first,
                     .constraint = check};
    TRY(run_search(session, bind_check_search, &search, err));
    if (search.found == NULL)
        return STATUS_OK;
    error_fill(err, 0, SQLSTATE_CHECK_VIOLATION,
               "a row of table \"%s\" violates check constraint \"%s\"", rows->name, check->name);
    return error_detail(err, "The row has %s.", search.found);
}

static Status bind_orphan_search(Binder *binder, const void *context, BoundStatement *out)
{
    const Search *search = context;
    KeyedRows children = scan_keys(binder, search->rows, search->shown);
    FOR_EACH (key, &children.keys) {
        const Expr *is_null = expr_is_null(binder->arena, plan_column_expr(binder->plan, *key));
        children.node = make_filter(binder, children.node, expr_not(binder->arena, is_null));
    }
    const KeyedRows parents =
        scan_keys(binder, search->link->parent, &search->link->reference->parent_columns);
    TRY(join_by_keys(binder, JOIN_ANTI, &children, &parents));
    return give_first_row(binder, children, out);
}

Status validate_constraint(Session *session, Arena *arena, const Table *rows,
                           const ConstraintDefinition *constraint, Error *err)
{
    if (constraint->kind == CONSTRAINT_CHECK)
        return validate_check(session, arena, rows, constraint, err);
    if (constraint->kind != CONSTRAINT_REFERENCES)
        return STATUS_OK;
    const Link link = {transaction_find_table_by_id(session->transaction, constraint->parent_id),
                       rows, constraint};
    Search search = {arena, rows, &constraint->columns, .link = &link};
    TRY(run_search(session, bind_orphan_search, &search, err));
    if (search.found == NULL)
        return STATUS_OK;
    error_fill(err, 0, SQLSTATE_FOREIGN_KEY_VIOLATION,
               "a row of table \"%s\" violates foreign key constraint \"%s\"", rows->name,
               constraint->name);
    return error_detail(err, "Key %s is not present in table \"%s\".", search.found,
                        link.parent->name);
}

static Status bind_child_search(Binder *binder, const void *context, BoundStatement *out)
{
    const Search *search = context;
    KeyedRows children = scan_keys(binder, search->rows, search->shown);
    KeyedRows parents;
    TRY(bind_parent_keys(binder, search->link, search->keys, &parents));
    TRY(join_by_keys(binder, JOIN_SEMI, &children, &parents));
    return give_first_row(binder, children, out);
}

Status validate_unreferenced(Session *session, Arena *arena, const Link *link,
                             const ParentKeys *keys, Error *err)
{
    Search search = {arena, link->child, &link->reference->columns, .link = link, .keys = keys};
    TRY(run_search(session, bind_child_search, &search, err));
    if (search.found == NULL)
        return STATUS_OK;
    error_fill(err, 0, SQLSTATE_FOREIGN_KEY_VIOLATION,
               "update or delete on table \"%s\" violates foreign key constraint \"%s\"",
               link->parent->name, link->reference->name);
    return error_detail(err, "Table \"%s\" still has a row with %s.", link->child->name,
                        search.found);
}
