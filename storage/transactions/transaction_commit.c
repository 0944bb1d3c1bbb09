/* transaction_commit.c: conflicts, claims and the end of a transaction. */
#include "storage/transactions/transaction_state.h"

#include "common/object_name.h"
#include "storage/transactions/temporary_objects.h"

/* All that a transaction did to one table or entry. */
typedef struct Deed {
    uint32_t id;
    unsigned effects;
    const char *name;
    RowSet touched;
} Deed;
typedef LIST(Deed) DeedList;

static Deed *find_deed(Arena *arena, DeedList *deeds, const StagedChange *change)
{
    for (size_t index = deeds->count; index-- > 0;)
        if (deeds->items[index].id == change->id)
            return &deeds->items[index];
    LIST_APPEND(arena, deeds, (Deed){.id = change->id, .name = change->name});
    return &deeds->items[deeds->count - 1];
}

static DeedList list_deeds(Transaction *transaction)
{
    DeedList deeds = {0};
    FOR_EACH (change, &transaction->staged) {
        if (object_is_temporary(change->name))
            continue;
        Deed *deed = find_deed(&transaction->arena, &deeds, change);
        deed->effects |= change->effects;
        row_set_unpack(&transaction->arena, change->touched, &deed->touched);
    }
    return deeds;
}

static unsigned effects_of_others(const Transaction *transaction, uint32_t id)
{
    return footprints_effects(transaction->snapshot->last_footprint, id);
}

static Status refuse_commit(const char *name, const char *detail, Error *err)
{
    error_fill(err, 0, SQLSTATE_SERIALIZATION_FAILURE,
               "could not commit: another transaction has changed \"%s\"", name);
    error_fill_detail(err, "%s", detail);
    return error_hint(err, "Nothing was changed. Run the transaction again.");
}

/* Adds to `records` what must come before the transaction's own. */
static Status judge_deed(Transaction *transaction, const Deed *deed, TextList *records, Error *err)
{
    const unsigned theirs = effects_of_others(transaction, deed->id);
    const bool is_exclusive = (deed->effects & EFFECT_EXCLUSIVE) != 0;
    if ((theirs & EFFECT_EXCLUSIVE) != 0)
        return refuse_commit(deed->name, "It was altered, replaced or dropped.", err);
    if (is_exclusive && (theirs & EFFECT_CHANGES_ROWS) != 0)
        return refuse_commit(deed->name, "This transaction's DDL has not seen that change.", err);
    if (footprints_touch(transaction->snapshot->last_footprint, deed->id, &deed->touched))
        return refuse_commit(deed->name, "Both updated or deleted the same row.", err);
    if (is_exclusive && theirs != 0)
        LIST_APPEND(
            &transaction->arena, records,
            object_image(&transaction->arena, catalog_find_id(transaction->snapshot, deed->id)));
    return STATUS_OK;
}

static Status rebase(Transaction *transaction, const Catalog *latest, const DeedList *deeds,
                     TextList *records, Error *err)
{
    FOR_EACH (deed, deeds)
        TRY(judge_deed(transaction, deed, records, err));
    catalog_release(transaction->changed);
    transaction->changed =
        catalog_with_temporary(latest, transaction->has_temporary ? *transaction->temporary : NULL);
    bool fits = true;
    FOR_EACH (image, records)
        fits = fits && catalog_apply(transaction->changed, *image, &transaction->scratch);
    FOR_EACH (change, &transaction->staged) {
        arena_reset(&transaction->scratch);
        if (!fits || !catalog_apply(transaction->changed, change->record, &transaction->scratch))
            return refuse_commit(change->name,
                                 "It took the name, changed the schema, or moved the rows.", err);
    }
    return transaction->check != NULL ? transaction->check(transaction->check_context, err)
                                      : STATUS_OK;
}

/* Puts the transaction's catalog on top of the latest, and gives the record that logs that. */
static Status prepare_commit(Transaction *transaction, const Catalog *latest, const DeedList *deeds,
                             Text *record, Error *err)
{
    TextList records = {0};
    if (latest != transaction->snapshot)
        TRY(rebase(transaction, latest, deeds, &records, err));
    FOR_EACH (change, &transaction->staged)
        if (!object_is_temporary(change->name))
            LIST_APPEND(&transaction->arena, &records, change->record);
    FOR_EACH (deed, deeds)
        footprint_append(&transaction->changed->last_footprint, deed->id, deed->effects,
                         row_set_pack(&transaction->scratch, &deed->touched));
    *record = database_pack_commit(transaction->database, &transaction->arena, &records);
    return STATUS_OK;
}

