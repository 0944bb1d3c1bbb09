/* wire.c: the input is all that a client sends, from its first packet on, over a socket pair.
 *
 * SQL that the fuzzer made up could write any file, so only known statements get past the parser,
 * and start-up parameters are read but not set. */
#include "common/clock.h"
#include "coordinator/pgwire/access/scram.h"
#include "coordinator/pgwire/access/startup.h"
#include "coordinator/pgwire/protocol.h"
#include "coordinator/sql/parser.h"
#include "tests/libfuzzer/target.h"
#include "tests/libfuzzer/wire_statements.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

/* No row passes the check, so every input finds the table empty. */
static const char setup[] = "CREATE TABLE t (a INT NOT NULL CHECK (a <> a), b TEXT)";

/* The linker's --wrap sends the server's calls to these. */
Status parse_any(Arena *arena, Text text, AstStatement **out,
                 Error *err) __asm__("__real_parse_statement");
Status parse_known(Arena *arena, Text text, AstStatement **out,
                   Error *err) __asm__("__wrap_parse_statement");
ssize_t send_nowhere(int socket, const void *bytes, size_t length,
                     int flags) __asm__("__wrap_send");

Status parse_known(Arena *arena, Text text, AstStatement **out, Error *err)
{
    Text bare = text;
    bare.length -= bare.length > 0 && bare.bytes[bare.length - 1] == ';';
    bool is_known = text_equal(bare, text_of(setup));
    for (size_t index = 0; index < COUNT_OF(wire_statements); index++)
        is_known |= text_equal(bare, text_of(wire_statements[index]));
    if (!is_known)
        return error_at(err, 1, SQLSTATE_SYNTAX_ERROR, "the statement is not a known one");
    return parse_any(arena, text, out, err);
}

/* Nobody reads the replies, so the socket would fill. */
ssize_t send_nowhere(int socket, const void *bytes, size_t length, int flags)
{
    (void)socket;
    (void)bytes;
    (void)flags;
    return (ssize_t)length;
}

static const Credentials *server_credentials(void)
{
    static Arena arena;
    static Credentials credentials;
    Error err;
    if (credentials.secret == NULL)
        fuzz_require(credentials_create(&arena, "localhost", &credentials, &err), &err);
    return &credentials;
}

/* The user "tcp" has to log in. */
static Status converse(Arena *arena, Connection *connection, Error *err)
{
    connection_set_login_deadline(connection, clock_now_ns() + UINT64_C(60000000000));
    Startup startup;
    TRY(startup_read(arena, connection, NULL, &startup, err));
    if (startup.is_cancel)
        return STATUS_OK;
    if (strcmp(startup.user, "tcp") == 0)
        TRY(scram_authenticate(arena, connection, server_credentials(), err));
    connection_set_login_deadline(connection, 0);
    Session *session = fuzz_open_session(setup);
    protocol_serve(connection, session);
    session_close(session);
    return STATUS_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) != 0 ||
        write(ends[0], data, size) < 0)
        abort();
    shutdown(ends[0], SHUT_WR);
    Connection *connection = connection_create(ends[1]);
    Arena arena = {0};
    Error err;
    if (converse(&arena, connection, &err) != STATUS_OK)
        connection_send_fatal(connection, &err);
    arena_destroy(&arena);
    connection_destroy(connection);
    close(ends[0]);
    close(ends[1]);
    return 0;
}
