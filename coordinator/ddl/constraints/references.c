#include "coordinator/ddl/constraints/references.h"

#include "coordinator/ddl/constraints/actions.h"
#include "coordinator/dml/run.h"

/* One edit of a table that has references, to it or from it. */
typedef struct Step {
    const Table *before;
    const ChangeNode *change; /* NULL if it only inserts */
    RowChanges rows;
    KeyFates *fates; /* for each of links_to; empty where no action needs them */
} Step;

struct Cascade {
    const Command *first;
    LIST(Step) steps;
};

static bool has_references(const TableDefinition *definition)
{
    FOR_EACH (constraint, &definition->constraints)
        if (constraint->kind == CONSTRAINT_REFERENCES)
            return true;
    return definition->child_ids.count > 0;
}

static bool assigns(const Step *step, const OrdinalList *columns)
{
    return step->change != NULL && ordinals_overlap(&step->change->assigned, columns);
}

static bool needs_fates(const Step *step, const ConstraintDefinition *reference)
{
    return (reference->on_update != ACTION_NONE && assigns(step, &reference->parent_columns)) ||
           (reference->on_delete != ACTION_NONE && step->change->deletes &&
            step->change->verb == VERB_MERGE);
}

Status references_before_edit(Command *command, Error *err)
{
    const BoundStatement *bound = &command->bound;
    if (bound->table == NULL || !has_references(bound->table->definition) ||
        bound->kind == BOUND_CREATE_TABLE_AS || bound->kind == BOUND_REWRITE)
        return STATUS_OK;
    Arena *arena = command->arena;
    Step step = {.before = bound->table, .change = change_of_plan(bound->plan)};
    if (step.change != NULL) {
        const LinkList links = links_to(command->session->transaction, arena, step.before->id);
        step.fates = ARENA_ZEROED(arena, KeyFates, links.count);
        for (size_t index = 0; index < links.count; index++)
            if (needs_fates(&step, links.items[index].reference))
                TRY(list_key_fates(command, &links.items[index], &step.fates[index], err));
    }
    if (command->cascade == NULL) {
        command->cascade = ARENA_NEW(arena, Cascade);
        command->cascade->first = command;
    }
    LIST_APPEND(arena, &command->cascade->steps, step);
    return STATUS_OK;
}

static Status act(const Command *command, Action action, Error *err)
{
    if (action.kind == ACTION_NONE || (action.keys.rows == NULL && action.keys.listed_count == 0))
        return STATUS_OK;
    /* An earlier action may have changed it. */
    action.link.child =
        transaction_find_table_by_id(command->session->transaction, action.link.child->id);
    if (action.kind == ACTION_RESTRICT)
        return validate_unreferenced(command->session, command->arena, &action.link, &action.keys,
                                     err);
    if (action.link.child->row_count == 0)
        return STATUS_OK;
    return run_inner_change(command, bind_action, &action, err);
}

static Status follow_step(const Command *command, Step step, Error *err)
{
    if (step.rows.deleted.count == 0)
        return STATUS_OK;
    const LinkList links = links_to(command->session->transaction, command->arena, step.before->id);
    for (size_t index = 0; index < links.count; index++) {
        const Link link = links.items[index];
        KeyFates fates = step.fates[index];
        /* A DELETE brings no key back, so the last check is all that RESTRICT needs. */
        if (step.change->verb == VERB_DELETE && link.reference->on_delete != ACTION_RESTRICT)
            fates.deleted.rows =
                table_restrict_to_rows(command->arena, step.before, &step.rows.deleted);
        TRY(act(command, (Action){link, fates.deleted, link.reference->on_delete, false}, err));
        TRY(act(command, (Action){link, fates.updated, link.reference->on_update, true}, err));
    }
    return STATUS_OK;
}

static Status check_added(Session *session, Arena *arena, const RowChanges *rows,
                          const ConstraintDefinition *reference, Error *err)
{
    if (rows->added.count == 0)
        return STATUS_OK;
    const Table *table = transaction_find_table_by_id(session->transaction, rows->table_id);
    return validate_constraint(session, arena, table_restrict_to_rows(arena, table, &rows->added),
                               reference, err);
}

