#include "coordinator/upkeep/compaction.h"

#include "coordinator/session/rewrite.h"
#include "coordinator/upkeep/survey.h"

enum {
    CHEAP_ROWS = 128 * 1024,
    /* A chore may make another worth doing, and so may others' commits, without end. */
    MOST_ROUNDS = 4
};

typedef struct Compaction {
    Session *session;
    const char *name;
    Thoroughness thoroughness;
    Arena arena;       /* of a round */
    size_t place;      /* of the segment at hand: 0 for the rows, then the indexes */
    size_t done_count; /* of chores, in this round */
    bool has_left_work;
} Compaction;

static const Table *find_segment(const Compaction *compaction)
{
    const Table *table = transaction_find_table(compaction->session->transaction, compaction->name);
    if (table == NULL || compaction->place > table->indexes.count)
        return NULL;
    return compaction->place == 0 ? table : table->indexes.items[compaction->place - 1];
}

/* The chore's extents as the segment has them now, less any that have gone. */
static ExtentList find_extents(Arena *arena, const Table *segment, const Chore *chore)
{
    ExtentList found = {0};
    FOR_EACH (extent, &segment->extents) {
        const ExtentRef *wanted = &chore->extents.items[found.count];
        if (found.count < chore->extents.count && extent->file_id == wanted->file_id &&
            extent->index == wanted->index)
            LIST_APPEND(arena, &found, *extent);
    }
    return found;
}

/* A NULL chore moves the whole segment. */
static Status stage_chore(const Compaction *compaction, Arena *arena, const Chore *chore,
                          Error *err)
{
    Session *session = compaction->session;
    TRY(cancellation_check(&session->cancellation, err));
    const Table *rows = find_segment(compaction);
    if (rows != NULL && chore != NULL)
        rows = table_restrict_to_extents(arena, rows, find_extents(arena, rows, chore));
    if (rows == NULL || rows->extents.count == 0)
        return STATUS_OK;
    if (!transaction_claim(session->transaction,
                           transaction_find_table(session->transaction, compaction->name)->id))
        return error_set(err, SQLSTATE_SERIALIZATION_FAILURE,
                         "table \"%s\" cannot be compacted while another transaction updates it",
                         compaction->name);
    if (chore == NULL || !chore->are_dead)
        return rewrite_rows(session, arena, rows, EDIT_MOVE, err);
    const TableEdit edit = rewrite_edit(rows, EDIT_MOVE);
    uint64_t row_count;
    return transaction_edit(session->transaction, arena, compaction->name, &edit, &row_count, err);
}

static Status do_chore(Compaction *compaction, const Chore *chore, Error *err)
{
    Session *session = compaction->session;
    Arena arena = {0};
    session->transaction = transaction_begin_with(session->instance->database, &session->temporary);
    Status status = stage_chore(compaction, &arena, chore, err);
    if (status == STATUS_OK)
        status = transaction_commit(session->transaction, err);
    else
        transaction_rollback(session->transaction);
    session->transaction = NULL;
    arena_destroy(&arena);
    return status;
}

static Status look_at_segment(Compaction *compaction, bool *exists, Survey *survey, Error *err)
{
    Session *session = compaction->session;
    session->transaction = transaction_begin_with(session->instance->database, &session->temporary);
    const Table *segment = find_segment(compaction);
    *exists = segment != NULL;
    const Status status = segment == NULL || compaction->thoroughness == COMPACT_FULL
                              ? STATUS_OK
                              : survey_segment(session->transaction, &compaction->arena, segment,
                                               session->settings.extent_rows, survey, err);
    transaction_rollback(session->transaction);
    session->transaction = NULL;
    return status;
}

static Status do_chores(Compaction *compaction, const Survey *survey, Error *err)
{
    if (compaction->thoroughness == COMPACT_FULL)
        return do_chore(compaction, NULL, err);
    const bool does_all = compaction->thoroughness == COMPACT_OWED || survey->is_urgent;
    FOR_EACH (chore, &survey->chores) {
        if (!does_all && !chore->are_dead && chore->row_count > CHEAP_ROWS) {
            compaction->has_left_work = true;
            continue;
        }
        TRY(do_chore(compaction, chore, err));
        compaction->done_count++;
    }
    return STATUS_OK;
}

static Status run_round(Compaction *compaction, Error *err)
{
    compaction->done_count = 0;
    compaction->has_left_work = false;
    for (compaction->place = 0;; compaction->place++) {
        bool exists;
        Survey survey = {0};
        TRY(look_at_segment(compaction, &exists, &survey, err));
        if (!exists)
            return STATUS_OK;
        TRY(do_chores(compaction, &survey, err));
    }
}

Status compact_table(Session *session, const char *name, Thoroughness thoroughness, bool *is_done,
                     Error *err)
{
    assert(session->transaction == NULL);
    Compaction compaction = {.session = session, .name = name, .thoroughness = thoroughness};
    Status status;
    unsigned round_count = 0;
    do {
        status = run_round(&compaction, err);
        arena_reset(&compaction.arena);
    } while (status == STATUS_OK && compaction.done_count > 0 && ++round_count < MOST_ROUNDS);
    arena_destroy(&compaction.arena);
    *is_done = status == STATUS_OK && !compaction.has_left_work && compaction.done_count == 0;
    return status;
}
