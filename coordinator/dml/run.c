#include "coordinator/dml/run.h"

#include "coordinator/dml/patching.h"
#include "coordinator/dml/placement.h"
#include "coordinator/session/session_state.h"

Status run_change(Command *command, Error *err)
{
    const PlanNode *load = command->bound.plan->root;
    while (load->kind != PLAN_LOAD)
        load = load->inputs.items[0];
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

Status run_truncate(Command *command, Error *err)
{
    FOR_EACH (name, &command->bound.table_names)
        TRY(transaction_truncate(command->session->transaction, *name, err));
    return STATUS_OK;
}
