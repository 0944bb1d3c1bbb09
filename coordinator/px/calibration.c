/* Calibration reads a scratch file in the database's directory from the coordinator, having asked
 * the kernel to drop it from its cache each time. The figures are stored in the catalog. */
#include "coordinator/px/calibration.h"

#include "common/clock.h"
#include "common/file.h"
#include "common/hash.h"
#include "common/memory.h"
#include "common/thread.h"
#include "coordinator/session/procedures/procedure.h"
#include "coordinator/views/view.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>

enum {
    BLOCK_BYTES = 1 << 20,
    BLOCK_COUNT = 64,
    SMALL_READ_BYTES = 8192,
    SMALL_READ_COUNT = 512,
    FEWEST_READERS = 4,
    MOST_READERS = 64
};

/* The stored figures, in the order of DBA_RSRC_IO_CALIBRATE. */
enum { START_TIME, END_TIME, IOPS, TOTAL_RATE, PROCESS_RATE, LATENCY_MS, DISKS, FIGURE_COUNT };

static const char entry_name[] = "io";

typedef struct Reader {
    const File *file;
    size_t first, count, bytes;
    pthread_t thread;
    Status status;
    Error err;
} Reader;

static void *read_blocks(void *argument)
{
    Reader *reader = argument;
    void *block = memory_allocate(reader->bytes);
    const uint64_t places = (uint64_t)BLOCK_COUNT * BLOCK_BYTES / reader->bytes;
    for (size_t read = reader->first;
         read < reader->first + reader->count && reader->status == STATUS_OK; read++) {
        const uint64_t place = reader->bytes == BLOCK_BYTES ? read : hash_integer(read) % places;
        reader->status =
            file_read(reader->file, place * reader->bytes, block, reader->bytes, &reader->err);
    }
    memory_free(block, reader->bytes);
    return NULL;
}

/* Large reads are sequential and small ones scattered. Gives the reads per second. */
static Status time_reads(Arena *arena, const File *file, size_t reader_count, size_t bytes,
                         double *rate, Error *err)
{
    const size_t each = (bytes == BLOCK_BYTES ? BLOCK_COUNT : SMALL_READ_COUNT) / reader_count;
    posix_fadvise(file->descriptor, 0, 0, POSIX_FADV_DONTNEED);
    Reader *readers = ARENA_ZEROED(arena, Reader, reader_count);
    const uint64_t started_ns = clock_now_ns();
    size_t started = 0;
    for (; started < reader_count; started++) {
        Reader *reader = &readers[started];
        *reader = (Reader){.file = file, .first = started * each, .count = each, .bytes = bytes};
        if (thread_start("pxq_calibrate", read_blocks, reader, &reader->thread, err) != STATUS_OK)
            break;
    }
    Status status = started == reader_count ? STATUS_OK : STATUS_FAILED;
    for (Reader *reader = readers; reader < readers + started; reader++) {
        pthread_join(reader->thread, NULL);
        if (reader->status != STATUS_OK) {
            status = STATUS_FAILED;
            *err = reader->err;
        }
    }
    *rate = (double)(each * reader_count) * 1e9 / (double)(clock_now_ns() - started_ns);
    return status;
}

static Status measure(Arena *arena, File *file, double max_latency_ms, double *figures, Error *err)
{
    uint64_t *noise = arena_allocate(arena, BLOCK_BYTES);
    for (size_t word = 0; word < BLOCK_BYTES / sizeof *noise; word++)
        noise[word] = hash_integer(word);
    for (uint64_t block = 0; block < BLOCK_COUNT; block++)
        TRY(file_write(file, block * BLOCK_BYTES, noise, BLOCK_BYTES, err));
    TRY(file_sync(file, err));

    const size_t most_readers = (size_t)fmin(fmax(figures[DISKS], FEWEST_READERS), MOST_READERS);
    TRY(time_reads(arena, file, 1, BLOCK_BYTES, &figures[PROCESS_RATE], err));
    TRY(time_reads(arena, file, most_readers, BLOCK_BYTES, &figures[TOTAL_RATE], err));
    figures[TOTAL_RATE] = fmax(figures[TOTAL_RATE], figures[PROCESS_RATE]);
    for (size_t readers = 1; readers <= most_readers; readers *= 2) {
        double rate;
        TRY(time_reads(arena, file, readers, SMALL_READ_BYTES, &rate, err));
        const double latency_ms = 1000 * (double)readers / rate;
        if (readers == 1 || (latency_ms <= max_latency_ms && rate > figures[IOPS])) {
            figures[IOPS] = rate;
            figures[LATENCY_MS] = latency_ms;
        }
    }
    return STATUS_OK;
}

static Status read_amount(const char *text, double *amount, Error *err)
{
    char *end = NULL;
    if (text != NULL && (!((*amount = strtod(text, &end)) >= 1) || *end != '\0'))
        return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, "\"%s\" is not 1 or more", text);
    return STATUS_OK;
}

static Status store_figures(ProcedureCall *call, const double *figures, Error *err)
{
    const char *entry = "";
    for (size_t index = 0; index < FIGURE_COUNT; index++)
        entry = arena_format(call->arena, "%s %.17g", entry, figures[index]);
    Transaction *transaction = transaction_begin(call->session->instance->database);
    transaction_put_entry(transaction, ENTRY_CALIBRATION, entry_name, entry);
    return transaction_commit(transaction, err);
}

