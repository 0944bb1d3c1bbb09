#include "coordinator/px/shared_directory.h"

#include "common/clock.h"
#include "common/file.h"
#include "proto/control.h"
#include "storage/log/commit_log.h"

#include <inttypes.h>

typedef struct Search {
    const Cluster *cluster;
    const char *directory;
} Search;

static Status read_finding(void *context, const Message *answer, Error *err)
{
    const Search *search = context;
    const int error_number = (int)answer->header.amount;
    const uint32_t inst_id = cluster_instance_of(search->cluster, answer->header.source);
    if (error_number == 0 || inst_id == 0)
        return STATUS_OK;
    error_fill(err, 0, SQLSTATE_UNDEFINED_FILE, "host %s does not see directory \"%s\"",
               cluster_workers(search->cluster)->items[inst_id - 1].host_name, search->directory);
    error_fill_detail(err, "Node %u looked there for a file that the coordinator sees: %s.",
                      inst_id, strerror(error_number));
    return error_hint(err, "Use a file system that every host mounts at the same path.");
}

static Status find_everywhere(Search *search, Cluster *cluster, const char *path, Error *err)
{
    const size_t bytes = strlen(path) + 1;
    Message *question =
        message_create(control_header(MESSAGE_FIND_FILE, COORDINATOR_RANK, 0), bytes);
    memcpy(question->body, path, bytes);
    return cluster_ask(cluster, question, read_finding, search, err);
}

/* A name that is new tells a shared directory from a copy on each host, and is in no host's cache
 * of names that are absent. */
static Status find_new_file(Search *search, Cluster *cluster, Arena *arena, Error *err)
{
    const char *path = arena_format(arena, "%s/probe-%" PRId64, search->directory, clock_wall_us());
    File probe = {0};
    TRY(file_open(path, FILE_CREATE_NEW, &probe, err));
    file_close(&probe);
    const Status status = find_everywhere(search, cluster, path, err);
    file_remove(path);
    return status;
}

Status shared_directory_check(Cluster *cluster, const Database *database, Error *err)
{
    if (!cluster_has_other_hosts(cluster))
        return STATUS_OK;
    Arena arena = {0};
    Search search = {cluster, database_directory(database)};
    const Status status =
        database_is_read_only(database)
            ? find_everywhere(&search, cluster,
                              arena_format(&arena, "%s/" COMMIT_LOG_NAME, search.directory), err)
            : find_new_file(&search, cluster, &arena, err);
    arena_destroy(&arena);
    return status;
}
