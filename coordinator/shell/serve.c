#include "coordinator/shell/serve.h"

#include "common/file.h"
#include "coordinator/pgwire/access/acceptor.h"
#include "coordinator/pgwire/access/connection_files.h"
#include "coordinator/shell/check.h"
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

static Status serve_clients(Arena *arena, Instance *instance, const char *directory,
                            const Listeners *listeners, Credentials *credentials, Error *err)
{
    if (listeners->host != NULL)
        TRY(credentials_create(arena, listeners->host, credentials, err));
    TRY(connection_files_write(arena, directory, listeners, credentials, err));
    announce(arena, directory, listeners);
    return acceptor_run(instance, listeners, credentials, interrupts_descriptor(), err);
}

/* The connection files in the database's directory are its writer's. */
static Status serve_with_files(Arena *arena, Instance *instance, const Listeners *listeners,
                               Error *err)
{
    const bool is_read_only = database_is_read_only(instance->database);
    const char *directory = database_directory(instance->database);
    if (is_read_only) {
        directory = arena_format(arena, "%s/read-only-%u", listeners->directory, listeners->port);
        TRY(directory_create(directory, err));
    }
    Credentials credentials = {0};
    const Status status = serve_clients(arena, instance, directory, listeners, &credentials, err);
    connection_files_remove(arena, directory);
    credentials_destroy(&credentials);
    if (is_read_only)
        file_remove(directory);
    return status;
}

static Status serve(const ShellOptions *options, Cluster *cluster, Error *err)
{
    Instance *instance = NULL;
    TRY(interrupts_install(err));
    TRY(check_open_instance(options, cluster, &instance, err));
    Arena arena = {0};
    Listeners listeners;
    Status status =
        listeners_open(&arena, &options->listen, settings_temporary_directory(&options->settings),
                       &listeners, err);
    if (status == STATUS_OK)
        status = serve_with_files(&arena, instance, &listeners, err);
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
