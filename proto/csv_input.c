/* protobuf-c's fields are not const, hence the casts; packing only reads them. */
#include "proto/csv_input.h"

#include "proto/csv.pb-c.h"
#include "proto/protobuf.h"

uint64_t csv_input_bytes(const CsvInput *input)
{
    uint64_t bytes = 0;
    FOR_EACH (file, &input->files)
        bytes += file->source.bytes;
    return bytes;
}

static void encode_column(const CsvColumn *column, Wire__CsvColumn *wire)
{
    wire->name = (char *)column->name;
    wire->type_id = column->type.id;
    wire->precision = column->type.precision;
    wire->scale = column->type.scale;
    wire->max_length = column->type.max_length;
    wire->origin = column->origin;
    wire->mark = column->mark;
    wire->order = column->order;
    wire->is_required = column->is_required;
}

static void encode_layout(const CsvLayout *layout, Wire__CsvLayout *wire)
{
    wire->delimiter = (uint8_t)layout->syntax.delimiter;
    wire->quote = (uint8_t)layout->syntax.quote;
    wire->escape = (uint8_t)layout->syntax.escape;
    wire->skips_spaces = layout->syntax.skips_spaces;
    wire->field_count = layout->field_count;
    wire->n_fields = layout->fields.count;
    wire->fields = layout->fields.items;
}

static void encode_file(const CsvFile *file, Wire__CsvFile *wire)
{
    wire->path = (char *)file->source.path;
    wire->name = (char *)file->source.name;
    wire->bytes = file->source.bytes;
    wire->data_start = file->data_start;
    wire->layout = file->layout;
    wire->is_streamed = file->is_streamed;
}

static void encode_rules(const CsvRules *rules, Wire__CsvInput *wire)
{
    wire->n_null_texts = rules->null_texts.count;
    wire->null_texts = (char **)rules->null_texts.items;
    wire->encoding = (char *)rules->encoding;
    wire->date_format = (char *)rules->date_format;
    wire->timestamp_format = (char *)rules->timestamp_format;
    wire->thousands = (uint8_t)rules->thousands;
    wire->is_strict = rules->is_strict;
    wire->was_text_format = rules->was_text_format;
    wire->skips_empty_rows = rules->skips_empty_rows;
    wire->skips_bad_rows = rules->skips_bad_rows;
    wire->pads_short_rows = rules->pads_short_rows;
}

Text csv_input_pack(Arena *arena, const CsvInput *input)
{
    Wire__CsvInput wire = WIRE__CSV_INPUT__INIT;
    encode_rules(&input->rules, &wire);
    wire.n_files = input->files.count;
    wire.files = protobuf_new_list(arena, &wire__csv_file__descriptor, wire.n_files);
    for (size_t index = 0; index < wire.n_files; index++)
        encode_file(&input->files.items[index], wire.files[index]);
    wire.n_layouts = input->layouts.count;
    wire.layouts = protobuf_new_list(arena, &wire__csv_layout__descriptor, wire.n_layouts);
    for (size_t index = 0; index < wire.n_layouts; index++)
        encode_layout(&input->layouts.items[index], wire.layouts[index]);
    wire.n_columns = input->columns.count;
    wire.columns = protobuf_new_list(arena, &wire__csv_column__descriptor, wire.n_columns);
    for (size_t index = 0; index < wire.n_columns; index++)
        encode_column(&input->columns.items[index], wire.columns[index]);
    return protobuf_pack_text(arena, &wire.base);
}

static bool is_sound(const Wire__CsvInput *wire)
{
    bool holds = wire->n_null_texts > 0;
    for (size_t index = 0; index < wire->n_files; index++)
        holds &= wire->files[index]->layout < wire->n_layouts;
    for (size_t index = 0; index < wire->n_layouts; index++)
        holds &= wire->layouts[index]->n_fields == wire->n_columns;
    for (size_t index = 0; index < wire->n_columns; index++)
        holds &= wire->columns[index]->type_id < TYPE_ID_COUNT &&
                 wire->columns[index]->mark <= CSV_MARK_UNCLEAR;
    return holds;
}

static CsvColumn decode_column(const Wire__CsvColumn *wire)
{
    const Type type = {.id = wire->type_id,
                       .precision = (uint8_t)wire->precision,
                       .scale = (uint8_t)wire->scale,
                       .max_length = wire->max_length};
    return (CsvColumn){wire->name, type,        wire->origin,
                       wire->mark, wire->order, wire->is_required != 0};
}

static CsvLayout decode_layout(const Wire__CsvLayout *wire)
{
    return (CsvLayout){
        {(char)wire->delimiter, (char)wire->quote, (char)wire->escape, wire->skips_spaces != 0},
        wire->field_count,
        {wire->fields, wire->n_fields, wire->n_fields}};
}

static CsvRules decode_rules(const Wire__CsvInput *wire)
{
    return (CsvRules){
        .null_texts = {(const char **)wire->null_texts, wire->n_null_texts, wire->n_null_texts},
        .encoding = wire->encoding,
        .date_format = wire->date_format,
        .timestamp_format = wire->timestamp_format,
        .thousands = (char)wire->thousands,
        .is_strict = wire->is_strict != 0,
        .was_text_format = wire->was_text_format != 0,
        .skips_empty_rows = wire->skips_empty_rows != 0,
        .skips_bad_rows = wire->skips_bad_rows != 0,
        .pads_short_rows = wire->pads_short_rows != 0};
}

CsvInput *csv_input_unpack(Arena *arena, Text bytes)
{
    const Wire__CsvInput *wire = protobuf_unpack(arena, &wire__csv_input__descriptor, bytes);
    if (wire == NULL || !is_sound(wire))
        return NULL;
    CsvInput *input = ARENA_NEW(arena, CsvInput);
    input->rules = decode_rules(wire);
    for (size_t index = 0; index < wire->n_files; index++) {
        const Wire__CsvFile *file = wire->files[index];
        LIST_APPEND(arena, &input->files,
                    (CsvFile){{.path = file->path, .name = file->name, .bytes = file->bytes},
                              file->data_start,
                              file->layout,
                              file->is_streamed != 0});
    }
    for (size_t index = 0; index < wire->n_layouts; index++)
        LIST_APPEND(arena, &input->layouts, decode_layout(wire->layouts[index]));
    for (size_t index = 0; index < wire->n_columns; index++)
        LIST_APPEND(arena, &input->columns, decode_column(wire->columns[index]));
    return input;
}
