#include "storage/log/group_commit.h"

#include "common/memory.h"

#include <semaphore.h>

/* It lies on its committer's stack, and is not touched once that has been woken as settled. */
typedef struct Pending {
    struct Pending *next;
    Text record;
    Catalog *catalog;
    Error *err;
    bool is_settled, has_failed, may_be_logged;
    sem_t wake; /* posted once: when it is settled, or else when it is to write the queue */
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

    pthread_mutex_t mutex;  /* never held while waiting for the disk */
    pthread_cond_t changed; /* for group_commit_await */
    Catalog *published;
    uint64_t position;
    Group queue;
    uint64_t joined_count, settled_count; /* commits settle in the order that they joined */
    bool is_writing;                      /* or somebody has been woken to */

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

static void fail_group(Group group, const Error *cause, bool may_be_logged)
{
    for (Pending *pending = group.first; pending != NULL; pending = pending->next) {
        *pending->err = *cause;
        pending->has_failed = true;
        pending->may_be_logged = may_be_logged;
    }
}

/* The queue fails too, and joins *written. */
static void fail_all(GroupCommit *commits, Group *written, const Error *cause, bool may_be_logged)
{
    pthread_mutex_lock(&commits->order_mutex);
    pthread_mutex_lock(&commits->mutex);
    fail_group(*written, cause, may_be_logged);
    fail_group(commits->queue, cause, false);
    written->last->next = commits->queue.first;
    commits->settled_count += written->count + commits->queue.count;
    commits->queue = (Group){0};
    replace_catalog(&commits->tip, commits->published);
    footprint_drop_later(commits->tip->last_footprint);
    pthread_mutex_unlock(&commits->mutex);
    pthread_mutex_unlock(&commits->order_mutex);
}

static void publish(GroupCommit *commits, Group written)
{
    pthread_mutex_lock(&commits->mutex);
    replace_catalog(&commits->published, written.last->catalog);
    commits->position = commits->log == NULL ? 0 : commit_log_position(commits->log);
    commits->settled_count += written.count;
    pthread_mutex_unlock(&commits->mutex);
}

/* The first of a group is its writer, who is awake. */
static void wake_group(GroupCommit *commits, Group settled)
{
    pthread_cond_broadcast(&commits->changed);
    for (Pending *pending = settled.first->next, *next; pending != NULL; pending = next) {
        next = pending->next;
        pending->is_settled = true;
        sem_post(&pending->wake);
    }
}

static void pass_on_writing(GroupCommit *commits)
{
    pthread_mutex_lock(&commits->mutex);
    Pending *writer = commits->queue.first;
    commits->is_writing = writer != NULL;
    pthread_mutex_unlock(&commits->mutex);
    if (writer != NULL)
        sem_post(&writer->wake);
}

static void write_queue(GroupCommit *commits)
{
    pthread_mutex_lock(&commits->mutex);
    Group group = commits->queue;
    commits->queue = (Group){0};
    pthread_mutex_unlock(&commits->mutex);

    CommitLog *log = commits->log;
    const bool was_in_doubt = log != NULL && log->is_in_doubt;
    Error err;
    const bool is_logged = log_group(commits, group, &err) == STATUS_OK;
    if (is_logged)
        publish(commits, group);
    else
        fail_all(commits, &group, &err, log != NULL && !was_in_doubt && log->is_in_doubt);
    if (is_logged && log != NULL && commit_log_wants_checkpoint(log)) {
        wake_group(commits, group);
        commits->checkpoint(commits->context, commits->published);
        pass_on_writing(commits);
    } else {
        pass_on_writing(commits); /* first, so that the disk is kept busy */
        wake_group(commits, group);
    }
}

Status group_commit_finish(GroupCommit *commits, Text record, Catalog *next, bool *may_be_logged,
                           Error *err)
{
    Pending pending = {.record = record, .catalog = next, .err = err};
    sem_init(&pending.wake, 0, 0);
    replace_catalog(&commits->tip, next);
    pthread_mutex_lock(&commits->mutex);
    Group *queue = &commits->queue;
    *(queue->last == NULL ? &queue->first : &queue->last->next) = &pending;
    queue->last = &pending;
    queue->count++;
    commits->joined_count++;
    const bool must_wait = commits->is_writing;
    commits->is_writing = true;
    pthread_mutex_unlock(&commits->mutex);
    pthread_mutex_unlock(&commits->order_mutex);

    while (must_wait && sem_wait(&pending.wake) != 0)
        continue; /* a signal came */
    if (!pending.is_settled)
        write_queue(commits);
    sem_destroy(&pending.wake);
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
