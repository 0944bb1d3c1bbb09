#include "storage/parquet/transcoding.h"

#include "common/kernels/unpacking.h"
#include "common/memory.h"
#include "common/varint.h"

enum { DELTA_STEP = 32 }; /* a miniblock has a multiple of this many values */

/* The integers of DELTA_BINARY_PACKED, as they are being summed. */
typedef struct Deltas {
    Text *rest;
    size_t miniblock_count, miniblock_values;
    size_t count, done, width;
    uint64_t last;
    void *out;
} Deltas;

static bool fits_in_memory(size_t bytes)
{
    Error ignored;
    return memory_admit(bytes, &ignored) == STATUS_OK;
}

static uint64_t long_number_at(const char *packed, unsigned bits, size_t index)
{
    UInt128 words;
    memcpy(&words, packed + index * bits / 8, sizeof words);
    return (uint64_t)(words >> index * bits % 8) & UINT64_MAX >> (64 - bits);
}

static ALWAYS_INLINE void sum_step(Deltas *deltas, const char *packed, unsigned bits,
                                   uint64_t least, size_t count, size_t width)
{
    uint32_t numbers[DELTA_STEP];
    char *out = (char *)deltas->out + deltas->done * width;
    uint64_t last = deltas->last;
    if (bits <= 32) {
        unpacking_kernels()->unpack[width_index(sizeof *numbers)](
            packed, bits, (count + UNPACK_GROUP - 1) / UNPACK_GROUP, numbers);
        for (size_t index = 0; index < count; index++)
            store_int(out, index, width, (int64_t)(last += least + numbers[index]));
    } else {
        for (size_t index = 0; index < count; index++)
            store_int(out, index, width,
                      (int64_t)(last += least + long_number_at(packed, bits, index)));
    }
    deltas->last = last;
    deltas->done += count;
}

/* The last miniblock may lack its padding. */
static bool sum_miniblock(Deltas *deltas, unsigned bits, uint64_t least)
{
    const size_t count = MIN(deltas->miniblock_values, deltas->count - deltas->done);
    const Text packed = text_take(deltas->rest, deltas->miniblock_values * bits / 8);
    if (bits > 64 || 8 * packed.length < count * bits)
        return false;
    for (size_t first = 0; first < count; first += DELTA_STEP) {
        const char *step = packed.bytes + first * bits / 8;
        const size_t step_count = MIN(count - first, (size_t)DELTA_STEP);
        if (deltas->width == sizeof(int32_t))
            sum_step(deltas, step, bits, least, step_count, sizeof(int32_t));
        else
            sum_step(deltas, step, bits, least, step_count, sizeof(int64_t));
    }
    return true;
}

static bool sum_block(Deltas *deltas)
{
    uint64_t least;
    if (!varint_take(deltas->rest, &least) || deltas->rest->length < deltas->miniblock_count)
        return false;
    const Text widths = text_take(deltas->rest, deltas->miniblock_count);
    for (size_t index = 0; index < widths.length && deltas->done < deltas->count; index++)
        if (!sum_miniblock(deltas, (uint8_t)widths.bytes[index], (uint64_t)zigzag_decode(least)))
            return false;
    return true;
}

bool take_deltas(Text *rest, size_t most, size_t width, Buffer *out)
{
    uint64_t block_values, miniblock_count, count, first;
    if (!varint_take(rest, &block_values) || !varint_take(rest, &miniblock_count) ||
        !varint_take(rest, &count) || !varint_take(rest, &first) || block_values > INT32_MAX ||
        miniblock_count == 0 || miniblock_count > block_values ||
        block_values / miniblock_count % UNPACK_GROUP != 0 || count > most ||
        !fits_in_memory(count * width))
        return false;
    Deltas deltas = {.rest = rest,
                     .miniblock_count = miniblock_count,
                     .miniblock_values = block_values / miniblock_count,
                     .count = count,
                     .width = width,
                     .last = (uint64_t)zigzag_decode(first),
                     .out = buffer_extend(out, count * width)};
    if (count > 0)
        store_int(deltas.out, deltas.done++, width, (int64_t)deltas.last);
    while (deltas.done < count)
        if (!sum_block(&deltas))
            return false;
    return true;
}

/* Each value is a prefix of the one before, and then a suffix. */
typedef struct Pieces {
    const uint32_t *prefixes, *suffixes;
    size_t count;
    Text bytes;
} Pieces;

/* The bytes of all the values, or SIZE_MAX if the lengths do not fit together. */
static size_t measure_values(const Pieces *pieces, uint32_t fixed_width)
{
    size_t total = 0;
    size_t suffix_total = 0;
    for (size_t index = 0, length = 0; index < pieces->count; index++) {
        const size_t prefix = pieces->prefixes[index];
        if (prefix > length)
            return SIZE_MAX;
        length = prefix + pieces->suffixes[index];
        total += length;
        suffix_total += pieces->suffixes[index];
        if (suffix_total > pieces->bytes.length || (fixed_width != 0 && length != fixed_width))
            return SIZE_MAX;
    }
    return total;
}

static bool join_pieces(Pieces pieces, uint32_t fixed_width, Buffer *out)
{
    const size_t length_bytes = fixed_width == 0 ? sizeof(uint32_t) : 0;
    const size_t total = measure_values(&pieces, fixed_width);
    if (total == SIZE_MAX || !fits_in_memory(total + pieces.count * length_bytes))
        return false;
    Text plain = {buffer_extend(out, total + pieces.count * length_bytes), 0};
    const char *previous = plain.bytes;
    for (size_t index = 0; index < pieces.count; index++) {
        const uint32_t prefix = pieces.prefixes[index];
        const uint32_t length = prefix + pieces.suffixes[index];
        text_append(&plain, &length, length_bytes);
        text_append(&plain, previous, prefix);
        text_extend(&plain, text_take(&pieces.bytes, pieces.suffixes[index]));
        previous = plain.bytes + plain.length - length;
    }
    return true;
}

static bool transcode_texts(const ParquetColumn *column, Text encoded, size_t most, Buffer *out)
{
    Buffer prefixes = {0};
    Buffer suffixes = {0};
    const bool is_sound =
        take_deltas(&encoded, most, sizeof(uint32_t), &prefixes) &&
        take_deltas(&encoded, most, sizeof(uint32_t), &suffixes) &&
        prefixes.length == suffixes.length &&
        join_pieces((Pieces){(const uint32_t *)prefixes.bytes, (const uint32_t *)suffixes.bytes,
                             suffixes.length / sizeof(uint32_t), encoded},
                    column->width, out);
    buffer_destroy(&prefixes);
    buffer_destroy(&suffixes);
    return is_sound;
}

bool transcode_to_plain(const ParquetColumn *column, ParquetEncoding encoding, Text encoded,
                        size_t most, Buffer *out)
{
    switch (encoding) {
    case ENCODING_DELTA_BINARY_PACKED:
        return (column->physical == PARQUET_INT32 || column->physical == PARQUET_INT64) &&
               take_deltas(&encoded, most, column->width, out);
    case ENCODING_DELTA_BYTE_ARRAY:
        return column->physical >= PARQUET_BYTE_ARRAY &&
               transcode_texts(column, encoded, most, out);
    case ENCODING_BYTE_STREAM_SPLIT:
        if (column->width == 0 || encoded.length % column->width != 0)
            return false;
        unpacking_kernels()->interleave(encoded.bytes, column->width,
                                        encoded.length / column->width,
                                        buffer_extend(out, encoded.length));
        return true;
    default:
        return false;
    }
}
