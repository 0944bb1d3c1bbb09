#include "storage/csv/csv_lines.h"

#include "storage/csv/csv_ranges.h"

static void count_line_ends(CsvLines *lines, Text piece)
{
    lines->ended_count += csv_kernels()->count_lines(piece, lines->follows_cr);
    lines->follows_cr = piece.bytes[piece.length - 1] == '\r';
}

static void count_records(CsvLines *lines, Text piece)
{
    for (size_t at = 0; at < piece.length; at++) {
        lines->is_quoted ^= piece.bytes[at] == '"';
        lines->ended_count += piece.bytes[at] == '\n' && !lines->is_quoted;
    }
}

Status csv_lines_find(CsvLines *lines, const CsvRules *rules, const CsvFile *file, uint64_t offset,
                      uint64_t *out, Error *err)
{
    if (lines->file != file || offset < lines->offset) {
        csv_lines_destroy(lines);
        TRY(text_stream_open(&file->source, rules->encoding, &lines->stream, err));
        lines->file = file;
    }
    while (lines->offset < offset) {
        if (lines->uncounted.length == 0) {
            const size_t wanted = MIN(offset - lines->offset, (uint64_t)CSV_PIECE_BYTES);
            lines->text.length = 0;
            TRY(text_stream_read(lines->stream, wanted, &lines->text, err));
            if (lines->text.length == 0)
                break;
            lines->uncounted = (Text){lines->text.bytes, lines->text.length};
        }
        const Text piece = text_take(&lines->uncounted, offset - lines->offset);
        (rules->was_text_format ? count_records : count_line_ends)(lines, piece);
        lines->offset += piece.length;
    }
    *out = lines->ended_count + 1;
    return STATUS_OK;
}

void csv_lines_destroy(CsvLines *lines)
{
    text_stream_close(lines->stream);
    buffer_destroy(&lines->text);
    *lines = (CsvLines){0};
}
