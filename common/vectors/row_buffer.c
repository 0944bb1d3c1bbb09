#include "common/vectors/row_buffer.h"

#include "common/kernels/movement.h"
#include "common/memory.h"
#include "common/vectors/row_groups.h"
#include "common/vectors/text_coder.h"

enum {
    PIECE_ROWS = 1024,
    /* With a piece's new entries on top, codes still fit two bytes. */
    MOST_DICTIONARY_ENTRIES = 16384,
    MOST_SCATTERED_ENTRIES = 32768,
    /* A dictionary this small is kept for the next rows when the buffer is cleared. */
    KEPT_DICTIONARY_ENTRIES = 256
};

typedef struct Column {
    Vector shape; /* all but `values`, `nulls` and `dictionary` */
    size_t count;
    Buffer values;
    Buffer nulls; /* empty until a vector with NULLs comes */
    TextCoder coder;
    Arena text_bytes;
    size_t text_byte_count;
} Column;

struct RowBuffer {
    size_t row_count, column_count;
    Column columns[];
};

static size_t buffer_size(size_t column_count)
{
    return sizeof(RowBuffer) + column_count * sizeof(Column);
}

RowBuffer *row_buffer_create(size_t column_count)
{
    RowBuffer *buffer = memory_allocate_zeroed(buffer_size(column_count));
    buffer->column_count = column_count;
    return buffer;
}

RowBuffer *row_buffer_create_like(const RowBuffer *model)
{
    RowBuffer *buffer = row_buffer_create(model->column_count);
    for (size_t index = 0; index < model->column_count; index++)
        buffer_reserve(&buffer->columns[index].values, model->columns[index].values.length);
    return buffer;
}

static void column_destroy(Column *column)
{
    buffer_destroy(&column->values);
    buffer_destroy(&column->nulls);
    text_coder_destroy(&column->coder);
    arena_destroy(&column->text_bytes);
    *column = (Column){0};
}

void row_buffer_destroy(RowBuffer *buffer)
{
    if (buffer == NULL)
        return;
    for (size_t index = 0; index < buffer->column_count; index++)
        column_destroy(&buffer->columns[index]);
    memory_free(buffer, buffer_size(buffer->column_count));
}

void row_buffer_clear(RowBuffer *buffer)
{
    buffer->row_count = 0;
    for (size_t index = 0; index < buffer->column_count; index++) {
        Column *column = &buffer->columns[index];
        column->count = column->values.length = column->nulls.length = column->text_byte_count = 0;
        arena_reset(&column->text_bytes);
        if (column->coder.set.count > KEPT_DICTIONARY_ENTRIES)
            text_coder_destroy(&column->coder);
    }
}

static Vector column_view(const Column *column, Arena *arena)
{
    Vector view = column->shape;
    if (view.form == FORM_CODED)
        view = text_coder_vector(&column->coder, arena, NULL, view.width);
    view.values = column->values.bytes;
    view.width = MAX(view.width, (uint8_t)1);
    view.nulls = column->nulls.length > 0 ? (const uint8_t *)column->nulls.bytes : NULL;
    return view;
}

/* Copies the vector's values divided by 10^shift, which they are all multiples of. */
static void copy_exact(const Vector *shape, const Vector *vector, size_t count, void *out)
{
    Vector reduced = *vector;
    reduced.shift = (uint8_t)(vector->shift - shape->shift);
    vector_copy_integers(&reduced, count, shape->width, out);
}

static void store_exact(Buffer *values, const Vector *shape, const Vector *vector, size_t count)
{
    copy_exact(shape, vector, count, buffer_extend(values, count * shape->width));
}

/* The width that the vector's values need once they are divided by 10^shift. */
static uint8_t width_at_shift(const Vector *vector, uint8_t shift)
{
    return shift == 0 ? width_for_range(vector->min, vector->max)
                      : width_for_range(vector->min / power_of_ten(shift),
                                        vector->max / power_of_ten(shift));
}

static void append_exact(Column *column, const Vector *vector, size_t count)
{
    if (column->count > 0 && vector->min >= column->shape.min && vector->max <= column->shape.max &&
        vector->shift >= column->shape.shift) {
        store_exact(&column->values, &column->shape, vector, count);
        return;
    }
    Vector shape = vector_of_exact(NULL, 0, vector->min, vector->max);
    shape.shift = vector->shift;
    if (column->count > 0) {
        shape.min = MIN(shape.min, column->shape.min);
        shape.max = MAX(shape.max, column->shape.max);
        shape.shift = MIN(shape.shift, column->shape.shift);
    }
    shape.width = width_at_shift(&shape, shape.shift);
    if (column->count > 0 &&
        (shape.width != column->shape.width || shape.shift != column->shape.shift)) {
        const Vector old = column_view(column, NULL);
        Buffer widened = {0};
        store_exact(&widened, &shape, &old, column->count);
        buffer_destroy(&column->values);
        column->values = widened;
    }
    column->shape = shape;
    store_exact(&column->values, &shape, vector, count);
}

