/* main.c: every rank starts here. Rank 0 is the coordinator, and the others serve it. Only rank 0
 * speaks to the user and gives an exit status, so that a launcher shows each once. */
#include "common/descriptors.h"
#include "coordinator/shell/check.h"
#include "coordinator/shell/error_report.h"
#include "coordinator/shell/serve.h"
#include "coordinator/shell/shell.h"
#include "coordinator/shell/supervision.h"
#include "coordinator/shell/supervisor.h"
#include "proto/transport/launcher.h"
#include "worker/service.h"

#include <stdlib.h>

/* Leaves without closing the transport, which would wait for the other ranks. They find that this
 * one has gone. */
static _Noreturn void abandon_job(const Error *err)
{
    error_report_print(err, text_of(""), 1);
    (void)supervision_report(SHELL_FAILURE);
    _Exit(SHELL_FAILURE);
}

static ExitStatus coordinate(Transport *transport, const ShellOptions *options)
{
    Cluster *cluster = NULL;
    Error err;
    if (cluster_open(transport, &cluster, &err) != STATUS_OK)
        abandon_job(&err);
    static ExitStatus (*const commands[])(const ShellOptions *, Cluster *) = {
        [COMMAND_SCRIPT] = shell_run, [COMMAND_SERVE] = serve_run, [COMMAND_CHECK] = check_run};
    const ExitStatus status = commands[options->command](options, cluster);
    cluster_close(cluster);
    return status;
}

static ExitStatus run_rank(Transport *transport, const ShellOptions *options)
{
    Service *service = NULL;
    Error err;
    transport_set_timeout(transport, options->settings.node_timeout_ns);
    if (service_start(transport, (uint32_t)options->settings.cpu_count, &service, &err) !=
        STATUS_OK)
        abandon_job(&err);
    ExitStatus status = SHELL_SUCCESS;
    if (transport_rank(transport) == 0)
        status = coordinate(transport, options);
    else
        service_wait(service);
    service_destroy(service);
    return status;
}

static Status read_call(Arena *arena, int count, char **arguments, const Transport *transport,
                        ShellOptions *options, Error *err)
{
    TRY(options_parse(arena, count, arguments, options, err));
    if (options_start_launcher(options) && transport_size(transport) > 1)
        return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "%s starts its own launcher, and cannot be used under one",
                         options->worker_count > 0 ? "--workers" : "launch");
    return STATUS_OK;
}

static ExitStatus answer_call(Arena *arena, int count, char **arguments, Transport *transport)
{
    const bool speaks = transport_rank(transport) == 0;
    ShellOptions options;
    Error err;
    if (read_call(arena, count, arguments, transport, &options, &err) != STATUS_OK) {
        if (speaks)
            options_report_wrong_call(&err);
        return speaks ? SHELL_WRONG_CALL : SHELL_SUCCESS;
    }
    if (options.action != ACTION_RUN) {
        if (speaks)
            options_print_information(options.action);
        return SHELL_SUCCESS;
    }
    if (!options_start_launcher(&options))
        return run_rank(transport, &options);
    ExitStatus status = SHELL_FAILURE;
    if (supervisor_run(arena, &options, &status, &err) != STATUS_OK)
        abandon_job(&err);
    return status;
}

int main(int count, char **arguments)
{
    Transport *transport = NULL;
    Error err;
    descriptors_note_given();
    const Status opened = transport_open(&transport, &err);
    if (launcher_started_this_first()) {
        if (supervision_join(&err) != STATUS_OK || opened != STATUS_OK)
            abandon_job(&err);
    } else if (opened != STATUS_OK) {
        /* The first process meets the same fault, or finds that this one has gone. */
        return SHELL_SUCCESS;
    }
    Arena arena = {0};
    const ExitStatus status = supervision_report(answer_call(&arena, count, arguments, transport));
    arena_destroy(&arena);
    transport_close(transport, (int)status);
    return (int)status;
}
