/* The layout, in which every section starts at a multiple of 16 bytes:
 *
 *     WireBatch, then for each column:
 *         WireColumn
 *         a byte per row                  if it has NULLs
 *         `width` bytes per row           unless it is FORM_PACKED
 *         text_count + 1 offsets, bytes   if it is text: the rows, or the dictionary's entries */
#include "proto/batch_codec.h"

#include "common/kernels/movement.h"

enum {
    SECTION_ALIGNMENT = 16,
    /* A dictionary's id is its maker's id under that rank's number, so that the receiver can keep
     * what it computed from the entries from one message to the next. */
    DICTIONARY_RANK_SHIFT = 44
};

typedef struct WireBatch {
    uint64_t sequence;
    uint32_t row_count, column_count;
} WireBatch;

typedef struct WireColumn {
    Int128 min, max;
    int64_t base;
    uint64_t dictionary_id;
    uint32_t text_count;
    uint8_t form, width, shift, has_nulls;
    uint64_t text_bytes;
} WireColumn;

/* A column that is ready to be copied. */
typedef struct Outgoing {
    WireColumn wire;
    Vector flat;
    const Text *texts; /* NULL if `flat` is packed */
} Outgoing;

static size_t aligned(size_t bytes)
{
    return (bytes + SECTION_ALIGNMENT - 1) & ~(size_t)(SECTION_ALIGNMENT - 1);
}

static bool has_texts(const WireColumn *wire)
{
    return wire->form == FORM_PACKED || wire->form == FORM_CODED;
}

/* Entries that no row uses may be long, such as those that a filter has removed. */
static bool is_dictionary_worth_sending(Arena *scratch, const Vector *coded, size_t count)
{
    enum { SHORT_TEXT_BYTES = 32 };
    const Dictionary *dictionary = coded->dictionary;
    if (dictionary->count > count)
        return false;
    const size_t bytes = texts_length(dictionary->entries, dictionary->count);
    return bytes <= count * SHORT_TEXT_BYTES ||
           bytes <= texts_length(vector_texts(scratch, coded, count), count);
}

/* Its texts already lie one after another. */
static Outgoing prepare_packed(const Vector *vector, size_t count)
{
    const uint32_t *offsets = vector->values;
    return (Outgoing){.wire = {.form = FORM_PACKED,
                               .text_count = (uint32_t)count,
                               .has_nulls = vector->nulls != NULL,
                               .text_bytes = offsets[count] - offsets[0]},
                      .flat = *vector};
}

static Outgoing prepare_column(Arena *scratch, const Vector *vector, size_t count, uint32_t rank)
{
    if (vector->form == FORM_PACKED && vector->rows == NULL && count > 0)
        return prepare_packed(vector, count);
    Outgoing out = {.flat = vector_flatten(scratch, vector, count)};
    out.wire = (WireColumn){.min = vector->min,
                            .max = vector->max,
                            .base = vector->base,
                            .form = (uint8_t)vector->form,
                            .width = vector->width,
                            .shift = vector->shift,
                            .has_nulls = out.flat.nulls != NULL};
    if (vector_class(vector) != CLASS_TEXT)
        return out;
    if (vector->form == FORM_CODED && is_dictionary_worth_sending(scratch, &out.flat, count)) {
        const uint64_t id = vector->dictionary->id;
        const bool is_foreign = id >> DICTIONARY_RANK_SHIFT != 0;
        out.wire.dictionary_id =
            is_foreign ? id : ((uint64_t)rank + 1) << DICTIONARY_RANK_SHIFT | id;
        out.wire.text_count = (uint32_t)vector->dictionary->count;
        out.texts = vector->dictionary->entries;
    } else {
        out.wire = (WireColumn){
            .form = FORM_PACKED, .text_count = (uint32_t)count, .has_nulls = out.wire.has_nulls};
        out.texts = vector_texts(scratch, &out.flat, count);
    }
    out.wire.text_bytes = texts_length(out.texts, out.wire.text_count);
    return out;
}

static size_t offsets_bytes(const WireColumn *wire)
{
    return ((size_t)wire->text_count + 1) * sizeof(uint32_t);
}

static size_t column_bytes(const WireColumn *wire, size_t count)
{
    return aligned(sizeof(WireColumn)) + aligned(wire->has_nulls ? count : 0) +
           aligned(count * wire->width) +
           (has_texts(wire) ? aligned(offsets_bytes(wire)) + aligned(wire->text_bytes) : 0);
}

static char *put_section(char *next, const void *bytes, size_t length)
{
    if (length > 0)
        memcpy(next, bytes, length);
    return next + aligned(length);
}

static void put_packed(const Vector *packed, size_t count, uint32_t *restrict offsets, char *heap)
{
    const uint32_t *from = packed->values;
    for (size_t index = 0; index <= count; index++)
        offsets[index] = from[index] - from[0];
    put_section(heap, packed->heap + from[0], offsets[count]);
}

static void put_texts(const Text *texts, size_t count, uint32_t *offsets, char *heap)
{
    assert(texts != NULL || count == 0);
    uint32_t offset = 0;
    for (size_t index = 0; index < count; index++) {
        offsets[index] = offset;
        memcpy(heap + offset, texts[index].bytes, texts[index].length);
        offset += (uint32_t)texts[index].length;
    }
    offsets[count] = offset;
}

