/* connection_files.h: the files that tell a server's owner how to connect. They lie in the database
 * directory, which other nodes can read and which only one server holds. A read-only server keeps
 * them beside its socket. */
#pragma once
#include "coordinator/pgwire/access/credentials.h"
#include "coordinator/pgwire/access/listeners.h"

/* In the form of libpq's pg_service.conf, with the services "pxq" and, with TCP, "pxq-tcp". */
#define CONNECTION_FILE_NAME "connection.conf"

/* Each file appears whole, with mode 0600, and the connection file last. */
MUST_CHECK Status connection_files_write(Arena *arena, const char *directory,
                                         const Listeners *listeners, const Credentials *credentials,
                                         Error *err);
void connection_files_remove(Arena *arena, const char *directory);
