#include "storage/csv/csv_sample.h"

#include "common/types/scanner.h"
#include "storage/csv/csv_estimates.h"
#include "storage/csv/csv_head.h"
#include "storage/csv/csv_reader.h"

enum {
    HEAD_BYTES = 128 * 1024, /* shared by the files that are sampled */
    LEAST_BYTES = 8 * 1024,
    MOST_PLACES = 16 /* files, or else places within them */
};

typedef struct Piece {
    CsvRange range;
    bool is_sure; /* that it starts outside quotes */
} Piece;

typedef struct Sampling {
    Arena scratch;
    Arena *arena;
    const CsvRequest *request;
    CsvTable *table;
    LIST(Piece) pieces;
    size_t head_bytes, probes_per_file;
    size_t whole_count;  /* of the files that were read to their ends */
    double stored_bytes; /* that the pieces take in their files */
} Sampling;

static void note_totals_row(Sampling *sampling, const CsvFile *file, Text tail)
{
    const char delimiter = csv_layout_of(&sampling->table->input, file)->syntax.delimiter;
    tail = scan_trim(tail);
    const char *line_end = memrchr(tail.bytes, '\n', tail.length);
    if (line_end == NULL)
        return;
    Text line = text_after(tail, (size_t)(line_end + 1 - tail.bytes));
    while (scan_byte(&line, delimiter) || scan_byte(&line, '"'))
        continue;
    (void)scan_prefix(&line, "grand ");
    const Text word = scan_letters(&line);
    if ((scan_is_word(word, "total") || scan_is_word(word, "totals")) && line.length > 0 &&
        line.bytes[0] != ' ')
        LIST_APPEND(
            sampling->arena, &sampling->table->notices,
            arena_format(sampling->arena,
                         "the last row of file \"%s\" looks like totals, but is read as data",
                         file->source.name));
}

static void add_piece(Sampling *sampling, const CsvFile *file, uint64_t offset, Text text,
                      bool ends_file, bool is_sure)
{
    const CsvRange range = {file, offset, offset + text.length,
                            text_copy(&sampling->scratch, text).bytes, !ends_file};
    LIST_APPEND(&sampling->scratch, &sampling->pieces, (Piece){range, is_sure});
    if (ends_file && !sampling->request->rules.is_strict)
        note_totals_row(sampling, file, text);
}

/* Sorted and appended files have other values further on. Where there are quotes, a line end there
 * may lie within a field, so those rows serve only for estimates. */
static Status add_probes(Sampling *sampling, const CsvFile *file, const File *opened, Text head,
                         Error *err)
{
    const char quote = csv_layout_of(&sampling->table->input, file)->syntax.quote;
    const uint64_t first = file->data_start + head.length;
    const uint64_t count =
        MIN((file->source.bytes - first) / LEAST_BYTES, sampling->probes_per_file);
    const bool is_head_plain = memchr(head.bytes, quote, head.length) == NULL;
    char *bytes = arena_allocate(&sampling->scratch, LEAST_BYTES);
    for (uint64_t index = 0; index < count; index++) {
        const uint64_t end = file->source.bytes - index * ((file->source.bytes - first) / count);
        TRY(file_read(opened, end - LEAST_BYTES, bytes, LEAST_BYTES, err));
        const char *line_end = memchr(bytes, '\n', LEAST_BYTES);
        if (line_end == NULL)
            continue;
        const Text text = text_after((Text){bytes, LEAST_BYTES}, (size_t)(line_end + 1 - bytes));
        add_piece(sampling, file, end - text.length, text, index == 0,
                  is_head_plain && memchr(bytes, quote, LEAST_BYTES) == NULL);
        sampling->stored_bytes += (double)text.length;
    }
    return STATUS_OK;
}

