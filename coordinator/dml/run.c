#include "coordinator/dml/run.h"

#include "coordinator/ddl/constraints/links.h"
#include "coordinator/dml/patching.h"
#include "coordinator/dml/placement.h"
#include "coordinator/px/plan_nodes.h"
#include "coordinator/session/session_state.h"

const ChangeNode *change_of_plan(const Plan *plan)
{
    return plan_find_step(plan, PLAN_LOAD)->load.change;
}

Status run_change(Command *command, Error *err)
{
    const PlanNode *load = plan_find_step(command->bound.plan, PLAN_LOAD);
    ChangeNode *change = load->load.change;
    change_note_order(load);
    /* RETURNING knows the updated rows by their new ids. */
    if (command->request == NULL || command->request->tree->dml.returning == NULL)
        change_allow_patches(command->session->transaction, change,
                             load->inputs.items[0]->estimated_rows);
    TableEdit edit = {.kind = EDIT_CHANGE, .refuses_repeats = change->verb != VERB_DELETE};
    TRY(command_load(command, &edit.reports, err));
    return command_edit(command, &edit, err);
}

Status run_inner_change(const Command *outer, CustomBinder *bind, void *context, Error *err)
{
    Command command;
    command_begin_inner(&command, outer->session, outer->arena, command_bind_custom,
                        &(CustomPlan){bind, context});
    command.cascade = outer->cascade;
    Status status = command_prepare(&command, err);
    if (status == STATUS_OK)
        status = run_change(&command, err);
    command_end(&command);
    return status;
}

Status run_truncate(Command *command, Error *err)
{
    TRY(links_widen_truncation(command->session->transaction, command->arena,
                               &command->bound.table_names, command->bound.cascades, err));
    FOR_EACH (name, &command->bound.table_names)
        TRY(transaction_truncate(command->session->transaction, *name, err));
    return STATUS_OK;
}
