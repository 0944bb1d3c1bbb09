#include "coordinator/report/report_file.h"

#include "common/clock.h"
#include "common/memory.h"
#include "common/thread.h"
#include "coordinator/report/html_report.h"

#include <semaphore.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_EXECUTIONS = 50, REFRESH_NS = 1000000000 };

struct ReportFile {
    const Session *session;
    const char *path;
    pthread_t thread;
    sem_t closing;
    uint64_t settled_key; /* the file has this execution and all before it, ended; or 0 */
};

static int longest_first(const void *left_item, const void *right_item)
{
    const Monitored *left = left_item;
    const Monitored *right = right_item;
    if (left->statement->has_ended != right->statement->has_ended)
        return left->statement->has_ended ? 1 : -1;
    return (left->elapsed_ns < right->elapsed_ns) - (left->elapsed_ns > right->elapsed_ns);
}

static int in_order_of_start(const void *left_item, const void *right_item)
{
    const uint64_t left = ((const Monitored *)left_item)->statement->key;
    const uint64_t right = ((const Monitored *)right_item)->statement->key;
    return (left > right) - (left < right);
}

/* NULL if the file would not change. */
static const char *render(ReportFile *report, const Observation *seen)
{
    MonitoredList list = monitored_list(seen);
    if (list.count == 0)
        return html_report(seen, &list);
    const StatementRecord *last = list.items[list.count - 1].statement;
    if (last->has_ended && last->key == report->settled_key)
        return NULL;
    report->settled_key = last->has_ended ? last->key : 0;
    qsort(list.items, list.count, sizeof(Monitored), longest_first);
    list.count = MIN(list.count, (size_t)MOST_EXECUTIONS);
    qsort(list.items, list.count, sizeof(Monitored), in_order_of_start);
    return html_report(seen, &list);
}

static Status fill(File *file, const struct stat *older, const char *html, Error *err)
{
    if (older != NULL && fchmod(file->descriptor, older->st_mode & ALLPERMS) != 0)
        return error_system(err, "could not write \"%s\"", file->path);
    TRY(file_write(file, 0, html, strlen(html), err));
    return file_close_checked(file, err);
}

/* A reader sees the older page or the newer, whole. A link stays a link. */
static Status replace(Arena *arena, const char *name, const char *html, Error *err)
{
    const char *path = name;
    struct stat older;
    const bool has_older = stat(name, &older) == 0;
    if (has_older && !S_ISREG(older.st_mode))
        return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, "\"%s\" is not a regular file",
                         name);
    if (has_older)
        TRY(path_resolve(arena, name, &path, err));
    const char *partial = arena_format(arena, "%s.%d.partial", path, (int)getpid());
    File file;
    TRY(file_open_output(partial, name, OUTPUT_NEW, &file, err));
    if (fill(&file, has_older ? &older : NULL, html, err) == STATUS_OK &&
        file_rename(partial, path, err) == STATUS_OK)
        return STATUS_OK;
    file_close(&file);
    file_remove(partial);
    return STATUS_FAILED;
}

static Status write_page(ReportFile *report, Arena *arena, Error *err)
{
    Observation seen;
    TRY(observation_begin(report->session, arena, &seen, err));
    const char *html = render(report, &seen);
    observation_end(&seen);
    return html != NULL ? replace(arena, report->path, html, err) : STATUS_OK;
}

static Status refresh(ReportFile *report, Error *err)
{
    Arena arena = {0};
    const Status status = write_page(report, &arena, err);
    arena_destroy(&arena);
    return status;
}

/* A failed write is tried again, and reported if the closing one fails too. */
static void *keep_fresh(void *argument)
{
    ReportFile *report = argument;
    for (;;) {
        const struct timespec due = clock_timespec(clock_now_ns() + REFRESH_NS);
        if (sem_clockwait(&report->closing, CLOCK_MONOTONIC, &due) == 0)
            return NULL;
        Error ignored;
        if (refresh(report, &ignored) != STATUS_OK)
            report->settled_key = 0;
    }
}

static void destroy(ReportFile *report)
{
    sem_destroy(&report->closing);
    memory_free(report, sizeof *report);
}

Status report_file_open(Session *session, const char *path, ReportFile **out, Error *err)
{
    ReportFile *report = memory_allocate(sizeof *report);
    *report = (ReportFile){.session = session, .path = path};
    sem_init(&report->closing, 0, 0);
    session->monitor->monitors_all = true;
    if (refresh(report, err) != STATUS_OK ||
        thread_start("pxq_report", keep_fresh, report, &report->thread, err) != STATUS_OK) {
        destroy(report);
        return STATUS_FAILED;
    }
    *out = report;
    return STATUS_OK;
}

Status report_file_close(ReportFile *report, Error *err)
{
    sem_post(&report->closing);
    pthread_join(report->thread, NULL);
    const Status status = refresh(report, err);
    destroy(report);
    return status;
}
