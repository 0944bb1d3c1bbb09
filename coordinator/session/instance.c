#include "coordinator/session/instance.h"

#include "common/memory.h"
#include "coordinator/admission/admission.h"
#include "coordinator/monitor/monitor.h"
#include "coordinator/px/shared_directory.h"
#include "coordinator/session/timeouts.h"
#include "coordinator/upkeep/compactor.h"
#include "storage/transactions/transaction.h"

#include <stdio.h>
#include <sys/eventfd.h>
#include <unistd.h>

static Status apply_stored_parameters(Instance *instance, Error *err)
{
    Transaction *transaction = transaction_begin(instance->database);
    Status status = STATUS_OK;
    for (size_t index = 0; index < parameter_count && status == STATUS_OK; index++) {
        const Parameter *parameter = &parameters[index];
        const char *value = transaction_find_entry(transaction, ENTRY_PARAMETER, parameter->name);
        if (value != NULL && !parameter_was_given(parameter, &instance->settings))
            status = parameter_set(parameter, &instance->settings, value, err);
    }
    transaction_rollback(transaction);
    return status;
}

static void forget_files(void *cluster, const uint64_t *file_ids, size_t count)
{
    cluster_forget_files(cluster, file_ids, count);
}

static Status open_database(Instance *instance, const char *directory, bool is_read_only,
                            Error *err)
{
    if (directory == NULL)
        return database_open_temporary(settings_temporary_directory(&instance->settings),
                                       &instance->database, err);
    return is_read_only ? database_open_snapshot(directory, &instance->database, err)
                        : database_open(directory, &instance->database, err);
}

/* A temporary database does no harm until it gets a table, and queries of files never need one. */
static Status check_directory(const Instance *instance, Error *err)
{
    if (shared_directory_check(instance->cluster, instance->database, err) == STATUS_OK)
        return STATUS_OK;
    if (database_is_durable(instance->database))
        return STATUS_FAILED;
    (void)fprintf(
        stderr,
        "WARNING:  %s, so statements that use tables will fail\n"
        "HINT:   Give -d, or set temp_directory, on a file system that every host sees.\n",
        err->message);
    return STATUS_OK;
}

static void lose_node(void *context, const ClusterWorker *worker)
{
    Instance *instance = context;
    database_retire_reserved_files(instance->database);
    admission_lose_node(instance->admission, worker->inst_id - 1);
    (void)fprintf(
        stderr, "WARNING:  node %u is lost: process %u on host %s has died or cannot be reached\n",
        worker->inst_id, worker->pid, worker->host_name);
}

static Status start(Instance *instance, const char *directory, bool is_read_only, Error *err)
{
    instance->shutdown_event = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (instance->shutdown_event < 0)
        return error_system(err, "could not prepare for SHUTDOWN");
    TRY(open_database(instance, directory, is_read_only, err));
    TRY(check_directory(instance, err));
    cluster_use_database(instance->cluster, database_directory(instance->database),
                         database_is_durable(instance->database),
                         instance->settings.temp_directory);
    database_on_files_freed(instance->database, forget_files, instance->cluster);
    TRY(apply_stored_parameters(instance, err));
    instance->admission = admission_create(instance->cluster, &instance->settings);
    cluster_observe_losses(instance->cluster, lose_node, instance);
    instance->compactor = compactor_create(instance);
    return STATUS_OK;
}

Status instance_open(Cluster *cluster, const char *directory, bool is_read_only,
                     const Settings *settings, Instance **out, Error *err)
{
    Instance *instance = memory_allocate_zeroed(sizeof *instance);
    instance->cluster = cluster;
    instance->settings = *settings;
    instance->monitor = monitor_create();
    pthread_mutex_init(&instance->lock, NULL);
    if (start(instance, directory, is_read_only, err) != STATUS_OK) {
        instance_close(instance);
        return STATUS_FAILED;
    }
    *out = instance;
    return STATUS_OK;
}

void instance_close(Instance *instance)
{
    compactor_destroy(instance->compactor);
    watchdog_destroy(instance);
    cluster_observe_losses(instance->cluster, NULL, NULL);
    admission_destroy(instance->admission);
    database_close(instance->database);
    if (instance->shutdown_event >= 0)
        close(instance->shutdown_event);
    pthread_mutex_destroy(&instance->lock);
    monitor_destroy(instance->monitor);
    memory_free(instance, sizeof *instance);
}

Settings instance_settings(Instance *instance)
{
    pthread_mutex_lock(&instance->lock);
    const Settings settings = instance->settings;
    pthread_mutex_unlock(&instance->lock);
    return settings;
}

Status instance_set(Instance *instance, const Parameter *parameter, const char *value, Error *err)
{
    pthread_mutex_lock(&instance->lock);
    const Status status = parameter_set(parameter, &instance->settings, value, err);
    instance->settings_version++;
    admission_configure(instance->admission, &instance->settings);
    pthread_mutex_unlock(&instance->lock);
    return status;
}

void instance_request_shutdown(Instance *instance)
{
    instance->is_shutting_down = true;
    (void)eventfd_write(instance->shutdown_event, 1);
}
