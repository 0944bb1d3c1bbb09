#include "worker/sort/crew.h"

#include "common/memory.h"

Arena *crew_scratch(const Crew *crew)
{
    Arena *scratch = operator_scratch(crew->op, crew->server);
    arena_reset(scratch);
    return scratch;
}

Status crew_wait(Crew *crew, Error *err)
{
    TRY(statement_check(crew->op->statement, err));
    return crew->size > 1 ? operator_barrier(crew->op, crew->server, err) : STATUS_OK;
}

static Status exchange_notes(Crew *crew, CrewNote own, const CrewNote **all, Error *err)
{
    CrewNote *notes = crew->notes + crew->round++ % 2 * crew->size;
    notes[crew->index] = own;
    *all = notes;
    return crew_wait(crew, err);
}

Status crew_broadcast(Crew *crew, void **pointer, Error *err)
{
    const CrewNote *notes = NULL;
    TRY(exchange_notes(crew, (CrewNote){.pointer = *pointer}, &notes, err));
    *pointer = notes[0].pointer;
    return STATUS_OK;
}

Status crew_allocate(Crew *crew, size_t bytes, void **out, Error *err)
{
    *out = NULL;
    if (crew->index == 0) {
        TRY(memory_admit(bytes, err));
        *out = arena_allocate(crew->arena, bytes);
    }
    return crew_broadcast(crew, out, err);
}

Status crew_add_up(Crew *crew, UInt128 own, CrewSums *out, Error *err)
{
    const CrewNote *notes = NULL;
    TRY(exchange_notes(crew, (CrewNote){.number = own}, &notes, err));
    *out = (CrewSums){0};
    for (size_t index = 0; index < crew->size; index++) {
        out->before += index < crew->index ? notes[index].number : 0;
        out->total += notes[index].number;
    }
    return STATUS_OK;
}

/* After a failure others may still be sorting, so the operator frees crew->team_sort then. */
static Status sort_together(Crew *crew, const SortJob *job, Error *err)
{
    if (crew->index == 0)
        *crew->team_sort = team_sort_create(job, crew->size);
    TRY(crew_wait(crew, err));
    TRY(team_sort_run(*crew->team_sort, crew->op, crew->server, crew->sorter, err));
    TRY(crew_wait(crew, err));
    if (crew->index == 0) {
        team_sort_destroy(*crew->team_sort);
        *crew->team_sort = NULL;
    }
    return STATUS_OK;
}

Status crew_sort(Crew *crew, SortKeys keys, const Batch *view, const uint32_t **order, Error *err)
{
    KeyColumn *columns = NULL;
    SortJob job = {
        .key_count = keys.list->count, .row_count = view->row_count, .end_wanted = view->row_count};
    TRY(CREW_ARRAY(crew, job.order, job.row_count, err));
    *order = job.order;
    if (job.key_count == 0 || job.row_count < 2) {
        const Places share = crew_share_of(crew, job.row_count);
        for (size_t place = share.first; place < places_end(share); place++)
            job.order[place] = (uint32_t)place;
        return crew_wait(crew, err);
    }
    TRY(CREW_ARRAY(crew, columns, job.key_count, err));
    for (size_t key = crew->index; key < job.key_count; key += crew->size)
        columns[key] = sort_key_column(crew->arena, crew->sorter, keys, key, view);
    job.keys = columns;
    TRY(memory_admit(job.row_count * TEAM_SORT_ROW_BYTES, err));
    if (crew->size > 1)
        return sort_together(crew, &job, err);
    run_sorter_sort(crew->sorter, &job);
    return STATUS_OK;
}
