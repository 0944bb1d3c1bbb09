#include "tests/libfuzzer/target.h"

#include "common/file.h"
#include "storage/csv/csv_source.h"
#include "storage/csv/csv_writer.h"
#include "worker/service.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { MEMORY_LIMIT_BYTES = 256 << 20, MOST_RESULT_BYTES = 256 << 10, PIECE_ROWS = 128 };

static struct {
    Transport *transport;
    Service *service;
    Cluster *cluster;
    Instance *instance;
    Arena arena;
    const char *folder;
    File input;
    time_t input_count;
} engine;

void fuzz_require(Status status, const Error *err)
{
    if (status == STATUS_OK)
        return;
    (void)fprintf(stderr, "%s: %s\n", sqlstate_code(err->sqlstate), err->message);
    abort();
}

static void stop_engine(void)
{
    file_remove(engine.input.path);
    file_remove(engine.folder);
    instance_close(engine.instance);
    cluster_close(engine.cluster);
    service_destroy(engine.service);
    transport_close(engine.transport, 0);
}

static Status start_engine(Error *err)
{
    Settings settings = settings_defaults();
    settings.memory_limit_bytes = MEMORY_LIMIT_BYTES;
    TRY(transport_open(&engine.transport, err));
    TRY(service_start(engine.transport, 0, &engine.service, err));
    TRY(cluster_open(engine.transport, &engine.cluster, err));
    TRY(instance_open(engine.cluster, NULL, false, &settings, &engine.instance, err));
    TRY(directory_create_temporary(&engine.arena, settings_temporary_directory(&settings),
                                   &engine.folder, err));
    TRY(file_open(arena_format(&engine.arena, "%s/input", engine.folder), FILE_CREATE_NEW,
                  &engine.input, err));
    (void)atexit(stop_engine);
    return STATUS_OK;
}

typedef struct Printed {
    const Type *types;
    Buffer text;
} Printed;

static Status begin_result(void *context, ResultColumns columns, Error *err)
{
    (void)err;
    ((Printed *)context)->types = columns.types;
    return STATUS_OK;
}

/* A small file may rightly hold any number of rows. */
static Status print_rows(void *context, const Batch *batch, Error *err)
{
    Printed *printed = context;
    const CsvOptions options = csv_default_options();
    for (size_t first = 0; first < batch->row_count; first += PIECE_ROWS) {
        Arena arena = {0};
        const Batch rows =
            batch_slice(&arena, batch, first, MIN(batch->row_count - first, (size_t)PIECE_ROWS));
        csv_write_batch(&printed->text, &options, &rows, printed->types);
        arena_destroy(&arena);
        if (printed->text.length > MOST_RESULT_BYTES)
            return error_set(err, SQLSTATE_QUERY_CANCELED, "enough rows have been read");
    }
    return STATUS_OK;
}

static Status end_result(void *context, Error *err)
{
    (void)context;
    (void)err;
    return STATUS_OK;
}

static Status run(Session *session, const char *sql, Error *err)
{
    Printed printed = {0};
    const ResultSink sink = {&printed, begin_result, print_rows, end_result};
    CommandTag tag;
    const Status status =
        session_execute(session, &(Request){.sql = text_of(sql), .sink = &sink}, &tag, err);
    buffer_destroy(&printed.text);
    return status;
}

Session *fuzz_open_session(const char *setup)
{
    Error err;
    const bool is_first = engine.instance == NULL;
    if (is_first)
        fuzz_require(start_engine(&err), &err);
    Session *session = NULL;
    const SessionIdentity identity = {.user = "fuzzer", .program = "fuzzer", .service = "pxq"};
    fuzz_require(session_open(engine.instance, &identity, &session, &err), &err);
    if (is_first)
        fuzz_require(run(session, setup, &err), &err);
    return session;
}

/* Each input gets a time of its own, so that nothing cached passes for the new file's. */
static Status write_input(Text bytes, Error *err)
{
    TRY(file_write(&engine.input, 0, bytes.bytes, bytes.length, err));
    TRY(file_truncate(&engine.input, bytes.length, err));
    const struct timespec time = {.tv_sec = ++engine.input_count};
    if (futimens(engine.input.descriptor, (struct timespec[]){time, time}) != 0)
        return error_system(err, "could not set the time of \"%s\"", engine.input.path);
    return STATUS_OK;
}

void fuzz_run_on_file(Session *session, Text bytes, const char *const *statements, size_t count)
{
    static const char mark[] = "$FILE";
    Error err;
    fuzz_require(write_input(bytes, &err), &err);
    Arena arena = {0};
    for (size_t index = 0; index < count; index++) {
        const char *sql = statements[index];
        const char *place = strstr(sql, mark);
        if (place != NULL)
            sql = arena_format(&arena, "%.*s%s%s", (int)(place - sql), sql, engine.input.path,
                               place + strlen(mark));
        const Status status = run(session, sql, &err);
        if (status != STATUS_OK && err.sqlstate == SQLSTATE_INTERNAL_ERROR)
            fuzz_require(status, &err);
    }
    arena_destroy(&arena);
}
