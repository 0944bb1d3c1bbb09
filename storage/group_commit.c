#include "storage/group_commit.h"

#include "common/memory.h"

/* It lies on its committer's stack, and is not touched once it is settled. */
typedef struct Pending {
    struct Pending *next;
    Text record;
    Catalog *catalog;
    Error *err;
    bool has_failed, may_be_logged;
} Pending;

typedef struct Group {
    Pending *first, *last;
    uint64_t count;
} Group;

struct GroupCommit {
    Checkpointer *checkpoint;
    void *context;

    pthread_mutex_t order_mutex; /* taken before `mutex` */
    Catalog *tip;

    pthread_mutex_t mutex; /* never held while waiting for the disk */
    pthread_cond_t changed;
    Catalog *published;
    uint64_t position;
    Group queue;
    uint64_t joined_count, settled_count; /* commits settle in the order that they joined */
    bool is_writing;

    /* For the thread that is writing. */
    CommitLog *log;
    Buffer records;
};

GroupCommit *group_commit_create(Catalog *catalog, CommitLog *log, Checkpointer *checkpoint,
                                 void *context)
{
    GroupCommit *commits = memory_allocate(sizeof *commits);
    *commits = (GroupCommit){.checkpoint = checkpoint,
                             .context = context,
                             .tip = catalog_retain(catalog),
                             .published = catalog,
                             .position = log == NULL ? 0 : commit_log_position(log),
                             .log = log};
    pthread_mutex_init(&commits->order_mutex, NULL);
    pthread_mutex_init(&commits->mutex, NULL);
    pthread_cond_init(&commits->changed, NULL);
    return commits;
}

void group_commit_destroy(GroupCommit *commits)
{
    if (commits == NULL)
        return;
    catalog_release(commits->tip);
    catalog_release(commits->published);
    buffer_destroy(&commits->records);
    pthread_cond_destroy(&commits->changed);
    pthread_mutex_destroy(&commits->mutex);
    pthread_mutex_destroy(&commits->order_mutex);
    memory_free(commits, sizeof *commits);
}

Catalog *group_commit_snapshot(GroupCommit *commits)
{
    pthread_mutex_lock(&commits->mutex);
    Catalog *catalog = catalog_retain(commits->published);
    pthread_mutex_unlock(&commits->mutex);
    return catalog;
}

uint64_t group_commit_position(GroupCommit *commits)
{
    pthread_mutex_lock(&commits->mutex);
    const uint64_t position = commits->position;
    pthread_mutex_unlock(&commits->mutex);
    return position;
}

Catalog *group_commit_enter(GroupCommit *commits)
{
    pthread_mutex_lock(&commits->order_mutex);
    return commits->tip;
}

void group_commit_leave(GroupCommit *commits)
{
    pthread_mutex_unlock(&commits->order_mutex);
}

static void replace_catalog(Catalog **place, Catalog *catalog)
{
    Catalog *previous = *place;
    *place = catalog_retain(catalog);
    catalog_release(previous);
}

static Status log_group(GroupCommit *commits, Group group, Error *err)
{
    if (commits->log == NULL)
        return STATUS_OK;
    commits->records.length = 0;
    for (const Pending *pending = group.first; pending != NULL; pending = pending->next)
        buffer_append(&commits->records, &pending->record, sizeof(Text));
    return commit_log_append(commits->log, (const Text *)commits->records.bytes, group.count, err);
}

/* The caller holds `mutex`. */
static void fail_group(GroupCommit *commits, Group group, const Error *cause, bool may_be_logged)
{
    for (Pending *pending = group.first; pending != NULL; pending = pending->next) {
        *pending->err = *cause;
        pending->has_failed = true;
        pending->may_be_logged = may_be_logged;
    }
    commits->settled_count += group.count;
}

/* It returns with `mutex` held, as the next two do. */
static void fail_all(GroupCommit *commits, Group written, const Error *cause, bool may_be_logged)
{
    pthread_mutex_lock(&commits->order_mutex);
    pthread_mutex_lock(&commits->mutex);
    fail_group(commits, written, cause, may_be_logged);
    fail_group(commits, commits->queue, cause, false);
    commits->queue = (Group){0};
    replace_catalog(&commits->tip, commits->published);
    footprint_drop_later(commits->tip->last_footprint);
    pthread_mutex_unlock(&commits->order_mutex);
}

static void publish(GroupCommit *commits, Group written)
{
    CommitLog *log = commits->log;
    pthread_mutex_lock(&commits->mutex);
    replace_catalog(&commits->published, written.last->catalog);
    commits->position = log == NULL ? 0 : commit_log_position(log);
    commits->settled_count += written.count;
    if (log == NULL || !commit_log_wants_checkpoint(log))
        return;
    pthread_cond_broadcast(&commits->changed);
    pthread_mutex_unlock(&commits->mutex);
    commits->checkpoint(commits->context, commits->published);
    pthread_mutex_lock(&commits->mutex);
}

static void write_queue(GroupCommit *commits)
{
    const Group group = commits->queue;
    commits->queue = (Group){0};
    commits->is_writing = true;
    pthread_mutex_unlock(&commits->mutex);

    const bool was_in_doubt = commits->log != NULL && commits->log->is_in_doubt;
    Error err;
    if (log_group(commits, group, &err) == STATUS_OK)
        publish(commits, group);
    else
        fail_all(commits, group, &err, !was_in_doubt && commits->log->is_in_doubt);
    commits->is_writing = false;
    pthread_cond_broadcast(&commits->changed);
}

Status group_commit_finish(GroupCommit *commits, Text record, Catalog *next, bool *may_be_logged,
                           Error *err)
{
    Pending pending = {.record = record, .catalog = next, .err = err};
    replace_catalog(&commits->tip, next);
    pthread_mutex_lock(&commits->mutex);
    Group *queue = &commits->queue;
    *(queue->last == NULL ? &queue->first : &queue->last->next) = &pending;
    queue->last = &pending;
    queue->count++;
    const uint64_t turn = ++commits->joined_count;
    pthread_mutex_unlock(&commits->order_mutex);

    while (commits->settled_count < turn) {
        if (commits->is_writing)
            pthread_cond_wait(&commits->changed, &commits->mutex);
        else
            write_queue(commits);
    }
    pthread_mutex_unlock(&commits->mutex);
    *may_be_logged = pending.may_be_logged;
    return pending.has_failed ? STATUS_FAILED : STATUS_OK;
}

void group_commit_await(GroupCommit *commits)
{
    pthread_mutex_lock(&commits->mutex);
    const uint64_t turn = commits->joined_count;
    while (commits->settled_count < turn)
        pthread_cond_wait(&commits->changed, &commits->mutex);
    pthread_mutex_unlock(&commits->mutex);
}