static void append_reals(Column *column, const Vector *vector, size_t count)
{
    column->shape = vector_of_reals(NULL);
    /* Doubles move as the eight-byte integers with their bits. */
    Vector bits = vector_of_exact(vector->values, sizeof(double), INT64_MIN, INT64_MAX);
    bits.rows = vector->rows;
    store_exact(&column->values, &bits, &bits, count);
}

static void append_views(Column *column, const Vector *vector, size_t count)
{
    Text *texts = buffer_extend(&column->values, count * sizeof(Text));
    vector_copy_texts(vector, count, texts);
    const size_t bytes = texts_length(texts, count);
    column->text_byte_count += bytes;
    if (vector->is_stable)
        return;
    column->shape.is_stable = false;
    texts_gather(texts, count, arena_allocate(&column->text_bytes, bytes));
}

/* The views refer to the coder's bytes, which therefore stay. */
static void decode_column(Column *column)
{
    Arena arena = {0};
    const Vector coded = column_view(column, &arena);
    Buffer views = {0};
    vector_copy_texts(&coded, column->count, buffer_extend(&views, column->count * sizeof(Text)));
    arena_destroy(&arena);
    buffer_destroy(&column->values);
    column->values = views;
    column->shape = vector_of_texts(NULL);
}

static void append_codes(Column *column, const Vector *vector, size_t count)
{
    uint32_t codes[PIECE_ROWS + MEMORY_PADDING_BYTES];
    text_coder_encode(&column->coder, vector, count, codes);
    const Vector numbers = vector_of_exact(codes, sizeof(uint32_t), 0, column->coder.set.count - 1);
    column->shape.form = FORM_EXACT;
    append_exact(column, &numbers, count);
    column->shape.form = FORM_CODED;
}

static void append_text_piece(Column *column, const Vector *vector, size_t count)
{
    const bool is_repetitive =
        vector_is_constant(vector) ||
        (vector->form == FORM_CODED && vector->dictionary->count < MOST_DICTIONARY_ENTRIES);
    const bool takes_codes = (column->count == 0 || column->shape.form == FORM_CODED) &&
                             column->coder.set.count < MOST_DICTIONARY_ENTRIES;
    if (is_repetitive && takes_codes) {
        append_codes(column, vector, count);
        return;
    }
    if (column->count == 0) {
        column->shape = vector_of_texts(NULL);
        column->shape.is_stable = true;
    } else if (column->shape.form == FORM_CODED) {
        decode_column(column);
    }
    append_views(column, vector, count);
}

static void column_append(Column *column, const Vector *vector, size_t count)
{
    if (count == 0)
        return;
    if (vector->nulls != NULL || column->nulls.length > 0) {
        buffer_pad(&column->nulls, column->count);
        vector_copy_nulls(vector, count, buffer_extend(&column->nulls, count));
    }
    if (vector_class(vector) != CLASS_TEXT) {
        (vector->form == FORM_EXACT ? append_exact : append_reals)(column, vector, count);
        column->count += count;
        return;
    }
    for (size_t first = 0; first < count; first += PIECE_ROWS) {
        const size_t piece_rows = MIN(count - first, (size_t)PIECE_ROWS);
        const Vector piece = vector_slice(vector, first);
        append_text_piece(column, &piece, piece_rows);
        column->count += piece_rows;
    }
}

void row_buffer_append(RowBuffer *buffer, const Batch *batch)
{
    assert(batch->column_count == buffer->column_count);
    for (size_t index = 0; index < buffer->column_count; index++)
        column_append(&buffer->columns[index], &batch->columns[index], batch->row_count);
    buffer->row_count += batch->row_count;
}

/* The vector without `rows`, and laid out as the model column is, if that can hold its values.
 * Each buffer would make a dictionary of its own, which pays only if entries recur in it. */
static Vector in_stored_form(Arena *arena, const Vector *vector, size_t row_count,
                             const Column *model, size_t buffer_count)
{
    Vector stored = *vector;
    if (vector->form == FORM_EXACT) {
        if (model->count == 0 || vector->shift < model->shape.shift ||
            width_at_shift(vector, model->shape.shift) > model->shape.width)
            return stored;
        stored = vector_of_exact(NULL, model->shape.width, vector->min, vector->max);
        stored.shift = model->shape.shift;
        void *values = arena_allocate(arena, row_count * stored.width);
        copy_exact(&stored, vector, row_count, values);
        stored.values = values;
    } else if (vector->form == FORM_REAL) {
        stored = vector_of_reals(vector_reals(arena, vector, row_count));
    } else if (vector->form == FORM_CODED
                   ? vector->dictionary->count * buffer_count > MOST_SCATTERED_ENTRIES
                   : !vector_is_constant(vector)) {
        return vector_decode_texts(arena, vector, row_count);
    } else {
        return stored;
    }
    stored.nulls = vector_nulls(arena, vector, row_count);
    return stored;
}