static char *put_column(char *next, const Outgoing *column, size_t count)
{
    const WireColumn *wire = &column->wire;
    next = put_section(next, wire, sizeof *wire);
    if (column->flat.nulls != NULL)
        next = put_section(next, column->flat.nulls, count);
    next = put_section(next, column->flat.values, count * wire->width);
    if (!has_texts(wire))
        return next;
    uint32_t *offsets = (uint32_t *)next;
    char *heap = next + aligned(offsets_bytes(wire));
    if (column->flat.form == FORM_PACKED)
        put_packed(&column->flat, count, offsets, heap);
    else
        put_texts(column->texts, wire->text_count, offsets, heap);
    return heap + aligned(wire->text_bytes);
}

Status batch_encode(Arena *scratch, const Batch *batch, MessageHeader header, Message **out,
                    Error *err)
{
    const size_t count = batch->row_count;
    assert(count <= BATCH_MAX_ROWS);
    Outgoing *columns = ARENA_ARRAY(scratch, Outgoing, batch->column_count);
    size_t length = aligned(sizeof(WireBatch));
    for (size_t index = 0; index < batch->column_count; index++) {
        columns[index] = prepare_column(scratch, &batch->columns[index], count, header.source);
        length += column_bytes(&columns[index].wire, count);
    }
    TRY(message_check_length(length, "a batch of rows", err));

    *out = message_create(header, length);
    const WireBatch wire = {batch->sequence, (uint32_t)count, (uint32_t)batch->column_count};
    char *next = put_section((*out)->body, &wire, sizeof wire);
    for (size_t index = 0; index < batch->column_count; index++)
        next = put_column(next, &columns[index], count);
    return STATUS_OK;
}

/* NULL if fewer bytes are left. */
static const void *take_section(Text *rest, uint64_t length)
{
    if (length > rest->length || aligned(length) > rest->length)
        return NULL;
    const char *section = rest->bytes;
    *rest = (Text){section + aligned(length), rest->length - aligned(length)};
    return section;
}

static bool has_valid_shape(const WireColumn *wire, size_t count)
{
    const bool is_power_of_two = wire->width != 0 && (wire->width & (wire->width - 1)) == 0;
    switch (wire->form) {
    case FORM_EXACT:
        return is_power_of_two && wire->width <= sizeof(Int128) &&
               wire->shift <= DECIMAL_MAX_DIGITS;
    case FORM_REAL:
        return wire->width == sizeof(double);
    case FORM_PACKED:
        return wire->width == 0 && wire->text_count == count;
    case FORM_CODED:
        return is_power_of_two && wire->width <= sizeof(uint32_t) && wire->shift == 0;
    default:
        return false;
    }
}

static bool are_offsets_valid(const uint32_t *offsets, const WireColumn *wire)
{
    bool falls = false;
    for (size_t index = 0; index < wire->text_count; index++)
        falls |= offsets[index] > offsets[index + 1];
    return !falls && offsets[wire->text_count] == wire->text_bytes;
}

static bool take_dictionary(Arena *arena, const WireColumn *wire, const Vector *entries,
                            size_t count, Vector *out)
{
    Dictionary *dictionary = ARENA_NEW(arena, Dictionary);
    *dictionary = (Dictionary){.id = wire->dictionary_id,
                               .count = wire->text_count,
                               .entries = vector_texts(arena, entries, wire->text_count)};
    out->dictionary = dictionary;
    if (count == 0)
        return true;
    int64_t least = 0;
    int64_t greatest = 0;
    movement_kernels()->find_range[width_index(out->width)](out->values, count, &least, &greatest);
    out->min = (Int128)least + out->base;
    out->max = (Int128)greatest + out->base;
    return out->min >= 0 && out->max < wire->text_count;
}

static bool take_texts(Arena *arena, Text *rest, const WireColumn *wire, size_t count, Vector *out)
{
    const uint32_t *offsets = take_section(rest, offsets_bytes(wire));
    const char *heap = take_section(rest, wire->text_bytes);
    if (offsets == NULL || heap == NULL || !are_offsets_valid(offsets, wire))
        return false;
    Vector packed = {
        .form = FORM_PACKED, .width = sizeof(uint32_t), .values = offsets, .heap = heap};
    if (wire->form == FORM_CODED)
        return take_dictionary(arena, wire, &packed, count, out);
    packed.nulls = out->nulls;
    *out = packed;
    return true;
}

static bool take_column(Arena *arena, Text *rest, size_t count, Vector *out)
{
    const WireColumn *wire = take_section(rest, sizeof(WireColumn));
    if (wire == NULL || !has_valid_shape(wire, count))
        return false;
    *out = (Vector){.min = wire->min,
                    .max = wire->max,
                    .base = wire->base,
                    .form = wire->form,
                    .width = wire->width,
                    .shift = wire->shift};
    if (wire->has_nulls) {
        out->nulls = take_section(rest, count);
        if (out->nulls == NULL)
            return false;
    }
    out->values = take_section(rest, count * wire->width);
    return out->values != NULL && (!has_texts(wire) || take_texts(arena, rest, wire, count, out));
}

Status batch_decode(Arena *arena, Text bytes, uint32_t rank, size_t column_count, Batch *out,
                    Error *err)
{
    const WireBatch *wire = take_section(&bytes, sizeof(WireBatch));
    if (wire == NULL || wire->column_count != column_count || wire->row_count > BATCH_MAX_ROWS)
        return message_refuse(rank, "batch of rows", err);
    *out = (Batch){.columns = ARENA_ARRAY(arena, Vector, column_count),
                   .column_count = column_count,
                   .row_count = wire->row_count,
                   .sequence = wire->sequence};
    for (size_t index = 0; index < column_count; index++)
        if (!take_column(arena, &bytes, out->row_count, &out->columns[index]))
            return message_refuse(rank, "batch of rows", err);
    return STATUS_OK;
}
