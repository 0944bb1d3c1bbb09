#include "coordinator/ddl/constraints/actions.h"

#include "coordinator/bind/load.h"
#include "coordinator/dml/target.h"
#include "coordinator/px/plan_nodes.h"

typedef struct Listing {
    Arena *arena;
    const Plan *plan;
    LIST(Value) deleted, updated;
} Listing;

static Status take_fates(void *context, const Batch *rows, bool *is_done, Error *err)
{
    (void)err;
    Listing *listing = context;
    const Plan *plan = listing->plan;
    *is_done = false;
    for (size_t row = 0; row < rows->row_count; row++) {
        const bool is_deleted = !vector_value(&rows->columns[0], row).is_null;
        for (size_t column = 1; column < rows->column_count; column++) {
            Value value = vector_value(&rows->columns[column], row);
            if (type_class(plan_column_type(plan, plan->root->outputs.items[column])) ==
                    CLASS_TEXT &&
                !value.is_null)
                value.text = text_copy(listing->arena, value.text);
            LIST_APPEND(listing->arena, is_deleted ? &listing->deleted : &listing->updated, value);
        }
    }
    return STATUS_OK;
}

static Status bind_preview(Command *preview, Error *err)
{
    Command *original = preview->context;
    TRY(original->bind(original, err));
    preview->bound = original->bound;
    preview->bound.kind = BOUND_QUERY;
    preview->bound.explain = EXPLAIN_NONE;
    return STATUS_OK;
}

/* Whether a second run may give other rows. Limits and windows break ties as the rows arrive. */
static bool may_vary(const PlanNode *node)
{
    const bool is_limited = node->kind == PLAN_LIMIT ||
                            (node->kind == PLAN_SORT && node->sort.window.limit != NO_LIMIT);
    return plan_node_is_volatile(node) || node->kind == PLAN_WINDOW ||
           (is_limited && node->outputs.count > 0);
}

static Status refuse_varying_keys(Error *err)
{
    error_fill(
        err, 0, SQLSTATE_FEATURE_NOT_SUPPORTED,
        "choosing keys at random, by a limit or by a window is not supported where a foreign "
        "key has an ON UPDATE or ON DELETE action");
    return error_hint(err, "Put the chosen rows in a table first.");
}

static Status run_preview(Command *preview, Listing *listing, Error *err)
{
    TRY(command_prepare(preview, err));
    listing->plan = preview->bound.plan;
    const PlanNodeList nodes = plan_nodes(preview->bound.plan);
    FOR_EACH (node, &nodes)
        if (may_vary(*node))
            return refuse_varying_keys(err);
    return command_dispatch(preview, take_fates, listing, err);
}

Status list_key_fates(const Command *command, const Link *link, KeyFates *out, Error *err)
{
    Command original = *command;
    original.previewed_key = &link->reference->parent_columns;
    Listing listing = {.arena = command->arena};
    Command preview;
    command_begin_inner(&preview, command->session, command->arena, bind_preview, &original);
    const Status status = run_preview(&preview, &listing, err);
    command_end(&preview);
    const size_t width = 2 * original.previewed_key->count;
    out->deleted = (ParentKeys){.listed = listing.deleted.items,
                                .listed_count = listing.deleted.count / width,
                                .width = width};
    out->updated = (ParentKeys){.listed = listing.updated.items,
                                .listed_count = listing.updated.count / width,
                                .width = width};
    return status;
}

static Status bind_new_key(Binder *binder, const Action *action, const KeyedRows *parents,
                           const Expr **row)
{
    const OrdinalList *ordinals = &action->link.reference->columns;
    for (size_t key = 0; key < ordinals->count; key++) {
        const TableColumn *column = &action->link.child->columns.items[ordinals->items[key]];
        const Expr **value = &row[ordinals->items[key]];
        if (action->kind == ACTION_SET_NULL) {
            *value = expr_null(binder->arena, column->type);
        } else if (action->kind == ACTION_SET_DEFAULT) {
            TRY(bind_column_default(binder, column, value));
        } else {
            *value = plan_column_expr(binder->plan, parents->keys.items[ordinals->count + key]);
            TRY(cast_for_column(binder, column, 0, value));
        }
    }
    return STATUS_OK;
}

Status bind_action(Binder *binder, const void *context, BoundStatement *out)
{
    const Action *action = context;
    const bool cascades = action->kind == ACTION_CASCADE;
    const bool deletes = cascades && !action->follows_update;
    Target target;
    const Relation rows = target_scan(binder, action->link.child,
                                      deletes ? BOUND_DELETE : BOUND_UPDATE, &target, out);
    KeyedRows children = keyed_rows(binder, &rows, &action->link.reference->columns);
    KeyedRows parents;
    TRY(bind_parent_keys(binder, &action->link, &action->keys, &parents));
    TRY(join_by_keys(binder, cascades && !deletes ? JOIN_INNER : JOIN_SEMI, &children, &parents));
    const Expr *always = expr_boolean(binder->arena, true);
    if (deletes)
        return target_change(binder, &target,
                             (RequestedChanges){VERB_DELETE, children.node, .deletes = always});
    const Expr **updated = ARENA_ZEROED(binder->arena, const Expr *, target.columns.count);
    TRY(bind_new_key(binder, action, &parents, updated));
    return target_change(
        binder, &target,
        (RequestedChanges){VERB_UPDATE, children.node, .updates = always, .updated = updated});
}