static Status sample_file(Sampling *sampling, const CsvFile *file, CsvHead *head, Error *err)
{
    TRY(csv_head_open(head, sampling->request, &file->source, err));
    const size_t prelude = file->data_start - csv_head_offset(head, csv_head_text(head).bytes);
    TRY(csv_head_extend(head, prelude + sampling->head_bytes, err));
    const Text text = text_after(csv_head_text(head), MIN(prelude, csv_head_text(head).length));
    const bool is_whole = csv_head_is_whole(head);
    add_piece(sampling, file, file->data_start, text, is_whole, true);
    sampling->stored_bytes += (double)text_stream_consumed(head->stream);
    sampling->whole_count += is_whole;
    if (is_whole || file->is_streamed)
        return STATUS_OK;
    File opened;
    TRY(source_file_open(&file->source, &opened, err));
    const Status status = add_probes(sampling, file, &opened, text, err);
    file_close(&opened);
    return status;
}

static Status gather_pieces(Sampling *sampling, Error *err)
{
    const CsvFileList *files = &sampling->table->input.files;
    const size_t count = MIN(files->count, (size_t)MOST_PLACES);
    const size_t bytes = sampling->request->sample_bytes;
    for (size_t index = 0; index < count; index++) {
        sampling->head_bytes = MAX((bytes > 0 ? bytes : HEAD_BYTES) / count, (size_t)LEAST_BYTES);
        sampling->probes_per_file = MOST_PLACES / count;
        const size_t place = index * (files->count - 1) / MAX(count - 1, (size_t)1);
        CsvHead head = {0};
        const Status status = sample_file(sampling, &files->items[place], &head, err);
        csv_head_close(&head);
        TRY(status);
    }
    return STATUS_OK;
}

/* With an estimator, the rows go to that. Otherwise those that are sure go to the facts. */
static Status read_pieces(Sampling *sampling, CsvReader *reader, CsvEstimator *estimator,
                          Arena *arena, Error *err)
{
    CsvTable *table = sampling->table;
    FOR_EACH (piece, &sampling->pieces) {
        if (estimator == NULL && !piece->is_sure)
            continue;
        TRY(csv_reader_open(reader, piece->range, CSV_AT_BOUNDARY, err));
        while (!csv_reader_has_ended(reader)) {
            CsvRows rows;
            arena_reset(arena);
            TRY(csv_reader_next_rows(reader, arena, &rows, err));
            if (estimator != NULL)
                csv_estimator_add(estimator, arena, &rows);
            else
                csv_observe_rows(arena, &table->input, &rows, table->facts);
        }
    }
    return STATUS_OK;
}

static Status judge_pieces(Sampling *sampling, CsvReader *reader, Arena *arena, Error *err)
{
    CsvTable *table = sampling->table;
    if (!table->input.rules.is_strict) {
        TRY(read_pieces(sampling, reader, NULL, arena, err));
        csv_facts_decide(table->facts, table->conventions, &table->input);
    }
    if (table->input.rules.is_strict || sampling->whole_count == table->input.files.count)
        (void)csv_table_settle(table, table->facts);
    CsvEstimator *estimator = csv_estimator_create(table, sampling->request->targets.count == 0);
    const Status status = read_pieces(sampling, reader, estimator, arena, err);
    csv_estimator_finish(estimator, sampling->arena, sampling->stored_bytes);
    return status;
}

Status csv_sample_table(Arena *arena, const CsvRequest *request, CsvTable *table, Error *err)
{
    table->facts = ARENA_ZEROED(arena, CsvFacts, table->input.columns.count);
    table->seems_typed = ARENA_ZEROED(arena, bool, table->input.columns.count);
    Sampling sampling = {.arena = arena, .request = request, .table = table};
    CsvReader *reader = csv_reader_create(&table->input, NULL);
    Arena batch_arena = {0};
    Status status = gather_pieces(&sampling, err);
    if (status == STATUS_OK)
        status = judge_pieces(&sampling, reader, &batch_arena, err);
    arena_destroy(&batch_arena);
    csv_reader_destroy(reader);
    arena_destroy(&sampling.scratch);
    return status;
}