static Status check_deleted(Session *session, Arena *arena, const Table *before,
                            const RowChanges *rows, const Link *link, Error *err)
{
    const ParentKeys keys = {.rows = table_restrict_to_rows(arena, before, &rows->deleted),
                             .unless_in = link->parent};
    return validate_unreferenced(session, arena, link, &keys, err);
}

/* Whether the step's action has left no row that refers to a key that it deleted. */
static bool has_cleared(const Step *step, const ConstraintDefinition *reference)
{
    return step->change->verb == VERB_DELETE &&
           (reference->on_delete == ACTION_CASCADE || reference->on_delete == ACTION_SET_NULL);
}

static Status check_step(Session *session, Arena *arena, const Step *step, Error *err)
{
    const bool inserts = step->change == NULL || step->change->inserts;
    FOR_EACH (constraint, &step->before->definition->constraints)
        if (constraint->kind == CONSTRAINT_REFERENCES &&
            (inserts || assigns(step, &constraint->columns)))
            TRY(check_added(session, arena, &step->rows, constraint, err));
    if (step->change == NULL || step->rows.deleted.count == 0)
        return STATUS_OK;
    const LinkList links = links_to(session->transaction, arena, step->before->id);
    FOR_EACH (link, &links)
        if ((step->change->deletes || assigns(step, &link->reference->parent_columns)) &&
            !has_cleared(step, link->reference))
            TRY(check_deleted(session, arena, step->before, &step->rows, link, err));
    return STATUS_OK;
}

Status references_after_edit(Command *command, size_t savepoint, Error *err)
{
    Cascade *cascade = command->cascade;
    if (cascade == NULL)
        return STATUS_OK;
    const RowChangesList changes =
        transaction_row_changes(command->session->transaction, command->arena, savepoint);
    if (changes.count > 0)
        cascade->steps.items[cascade->steps.count - 1].rows = changes.items[0];
    if (cascade->first != command)
        return STATUS_OK;
    for (size_t index = 0; index < cascade->steps.count; index++)
        TRY(follow_step(command, cascade->steps.items[index], err));
    FOR_EACH (step, &cascade->steps)
        TRY(check_step(command->session, command->arena, step, err));
    return STATUS_OK;
}

Status references_check_commit(Session *session, Arena *arena, const RowChanges *changes,
                               Error *err)
{
    Transaction *transaction = session->transaction;
    const Table *table = transaction_find_table_by_id(transaction, changes->table_id);
    if (table == NULL)
        return STATUS_OK;
    FOR_EACH (constraint, &table->definition->constraints)
        if (constraint->kind == CONSTRAINT_REFERENCES &&
            transaction_was_overtaken_on(transaction, constraint->parent_id))
            TRY(check_added(session, arena, changes, constraint, err));
    const LinkList links = links_to(transaction, arena, table->id);
    FOR_EACH (link, &links)
        if (changes->deleted.count > 0 &&
            transaction_was_overtaken_on(transaction, link->child->id))
            TRY(check_deleted(session, arena, transaction_find_original(transaction, table->id),
                              changes, link, err));
    return STATUS_OK;
}

Status references_check_arrivals(Session *session, Arena *arena, const Table *rows, Error *err)
{
    for (uint32_t ordinal = 0; ordinal < rows->columns.count; ordinal++)
        if (rows->columns.items[ordinal].is_required)
            TRY(validate_required(session, arena, rows, ordinal, err));
    FOR_EACH (constraint, &rows->definition->constraints) {
        if (constraint->kind == CONSTRAINT_REFERENCES)
            TRY(links_hold_table(session->transaction, constraint->parent_id, err));
        TRY(validate_constraint(session, arena, rows, constraint, err));
    }
    return STATUS_OK;
}

Status references_check_children(Session *session, Arena *arena, uint32_t parent_id, Error *err)
{
    const LinkList links = links_to(session->transaction, arena, parent_id);
    FOR_EACH (link, &links) {
        TRY(links_hold_table(session->transaction, link->child->id, err));
        TRY(validate_constraint(session, arena, link->child, link->reference, err));
    }
    return STATUS_OK;
}
