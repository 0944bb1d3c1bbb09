#include "coordinator/pgwire/access/connection_files.h"

#include "common/file.h"

#define PASSWORD_FILE_NAME "connection.pgpass"
#define CERTIFICATE_FILE_NAME "connection.crt"
#define KEY_FILE_NAME "connection.key"
#define DRAFT_FILE_NAME "connection.draft"

static Status publish(Arena *arena, const char *directory, const char *name, const char *text,
                      Error *err)
{
    const char *draft = arena_format(arena, "%s/" DRAFT_FILE_NAME, directory);
    File file = {0};
    TRY(file_open(draft, FILE_CREATE_NEW, &file, err));
    if (file_write(&file, 0, text, strlen(text), err) != STATUS_OK) {
        file_close(&file);
        return STATUS_FAILED;
    }
    TRY(file_close_checked(&file, err));
    return file_rename(draft, arena_format(arena, "%s/%s", directory, name), err);
}

Status connection_files_write(Arena *arena, const char *directory, const Listeners *listeners,
                              const Credentials *credentials, Error *err)
{
    connection_files_remove(arena, directory); /* those of a server that was killed */
    const char *services = arena_format(arena, "[pxq]\nhost=%s\nport=%u\ndbname=pxq\n",
                                        listeners->directory, listeners->port);
    if (listeners->host != NULL) {
        const char *password = arena_format(arena, "*:*:*:*:%s\n", credentials->secret);
        TRY(publish(arena, directory, PASSWORD_FILE_NAME, password, err));
        TRY(publish(arena, directory, CERTIFICATE_FILE_NAME, credentials->certificate_pem, err));
        TRY(publish(arena, directory, KEY_FILE_NAME, credentials->key_pem, err));
        services = arena_format(arena,
                                "%s\n[pxq-tcp]\nhost=%s\nport=%u\ndbname=pxq\nsslmode=verify-ca\n"
                                "sslrootcert=%s/" CERTIFICATE_FILE_NAME "\n"
                                "passfile=%s/" PASSWORD_FILE_NAME "\n",
                                services, listeners->host, listeners->port, directory, directory);
    }
    return publish(arena, directory, CONNECTION_FILE_NAME, services, err);
}

void connection_files_remove(Arena *arena, const char *directory)
{
    static const char *const names[] = {CONNECTION_FILE_NAME, PASSWORD_FILE_NAME,
                                        CERTIFICATE_FILE_NAME, KEY_FILE_NAME, DRAFT_FILE_NAME};
    for (size_t index = 0; index < COUNT_OF(names); index++)
        file_remove(arena_format(arena, "%s/%s", directory, names[index]));
}
