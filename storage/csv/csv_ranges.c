#include "storage/csv/csv_ranges.h"

#include "common/memory.h"

#include <inttypes.h>

enum {
    HEAD_BYTES = 1024,
    /* States that have met are followed as one from the next step on. */
    SUMMARY_STEP_BYTES = 8192
};

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

CsvRangeList csv_split_files(Arena *arena, const CsvNode *node, uint64_t range_bytes)
{
    CsvRangeList ranges = {0};
    FOR_EACH (file, &node->files) {
        if (file->bytes == 0)
            continue;
        const uint64_t count = (file->bytes + range_bytes - 1) / range_bytes;
        const uint64_t step = (file->bytes + count - 1) / count;
        for (uint64_t begin = 0; begin < file->bytes; begin += step)
            LIST_APPEND(arena, &ranges, (CsvRange){file, begin, MIN(begin + step, file->bytes)});
    }
    return ranges;
}

static Status find_text_start(const CsvOptions *options, const CsvFile *source, const File *file,
                              uint64_t *out, Error *err)
{
    uint64_t bytes = 0;
    TRY(file_size(file, &bytes, err));
    if (bytes != source->bytes) {
        error_fill(err, 0, SQLSTATE_IO_ERROR, "file \"%s\" changed while it was being read",
                   source->path);
        error_fill_detail(err, "It had %" PRIu64 " bytes, and now has %" PRIu64 ".", source->bytes,
                          bytes);
        return error_hint(err, "Every worker must see the same, finished file at that path.");
    }
    char head[HEAD_BYTES + 1] = {0};
    TRY(file_read(file, 0, head, MIN(bytes, (uint64_t)HEAD_BYTES), err));
    const size_t mark_bytes = strlen(BYTE_ORDER_MARK);
    *out = memcmp(head, BYTE_ORDER_MARK, mark_bytes) == 0 ? mark_bytes : 0;
    if (options->has_header)
        *out += strspn(head + *out, "\r\n");
    return STATUS_OK;
}

Status csv_open_file(const CsvOptions *options, const CsvFile *source, File *out,
                     uint64_t *text_start, Error *err)
{
    TRY(file_open(source->path, FILE_READ, out, err));
    const Status status = find_text_start(options, source, out, text_start, err);
    if (status != STATUS_OK)
        file_close(out);
    return status;
}

typedef void PieceVisitor(void *context, Text piece);

static Status visit_pieces(const File *file, uint64_t begin, uint64_t end, PieceVisitor *visit,
                           void *context, Error *err)
{
    char *bytes = memory_allocate(CSV_PIECE_BYTES);
    Status status = STATUS_OK;
    for (uint64_t offset = begin; offset < end && status == STATUS_OK; offset += CSV_PIECE_BYTES) {
        const size_t length = MIN(end - offset, (uint64_t)CSV_PIECE_BYTES);
        status = file_read(file, offset, bytes, length, err);
        if (status == STATUS_OK)
            visit(context, (Text){bytes, length});
    }
    memory_free(bytes, CSV_PIECE_BYTES);
    return status;
}

typedef struct Summary {
    CsvSyntax syntax;
    CsvTransition transition;
} Summary;

static void summarise_step(Summary *summary, Text text)
{
    const CsvSyntax syntax = summary->syntax;
    const bool has_quoting =
        memchr(text.bytes, syntax.quote, text.length) != NULL ||
        (syntax.escape != syntax.quote && memchr(text.bytes, syntax.escape, text.length) != NULL);
    /* Without quotes or escapes, only the last byte matters. */
    if (!has_quoting)
        text = (Text){text.bytes + text.length - 1, 1};

    uint8_t after[CSV_STATE_COUNT];
    memset(after, CSV_STATE_COUNT, sizeof after);
    for (size_t start = 0; start < CSV_STATE_COUNT; start++) {
        const uint8_t state = summary->transition.next[start];
        if (after[state] == CSV_STATE_COUNT)
            after[state] = (uint8_t)csv_kernels()->advance(syntax, text, (CsvState)state);
        summary->transition.next[start] = after[state];
    }
}

static void summarise_piece(void *context, Text piece)
{
    for (size_t first = 0; first < piece.length; first += SUMMARY_STEP_BYTES) {
        const size_t length = MIN(piece.length - first, (size_t)SUMMARY_STEP_BYTES);
        summarise_step(context, (Text){piece.bytes + first, length});
    }
}

Status csv_summarise_range(const CsvOptions *options, CsvRange range, CsvTransition *out,
                           Error *err)
{
    if (range.end == range.file->bytes) {
        memset(out->next, CSV_AT_BOUNDARY, sizeof out->next);
        return STATUS_OK;
    }
    Summary summary = {.syntax = csv_syntax(options)};
    for (size_t state = 0; state < CSV_STATE_COUNT; state++)
        summary.transition.next[state] = (uint8_t)state;

    File file;
    uint64_t text_start = 0;
    TRY(csv_open_file(options, range.file, &file, &text_start, err));
    const Status status = visit_pieces(&file, MAX(range.begin, text_start), range.end,
                                       summarise_piece, &summary, err);
    file_close(&file);
    *out = summary.transition;
    return status;
}

typedef struct LineCount {
    uint64_t ended;
    bool follows_cr, is_quoted;
} LineCount;

static void count_piece(void *context, Text piece)
{
    LineCount *lines = context;
    lines->ended += csv_kernels()->count_lines(piece, lines->follows_cr);
    lines->follows_cr = piece.bytes[piece.length - 1] == '\r';
}

static void count_records(void *context, Text piece)
{
    LineCount *lines = context;
    for (size_t at = 0; at < piece.length; at++) {
        lines->is_quoted ^= piece.bytes[at] == '"';
        lines->ended += piece.bytes[at] == '\n' && !lines->is_quoted;
    }
}

Status csv_find_line(const CsvOptions *options, const CsvFile *source, uint64_t offset,
                     uint64_t *out, Error *err)
{
    File file;
    TRY(file_open(source->path, FILE_READ, &file, err));
    LineCount lines = {0};
    const Status status =
        visit_pieces(&file, 0, MIN(offset, source->bytes),
                     options->is_text_format ? count_records : count_piece, &lines, err);
    file_close(&file);
    *out = lines.ended + 1;
    return status;
}
