/* group_exporter.c: exports a format with row groups, which are to be full whatever the sizes of
 * the input's granules.
 *
 * A server collects a run of rows with one sequence, and lines it up. Runs whose turn has come are
 * cut into groups, which any server encodes. A server that is too far ahead to hold its run encodes
 * it at once, and lines up a mark that ends the group before. The file's tail lists the groups in
 * order, so they are written as they are finished. */
#include "common/memory.h"
#include "common/vectors/row_buffer.h"
#include "worker/export/lineup.h"
#include "worker/export/ordered_file.h"

#include <pthread.h>

enum { RUN_COLUMN_BYTES = 1024 }; /* about what a column takes before it has any rows */

typedef struct Run {
    LineupEntry entry;
    RowBuffer *rows; /* NULL for a mark */
    RowPlace place;
    size_t bytes;
    size_t grouped_count; /* its first rows, which groups have taken */
    atomic_size_t users;  /* those groups, and one more until it has no rows left */
} Run;

typedef struct Slice {
    Run *run;
    size_t first, count;
} Slice;

/* A zeroed group is empty. */
typedef struct Group {
    Buffer slices;
    size_t row_count, bytes;
} Group;

typedef struct GroupServer {
    RowBuffer *rows; /* of its next run, or NULL */
    RowPlace place;  /* of those */
} GroupServer;

typedef struct GroupExporter {
    const ExportJob *job;
    OrderedFile *file;
    GroupServer *servers;

    pthread_mutex_t lock; /* for the rest */
    Lineup lineup;
    size_t held_bytes; /* of the runs in the lineup */
    Run *cut_run;      /* taken from the lineup, with rows that are in no group yet */
    Group filling;
} GroupExporter;

static void *create(const ExportJob *job)
{
    Operator *op = job->op;
    GroupExporter *exporter = ARENA_NEW(op->arena, GroupExporter);
    exporter->job = job;
    exporter->file = ordered_file_create(job);
    exporter->servers = ARENA_ZEROED(op->arena, GroupServer, op->team_size);
    exporter->lineup = lineup_create(op->arena, op->team_size);
    pthread_mutex_init(&exporter->lock, NULL);
    return exporter;
}

static Run *run_create(RowBuffer *rows, RowPlace place, size_t bytes)
{
    Run *run = memory_allocate(sizeof(Run));
    *run = (Run){.rows = rows, .place = place, .bytes = bytes, .users = 1};
    return run;
}

static void run_release(Run *run)
{
    if (run == NULL || atomic_fetch_sub(&run->users, 1) > 1)
        return;
    row_buffer_destroy(run->rows);
    memory_free(run, sizeof(Run));
}

/* Takes up to `most` rows from the run, and returns the run unless that leaves it none. */
static Run *group_add(Group *group, Run *run, size_t most)
{
    const size_t run_rows = row_buffer_row_count(run->rows);
    const Slice slice = {run, run->grouped_count, MIN(run_rows - run->grouped_count, most)};
    buffer_append(&group->slices, &slice, sizeof slice);
    group->row_count += slice.count;
    group->bytes += run->bytes;
    run->grouped_count += slice.count;
    if (run->grouped_count == run_rows)
        return NULL;
    atomic_fetch_add(&run->users, 1);
    return run;
}

static void group_destroy(Group *group)
{
    const Slice *slices = (const Slice *)group->slices.bytes;
    for (size_t index = 0; index < group->slices.length / sizeof(Slice); index++)
        run_release(slices[index].run);
    buffer_destroy(&group->slices);
}

/* Takes the group, on failure too. */
static Status write_group(GroupExporter *exporter, const Server *server, Group group, Error *err)
{
    Arena views = {0};
    const Slice *slices = (const Slice *)group.slices.bytes;
    for (size_t index = 0; index < group.slices.length / sizeof(Slice); index++) {
        const Slice slice = slices[index];
        const Batch whole = row_buffer_view(slice.run->rows, &views);
        const Batch rows = batch_slice(&views, &whole, slice.first, slice.count);
        encoder_add(exporter->job->encoders[server->index], &rows);
    }
    const RowPlace place = {slices->run->place.sequence, slices->run->place.row + slices->first};
    const Status status = ordered_file_add(exporter->file, server, place, err);
    arena_destroy(&views);
    group_destroy(&group);
    return status;
}

