#include "coordinator/shell/check.h"

#include "coordinator/session/verification.h"
#include "coordinator/shell/error_report.h"

#include <inttypes.h>
#include <stdio.h>

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

static void print_findings(FILE *stream, const char *prefix, const Verification *found)
{
    FOR_EACH (fault, &found->faults)
        (void)fprintf(stream, "%s%s%s%s\n", prefix, fault->error.message,
                      *fault->error.detail != '\0' ? ". " : "", fault->error.detail);
}

static void print_totals(FILE *stream, const Verification *found)
{
    (void)fprintf(stream, "%zu server%s on %zu worker%s checked %zu data file%s",
                  found->server_count, plural(found->server_count), found->worker_count,
                  plural(found->worker_count), found->file_count, plural(found->file_count));
    if (found->bytes > 0)
        (void)fprintf(stream, " of %" PRIu64 " bytes", found->bytes);
    (void)fprintf(stream, ": %zu damaged or missing\n", found->faults.count);
}

static Status check_everything(Instance *instance, Error *err)
{
    Arena arena = {0};
    Verification found;
    Status status = verification_run(instance, VERIFY_CHUNKS, &arena, &found, err);
    if (status == STATUS_OK) {
        print_findings(stdout, "", &found);
        print_totals(stdout, &found);
        (void)fflush(stdout);
    }
    if (status == STATUS_OK && found.faults.count > 0) {
        error_fill(err, 0, SQLSTATE_DATA_CORRUPTED, "database \"%s\" is damaged",
                   database_directory(instance->database));
        status = error_hint(err, "Restore the files that are named from a backup.");
    }
    arena_destroy(&arena);
    return status;
}

static Status check_database(const ShellOptions *options, Cluster *cluster, Error *err)
{
    Instance *instance = NULL;
    TRY(instance_open(cluster, options->database_directory, true, &options->settings, &instance,
                      err));
    const Status status = check_everything(instance, err);
    instance_close(instance);
    return status;
}

ExitStatus check_run(const ShellOptions *options, Cluster *cluster)
{
    Error err;
    if (check_database(options, cluster, &err) == STATUS_OK)
        return SHELL_SUCCESS;
    error_report_print(&err, text_of(""), 1);
    return SHELL_FAILURE;
}

/* A bad file does not stop the job: the other tables stay usable, and its own can be dropped. */
static Status recover(Instance *instance, Error *err)
{
    Arena arena = {0};
    Verification found;
    const Status status = verification_run(instance, VERIFY_FOOTERS, &arena, &found, err);
    if (status == STATUS_OK) {
        (void)fputs("NOTICE:  recovered from an unclean end; ", stderr);
        print_totals(stderr, &found);
        print_findings(stderr, "WARNING:  ", &found);
    }
    arena_destroy(&arena);
    return status;
}

Status check_open_instance(const ShellOptions *options, Cluster *cluster, Instance **out,
                           Error *err)
{
    TRY(instance_open(cluster, options->database_directory, options->is_read_only,
                      &options->settings, out, err));
    if (!database_was_recovered((*out)->database) || recover(*out, err) == STATUS_OK)
        return STATUS_OK;
    instance_close(*out);
    return STATUS_FAILED;
}
