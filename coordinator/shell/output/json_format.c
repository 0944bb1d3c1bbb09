#include "coordinator/shell/output/json_format.h"

#include "storage/export/json_writer.h"

static void write_objects(Buffer *out, const ResultColumns *columns, Batch batch,
                          const char *opening)
{
    Arena arena = {0};
    const LineStyle style = json_line_style(&arena, &(JsonLayout){opening, ", ", ": ", "}"},
                                            columns->names, columns->types, columns->count);
    LineWriter *writer = line_writer_create(&style);
    line_writer_write(writer, &batch, out, NULL);
    line_writer_destroy(writer);
    arena_destroy(&arena);
}

void json_format_batch(Buffer *out, const ResultColumns *columns, const Batch *batch,
                       uint64_t earlier_rows)
{
    Arena arena = {0};
    const size_t opening_rows = earlier_rows == 0 && batch->row_count > 0;
    if (opening_rows > 0)
        write_objects(out, columns, batch_slice(&arena, batch, 0, 1), "[{");
    write_objects(out, columns,
                  batch_slice(&arena, batch, opening_rows, batch->row_count - opening_rows),
                  ",\n {");
    arena_destroy(&arena);
}

void json_format_end(Buffer *out, uint64_t earlier_rows)
{
    buffer_append_string(out, earlier_rows == 0 ? "[]\n" : "]\n");
}