static bool takes_as_it_lies(const Column *column, const Vector *vector)
{
    const Vector *shape = &column->shape;
    if (column->count == 0 || vector->rows != NULL || vector->form != shape->form ||
        column->nulls.length != (vector->nulls != NULL ? column->count : 0))
        return false;
    if (vector->form != FORM_EXACT)
        return vector->form == FORM_REAL || (vector->form == FORM_VIEWS && vector->is_stable);
    return vector->width == shape->width && vector->shift == shape->shift && vector->base == 0;
}

/* A scatter gives each buffer a few rows at a time, so choosing how to append them would cost more
 * than moving them. There are also too many buffers for the processor to fetch their ends unasked.
 */
static void append_as_it_lies(Column *column, const Vector *vector, size_t first, size_t count)
{
    enum { LINE_BYTES = 64, MOST_FETCHED_BYTES = 512 };
    const size_t bytes = count * vector->width;
    char *end = buffer_extend(&column->values, bytes);
    memcpy(end, (const char *)vector->values + first * vector->width, bytes);
    for (size_t ahead = 0; ahead < MIN(bytes, (size_t)MOST_FETCHED_BYTES); ahead += LINE_BYTES)
        PREFETCH(end + bytes + ahead + LINE_BYTES);
    if (vector->nulls != NULL)
        buffer_append(&column->nulls, vector->nulls + first, count);
    if (vector->form == FORM_VIEWS)
        column->text_byte_count += texts_length((const Text *)vector->values + first, count);
    column->shape.min = MIN(column->shape.min, vector->min);
    column->shape.max = MAX(column->shape.max, vector->max);
    column->count += count;
}

static void scatter_column(RowBuffer *const *buffers, size_t count, size_t index,
                           const Vector *vector, const uint32_t *starts)
{
    for (size_t target = 0; target < count; target++) {
        Column *column = &buffers[target]->columns[index];
        const size_t row_count = starts[target + 1] - starts[target];
        if (takes_as_it_lies(column, vector)) {
            append_as_it_lies(column, vector, starts[target], row_count);
        } else {
            const Vector piece = vector_slice(vector, starts[target]);
            column_append(column, &piece, row_count);
        }
    }
}

void row_buffers_scatter(RowBuffer *const *buffers, size_t count, const Batch *batch,
                         const uint32_t *targets, Arena *scratch)
{
    const RowGroups groups =
        group_by_destination(scratch, targets, batch->row_count, (uint32_t)count);
    const uint32_t *starts = groups.starts;
    const Batch sorted = batch_select(scratch, batch, groups.rows, batch->row_count);
    for (size_t index = 0; batch->row_count > 0 && index < batch->column_count; index++) {
        const Vector column = in_stored_form(scratch, &sorted.columns[index], batch->row_count,
                                             &buffers[targets[0]]->columns[index], count);
        scatter_column(buffers, count, index, &column, starts);
    }
    for (size_t target = 0; target < count; target++)
        buffers[target]->row_count += starts[target + 1] - starts[target];
}

size_t row_buffer_row_count(const RowBuffer *buffer)
{
    return buffer->row_count;
}

size_t row_buffer_bytes(const RowBuffer *buffer)
{
    size_t bytes = 0;
    for (size_t index = 0; index < buffer->column_count; index++) {
        const Column *column = &buffer->columns[index];
        bytes += column->values.length + column->nulls.length + column->text_byte_count;
    }
    return bytes;
}

size_t row_buffer_memory(const RowBuffer *buffer)
{
    size_t bytes = 0;
    for (size_t index = 0; index < buffer->column_count; index++) {
        const Column *column = &buffer->columns[index];
        bytes += column->values.capacity + column->nulls.capacity;
        if (vector_class(&column->shape) == CLASS_TEXT)
            bytes += arena_bytes(&column->text_bytes) + text_coder_memory(&column->coder);
    }
    return bytes;
}

Batch row_buffer_view(const RowBuffer *buffer, Arena *arena)
{
    Vector *columns = ARENA_ARRAY(arena, Vector, buffer->column_count);
    for (size_t index = 0; index < buffer->column_count; index++)
        columns[index] = column_view(&buffer->columns[index], arena);
    return (Batch){columns, buffer->column_count, buffer->row_count, 0};
}

void row_buffers_merge_column(RowBuffer *const *buffers, size_t count, size_t column)
{
    Arena arena = {0};
    for (size_t index = 1; index < count; index++) {
        Column *source = &buffers[index]->columns[column];
        const Vector view = column_view(source, &arena);
        column_append(&buffers[0]->columns[column], &view, source->count);
        column_destroy(source);
    }
    arena_destroy(&arena);
}

void row_buffers_finish_merge(RowBuffer *const *buffers, size_t count)
{
    for (size_t index = 1; index < count; index++) {
        buffers[0]->row_count += buffers[index]->row_count;
        buffers[index]->row_count = 0;
    }
}
