#include "coordinator/shell/serve.h"

#include "coordinator/pgwire/acceptor.h"
#include "coordinator/pgwire/connection_files.h"
#include "coordinator/shell/error_report.h"
#include "coordinator/shell/interrupts.h"

#include <stdio.h>

/* As one word of a shell's command. */
static const char *quote_word(Arena *arena, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-";
    if (word[strspn(word, plain)] == '\0')
        return word;
    const char *quoted = "'";
    for (const char *mark; (mark = strchr(word, '\'')) != NULL; word = mark + 1)
        quoted = arena_format(arena, "%s%.*s'\\''", quoted, (int)(mark - word), word);
    return arena_format(arena, "%s%s'", quoted, word);
}

static void announce(Arena *arena, const char *directory, const Listeners *listeners)
{
    const char *file =
        quote_word(arena, arena_format(arena, "%s/" CONNECTION_FILE_NAME, directory));
    (void)fprintf(stderr,
                  "pxq is ready. On this host, connect with either of\n"
                  "  psql -h %s -p %u -d pxq\n"
                  "  PGSERVICEFILE=%s psql service=pxq\n",
                  quote_word(arena, listeners->directory), listeners->port, file);
    if (listeners->host != NULL)
        (void)fprintf(stderr,
                      "or to host %s, port %u, with TLS and a password:\n"
                      "  PGSERVICEFILE=%s psql service=pxq-tcp\n",
                      listeners->host, listeners->port, file);
}

static Status serve_clients(Arena *arena, Instance *instance, const Listeners *listeners,
                            Credentials *credentials, Error *err)
{
    const char *directory = database_directory(instance->database);
    if (listeners->host != NULL)
        TRY(credentials_create(arena, listeners->host, credentials, err));
    TRY(connection_files_write(arena, directory, listeners, credentials, err));
    announce(arena, directory, listeners);
    return acceptor_run(instance, listeners, credentials, interrupts_descriptor(), err);
}

static Status serve(const ShellOptions *options, Cluster *cluster, Error *err)
{
    Instance *instance = NULL;
    TRY(interrupts_install(err));
    TRY(instance_open(cluster, options->database_directory, &options->settings, &instance, err));
    Arena arena = {0};
    Listeners listeners;
    Credentials credentials = {0};
    Status status =
        listeners_open(&arena, &options->listen, settings_temporary_directory(&options->settings),
                       &listeners, err);
    if (status == STATUS_OK)
        status = serve_clients(&arena, instance, &listeners, &credentials, err);
    connection_files_remove(&arena, database_directory(instance->database));
    credentials_destroy(&credentials);
    listeners_close(&listeners);
    arena_destroy(&arena);
    instance_close(instance);
    return status;
}

ExitStatus serve_run(const ShellOptions *options, Cluster *cluster)
{
    Error err;
    if (serve(options, cluster, &err) == STATUS_OK)
        return SHELL_SUCCESS;
    error_report_print(&err, text_of(""), 1);
    return SHELL_FAILURE;
}