static bool load_figures(Transaction *transaction, double *figures)
{
    char *next = (char *)transaction_find_entry(transaction, ENTRY_CALIBRATION, entry_name);
    for (size_t index = 0; index < FIGURE_COUNT; index++)
        figures[index] = next != NULL ? strtod(next, &next) : 0;
    return next != NULL;
}

static const char *const out_names[] = {"max_iops", "max_mbps", "actual_latency"};
static const Type out_types[] = {{.id = TYPE_DOUBLE}, {.id = TYPE_DOUBLE}, {.id = TYPE_DOUBLE}};

/* The OUT parameters come back as a row. */
static Status give_figures(ProcedureCall *call, const double *figures, Error *err)
{
    const double values[] = {round(figures[IOPS]), round(figures[TOTAL_RATE]), figures[LATENCY_MS]};
    Vector columns[COUNT_OF(values)];
    for (size_t index = 0; index < COUNT_OF(values); index++)
        columns[index] = vector_constant(call->arena, CLASS_REAL, (Value){.real = values[index]});
    TRY(call->sink->begin(call->sink->context,
                          (ResultColumns){.count = COUNT_OF(out_names), out_names, out_types},
                          err));
    TRY(call->sink->write(call->sink->context, &(Batch){columns, COUNT_OF(columns), 1, 0}, err));
    return call->sink->end(call->sink->context, err);
}

static Status run_calibrate(ProcedureCall *call, Error *err)
{
    TRY(database_check_writable(call->session->instance->database, err));
    double figures[FIGURE_COUNT] = {[START_TIME] = (double)time(NULL), [DISKS] = 1};
    double max_latency_ms = 20;
    TRY(read_amount(call->arguments[0], &figures[DISKS], err));
    TRY(read_amount(call->arguments[1], &max_latency_ms, err));
    const char *path =
        arena_format(call->arena, "%s/calibration-%u",
                     database_directory(call->session->instance->database), call->session->id);
    File file = {0};
    TRY(file_open(path, FILE_UPDATE, &file, err));
    file_remove(path);
    const Status status = measure(call->arena, &file, max_latency_ms, figures, err);
    file_close(&file);
    TRY(status);
    figures[END_TIME] = (double)time(NULL);
    TRY(store_figures(call, figures, err));
    return give_figures(call, figures, err);
}

IoRates calibration_rates(Transaction *transaction)
{
    double figures[FIGURE_COUNT];
    load_figures(transaction, figures);
    return (IoRates){figures[TOTAL_RATE], figures[PROCESS_RATE]};
}

static const Procedure procedures[] = {
    {"dbms_resource_manager.calibrate_io",
     "CALL",
     run_calibrate,
     {"num_physical_disks", "max_latency", "max_iops", "max_mbps", "actual_latency"},
     .columns = {.count = COUNT_OF(out_names), out_names, out_types}},
};
const ProcedureFamily calibration_procedures = {procedures, COUNT_OF(procedures)};

static const ViewColumn figure_columns[] = {
    {"start_time", TYPE_TIMESTAMP},     {"end_time", TYPE_TIMESTAMP}, {"max_iops", TYPE_BIGINT},
    {"max_mbps", TYPE_BIGINT},          {"max_pmbps", TYPE_BIGINT},   {"latency", TYPE_DOUBLE},
    {"num_physical_disks", TYPE_BIGINT}};

static void put_figure(RowWriter *writer, const double *figures, size_t index)
{
    const TypeId type = figure_columns[index].type;
    if (type == TYPE_DOUBLE)
        put_real(writer, figures[index]);
    else
        put_exact(writer, llround(figures[index] * (type == TYPE_TIMESTAMP ? 1e6 : 1)));
}

static Status scan_figures(Session *session, RowWriter *writer, Error *err)
{
    (void)err;
    double figures[FIGURE_COUNT];
    const bool is_calibrated = load_figures(session->transaction, figures);
    for (size_t index = 0; is_calibrated && index < FIGURE_COUNT; index++)
        put_figure(writer, figures, index);
    return STATUS_OK;
}

static const ViewColumn status_columns[] = {{"status", TYPE_TEXT},
                                            {"calibration_time", TYPE_TIMESTAMP}};

static Status scan_status(Session *session, RowWriter *writer, Error *err)
{
    (void)err;
    double figures[FIGURE_COUNT];
    const bool is_calibrated = load_figures(session->transaction, figures);
    put_text(writer, is_calibrated ? "READY" : "NOT AVAILABLE");
    if (is_calibrated)
        put_figure(writer, figures, END_TIME);
    else
        put_null(writer);
    return STATUS_OK;
}

static const SystemView views[] = {
    {"dba_rsrc_io_calibrate", figure_columns, COUNT_OF(figure_columns), scan_figures,
     "The figures of the last CALIBRATE_IO."},
    {"v$io_calibration_status", status_columns, COUNT_OF(status_columns), scan_status,
     "Whether and when CALIBRATE_IO has run."},
};
const ViewFamily calibration_views = {views, COUNT_OF(views)};