static Catalog *take_temporary(Transaction *transaction)
{
    return transaction->has_temporary ? catalog_take_temporary(transaction->changed) : NULL;
}

static void keep_temporary(Transaction *transaction, Catalog *temporary)
{
    if (!transaction->has_temporary)
        return;
    catalog_release(*transaction->temporary);
    *transaction->temporary = temporary;
}

static Status commit_changes(Transaction *transaction, Error *err)
{
    TRY(database_check_writable(transaction->database, err));
    GroupCommit *commits = transaction->database->commits;
    const DeedList deeds = list_deeds(transaction);
    if (deeds.count == 0) {
        keep_temporary(transaction, take_temporary(transaction));
        return STATUS_OK;
    }
    Text record;
    if (prepare_commit(transaction, group_commit_enter(commits), &deeds, &record, err) !=
        STATUS_OK) {
        group_commit_leave(commits);
        group_commit_await(commits); /* so that a second try sees what this one lost to */
        return STATUS_FAILED;
    }
    Catalog *temporary = take_temporary(transaction);
    bool may_be_logged;
    const Status status =
        group_commit_finish(commits, record, transaction->changed, &may_be_logged, err);
    if (status == STATUS_OK)
        keep_temporary(transaction, temporary);
    else
        catalog_release(temporary);
    /* Files that the log may name are held for good, and left for the next opening to judge. */
    if (may_be_logged)
        transaction->files.count = 0;
    return status;
}

static uint32_t *find_claim(const Database *database, uint32_t table_id)
{
    uint32_t *claims = (uint32_t *)database->claims.bytes;
    for (size_t index = 0; index < database->claims.length / sizeof *claims; index++)
        if (claims[index] == table_id)
            return &claims[index];
    return NULL;
}

bool transaction_claim(Transaction *transaction, uint32_t table_id)
{
    FOR_EACH (claimed, &transaction->claims)
        if (*claimed == table_id)
            return true;
    Database *database = transaction->database;
    group_commit_enter(database->commits);
    const bool is_free = find_claim(database, table_id) == NULL &&
                         (effects_of_others(transaction, table_id) & EFFECT_REWRITES_EXTENTS) == 0;
    if (is_free) {
        buffer_append(&database->claims, &table_id, sizeof table_id);
        LIST_APPEND(&transaction->arena, &transaction->claims, table_id);
    }
    group_commit_leave(database->commits);
    return is_free;
}

static void give_up_claims(Transaction *transaction)
{
    if (transaction->claims.count == 0)
        return;
    Database *database = transaction->database;
    Buffer *claims = &database->claims;
    group_commit_enter(database->commits);
    FOR_EACH (table_id, &transaction->claims) {
        uint32_t *claim = find_claim(database, *table_id);
        assert(claim != NULL);
        claims->length -= sizeof *claim;
        *claim = *(const uint32_t *)(claims->bytes + claims->length);
    }
    group_commit_leave(database->commits);
}

void transaction_on_overtaken(Transaction *transaction, CommitCheck *check, void *context)
{
    transaction->check = check;
    transaction->check_context = context;
}

bool transaction_was_overtaken_on(const Transaction *transaction, uint32_t table_id)
{
    return (effects_of_others(transaction, table_id) & ~EFFECT_MOVES) != 0;
}

bool transaction_changes_keys(const Transaction *transaction)
{
    FOR_EACH (change, &transaction->staged) {
        const CatalogObject *object = (change->effects & EFFECT_CHANGES_ROWS) != 0
                                          ? catalog_find_id(transaction->changed, change->id)
                                          : NULL;
        if (object == NULL)
            continue;
        const TableDefinition *table = &object->description->definition;
        if (table->indexes.count + table->constraints.count + table->child_ids.count > 0)
            return true;
    }
    return false;
}

Status transaction_commit(Transaction *transaction, Error *err)
{
    const Status status =
        transaction->staged.count == 0 ? STATUS_OK : commit_changes(transaction, err);
    transaction_rollback(transaction);
    return status;
}

void transaction_rollback(Transaction *transaction)
{
    if (transaction == NULL)
        return;
    give_up_claims(transaction);
    transaction_end(transaction);
}
