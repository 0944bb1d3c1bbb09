#include "storage/csv/csv_ranges.h"

#include "common/memory.h"
#include "storage/files/text_stream.h"

enum {
    OPENING_BYTES = 4096, /* of text take about as long to parse as a file does to open */
    USUAL_COMPRESSION_RATIO = 4,
    /* States that have met are followed as one from the next step on. */
    SUMMARY_STEP_BYTES = 8192
};

static uint64_t text_bytes(const CsvFile *file)
{
    return file->is_streamed ? file->source.bytes * USUAL_COMPRESSION_RATIO
                             : file->source.bytes - file->data_start;
}

uint64_t csv_file_weight(const CsvFile *file)
{
    return text_bytes(file) + OPENING_BYTES;
}

static void split_file(Arena *arena, const CsvFile *file, uint64_t granule_bytes,
                       CsvGranuleList *granules)
{
    if (file->is_streamed) {
        LIST_APPEND(arena, granules, (CsvGranule){file, 1, .is_shared = true});
        return;
    }
    const uint64_t count = (text_bytes(file) + granule_bytes - 1) / granule_bytes;
    const uint64_t step = (text_bytes(file) + count - 1) / count;
    const uint64_t end = file->source.bytes;
    for (uint64_t begin = file->data_start; begin < end; begin += step)
        LIST_APPEND(arena, granules, (CsvGranule){file, 1, begin, MIN(begin + step, end), false});
}

CsvGranuleList csv_split_files(Arena *arena, const CsvInput *input, uint64_t granule_bytes)
{
    CsvGranuleList granules = {0};
    uint64_t room = 0; /* in the last granule */
    FOR_EACH (file, &input->files) {
        if (text_bytes(file) > granule_bytes) {
            split_file(arena, file, granule_bytes, &granules);
            room = 0;
            continue;
        }
        if (room == 0 || text_bytes(file) / 2 > room) {
            LIST_APPEND(arena, &granules, (CsvGranule){.files = file});
            room = granule_bytes;
        }
        granules.items[granules.count - 1].file_count++;
        room -= MIN(room, csv_file_weight(file));
    }
    return granules;
}

CsvRange csv_granule_range(CsvGranule granule, size_t file)
{
    const CsvFile *whole = &granule.files[file];
    if (granule.end == 0)
        return (CsvRange){whole, whole->data_start, .end = whole->source.bytes};
    return (CsvRange){whole, granule.begin, .end = granule.end};
}

static void summarise_step(CsvSyntax syntax, Text text, CsvTransition *transition)
{
    const bool has_quoting =
        memchr(text.bytes, syntax.quote, text.length) != NULL ||
        (syntax.escape != syntax.quote && memchr(text.bytes, syntax.escape, text.length) != NULL);
    /* Without quotes or escapes, only the last byte matters, unless it is a space to pass over. */
    if (!has_quoting && !(syntax.skips_spaces && text.bytes[text.length - 1] == ' '))
        text = text_after(text, text.length - 1);

    uint8_t after[CSV_STATE_COUNT];
    memset(after, CSV_STATE_COUNT, sizeof after);
    for (size_t start = 0; start < CSV_STATE_COUNT; start++) {
        const uint8_t state = transition->next[start];
        if (after[state] == CSV_STATE_COUNT)
            after[state] = (uint8_t)csv_kernels()->advance(syntax, text, (CsvState)state);
        transition->next[start] = after[state];
    }
}

static Status summarise_part(CsvSyntax syntax, const File *file, CsvGranule part, char *bytes,
                             CsvTransition *transition, Error *err)
{
    for (uint64_t offset = part.begin; offset < part.end; offset += CSV_PIECE_BYTES) {
        Text piece = {bytes, MIN(part.end - offset, (uint64_t)CSV_PIECE_BYTES)};
        TRY(file_read(file, offset, bytes, piece.length, err));
        while (piece.length > 0)
            summarise_step(syntax, text_take(&piece, SUMMARY_STEP_BYTES), transition);
    }
    return STATUS_OK;
}

Status csv_summarise_granule(const CsvInput *input, CsvGranule granule, CsvTransition *out,
                             Error *err)
{
    const bool ends_file = granule.end == 0 || granule.end == granule.files->source.bytes;
    for (size_t state = 0; state < CSV_STATE_COUNT; state++)
        out->next[state] = ends_file ? CSV_AT_BOUNDARY : (uint8_t)state;
    if (ends_file)
        return STATUS_OK;
    File file;
    TRY(source_file_open(&granule.files->source, &file, err));
    char *bytes = memory_allocate(CSV_PIECE_BYTES);
    const Status status = summarise_part(csv_layout_of(input, granule.files)->syntax, &file,
                                         granule, bytes, out, err);
    memory_free(bytes, CSV_PIECE_BYTES);
    file_close(&file);
    return status;
}