/* Under the lock. Says whether the group that is filling is now complete. */
static bool fill_group(GroupExporter *exporter)
{
    const ExportJob *job = exporter->job;
    Group *group = &exporter->filling;
    while (group->row_count < job->node->group_rows && group->bytes < job->server_bytes) {
        Run *run = exporter->cut_run;
        if (run == NULL) {
            run = lineup_take(&exporter->lineup);
            if (run == NULL)
                return false;
            exporter->held_bytes -= run->bytes;
        }
        if (run->rows != NULL) {
            exporter->cut_run = group_add(group, run, job->node->group_rows - group->row_count);
            continue;
        }
        run_release(run);
        if (group->row_count > 0)
            break;
    }
    return true;
}

static Status write_full_groups(GroupExporter *exporter, const Server *server, Error *err)
{
    for (;;) {
        pthread_mutex_lock(&exporter->lock);
        const bool is_full = fill_group(exporter);
        const Group group = exporter->filling;
        if (is_full)
            exporter->filling = (Group){0};
        pthread_mutex_unlock(&exporter->lock);
        if (!is_full)
            return STATUS_OK;
        TRY(write_group(exporter, server, group, err));
    }
}

/* Lines up the server's rows, if it has any. Those that it gets next have `next_sequence`. */
static Status end_run(GroupExporter *exporter, const Server *server, uint64_t next_sequence,
                      Error *err)
{
    const ExportJob *job = exporter->job;
    GroupServer *own = &exporter->servers[server->index];
    Run *run = NULL;
    if (own->rows != NULL) {
        run = run_create(own->rows, own->place,
                         row_buffer_bytes(own->rows) + job->node->columns.count * RUN_COLUMN_BYTES);
        own->place.row += row_buffer_row_count(own->rows);
        own->rows = NULL;
    }
    if (next_sequence != own->place.sequence)
        own->place = (RowPlace){next_sequence, 0};

    pthread_mutex_lock(&exporter->lock);
    Lineup *lineup = &exporter->lineup;
    const bool is_too_early = run != NULL && !lineup_is_due(lineup, server->index) &&
                              exporter->held_bytes > job->server_bytes * lineup->lane_count;
    Run *lined_up = is_too_early ? run_create(NULL, run->place, 0) : run;
    if (lined_up != NULL) {
        exporter->held_bytes += lined_up->bytes;
        lineup_add(lineup, server->index, &lined_up->entry);
    }
    lineup->lanes[server->index].sequence = next_sequence;
    pthread_mutex_unlock(&exporter->lock);

    if (is_too_early) {
        Group alone = {0};
        group_add(&alone, run, SIZE_MAX);
        TRY(write_group(exporter, server, alone, err));
    }
    return write_full_groups(exporter, server, err);
}

static Status consume(void *context, Server *server, const Batch *batch, Error *err)
{
    GroupExporter *exporter = context;
    const ExportJob *job = exporter->job;
    GroupServer *own = &exporter->servers[server->index];
    if (batch->sequence != own->place.sequence)
        TRY(end_run(exporter, server, batch->sequence, err));
    for (size_t first = 0; first < batch->row_count;) {
        if (own->rows == NULL)
            own->rows = row_buffer_create(batch->column_count);
        const size_t room = job->node->group_rows - row_buffer_row_count(own->rows);
        const Batch rows = batch_slice(operator_scratch(job->op, server), batch, first,
                                       MIN(batch->row_count - first, room));
        row_buffer_append(own->rows, &rows);
        first += rows.row_count;
        if (rows.row_count == room || row_buffer_bytes(own->rows) >= job->server_bytes)
            TRY(end_run(exporter, server, batch->sequence, err));
    }
    return STATUS_OK;
}

static Status finish(void *context, Server *server, Error *err)
{
    GroupExporter *exporter = context;
    TRY(end_run(exporter, server, LINEUP_FINISHED, err));
    TRY(operator_barrier(exporter->job->op, server, err));
    if (server->index == 0 && exporter->filling.row_count > 0) {
        const Group last = exporter->filling;
        exporter->filling = (Group){0};
        TRY(write_group(exporter, server, last, err));
    }
    return ordered_file_finish(exporter->file, server, err);
}

static void destroy(void *context)
{
    GroupExporter *exporter = context;
    lineup_finish(&exporter->lineup);
    for (Run *run; (run = lineup_take(&exporter->lineup)) != NULL;)
        run_release(run);
    run_release(exporter->cut_run);
    group_destroy(&exporter->filling);
    for (size_t index = 0; index < exporter->lineup.lane_count; index++)
        row_buffer_destroy(exporter->servers[index].rows);
    ordered_file_destroy(exporter->file);
    pthread_mutex_destroy(&exporter->lock);
}

const ExporterOps group_exporter_ops = {create, consume, finish, destroy};
