#include "storage/encoding/chunk_encoding.h"

#include "storage/encoding/bit_packing.h"
#include "storage/encoding/symbols.h"

#include <lz4.h>

enum {
    PART_COUNT = 4,
    TRIAL_BYTES = 4096,
    LEAST_PART_BYTES = 256,        /* a smaller one stays plain */
    LEAST_SYMBOL_BYTES = 128 << 10 /* less text does not repay the choosing of symbols */
};

/* These numbers are stored. */
typedef enum { METHOD_PLAIN, METHOD_LZ4, METHOD_BITS, METHOD_SYMBOLS } Method;

typedef struct Part {
    size_t offset, length; /* with the padding that aligns the next */
    size_t width;          /* of its integers; 0 for text */
} Part;

typedef struct __attribute__((packed)) PartHeader {
    uint8_t method;
    uint32_t length;
} PartHeader;

static void list_parts(const ChunkInfo *info, Part *parts)
{
    const ChunkLayout layout = chunk_layout(info);
    parts[0] = (Part){0, layout.offsets, 0};
    parts[1] = (Part){layout.offsets, layout.values - layout.offsets, sizeof(uint32_t)};
    parts[2] = (Part){layout.values, layout.nulls - layout.values, info->width};
    parts[3] = (Part){layout.nulls, layout.end - layout.nulls, sizeof(uint8_t)};
}

void chunk_encoder_destroy(ChunkEncoder *encoder)
{
    symbol_table_destroy(encoder->symbols);
}

static Text trial_of(Text bytes)
{
    const size_t length = MIN(bytes.length, (size_t)TRIAL_BYTES);
    return (Text){bytes.bytes + (bytes.length - length) / 2, length};
}

/* LZ4 is quick on what shrinks well and slow on the rest, so a trial decides. */
static bool lz4_would_fit(Text bytes, size_t room)
{
    const Text trial = trial_of(bytes);
    char compressed[TRIAL_BYTES];
    return LZ4_compress_default(trial.bytes, compressed, (int)trial.length,
                                (int)(trial.length * MIN(room, bytes.length) / bytes.length)) > 0;
}

static Method append_lz4(Text bytes, Buffer *out)
{
    const int room = LZ4_compressBound((int)bytes.length);
    out->length += (size_t)LZ4_compress_default(bytes.bytes, buffer_reserve(out, (size_t)room),
                                                (int)bytes.length, room);
    return METHOD_LZ4;
}

static Method append_integers(Text bytes, size_t width, Buffer *out)
{
    const size_t start = out->length;
    bit_pack(bytes.bytes, bytes.length / width, width, out);
    if (!lz4_would_fit(bytes, (out->length - start) / 2))
        return METHOD_BITS;
    out->length = start;
    return append_lz4(bytes, out);
}

static size_t try_symbols(const ChunkEncoder *encoder, Text bytes, Buffer *scratch)
{
    const size_t start = scratch->length;
    symbols_encode(encoder->symbols, trial_of(bytes), scratch);
    const size_t length = scratch->length - start;
    scratch->length = start;
    return length;
}

/* They are chosen again once the text has drifted from them. */
static void renew_symbols(ChunkEncoder *encoder, Text bytes, Buffer *scratch)
{
    if (encoder->symbols == NULL)
        encoder->symbols = symbol_table_create();
    else if (try_symbols(encoder, bytes, scratch) <= encoder->trial_bytes * 9 / 8)
        return;
    symbol_table_train(encoder->symbols, bytes);
    encoder->trial_bytes = try_symbols(encoder, bytes, scratch);
}

static Method append_text(ChunkEncoder *encoder, Text bytes, Buffer *out)
{
    if (bytes.length < LEAST_SYMBOL_BYTES)
        return append_lz4(bytes, out);
    renew_symbols(encoder, bytes, out);
    /* LZ4 finds more in the whole than in a trial, so it wins even if it seems a little worse. */
    const size_t rival_bytes = MIN(encoder->trial_bytes * 9 / 8, (size_t)TRIAL_BYTES * 3 / 4);
    if (lz4_would_fit(bytes, bytes.length * rival_bytes / TRIAL_BYTES))
        return append_lz4(bytes, out);
    if (encoder->trial_bytes >= TRIAL_BYTES * 7 / 8)
        return METHOD_PLAIN;
    symbols_compress(encoder->symbols, bytes, out);
    return METHOD_SYMBOLS;
}

static void append_part(ChunkEncoder *encoder, Text bytes, size_t width, Buffer *out)
{
    buffer_extend(out, sizeof(PartHeader));
    const size_t start = out->length;
    Method method = METHOD_PLAIN;
    if (bytes.length >= LEAST_PART_BYTES)
        method = width == 0 ? append_text(encoder, bytes, out) : append_integers(bytes, width, out);
    if (method == METHOD_PLAIN || out->length - start > bytes.length * 15 / 16) {
        method = METHOD_PLAIN;
        out->length = start;
        buffer_append(out, bytes.bytes, bytes.length);
    }
    const PartHeader header = {(uint8_t)method, (uint32_t)(out->length - start)};
    memcpy(out->bytes + start - sizeof header, &header, sizeof header);
}

void chunk_encode(ChunkEncoder *encoder, const ChunkInfo *info, const char *block, Buffer *out)
{
    Part parts[PART_COUNT];
    list_parts(info, parts);
    for (const Part *part = parts; part < parts + PART_COUNT; part++)
        if (part->length > 0)
            append_part(encoder, (Text){block + part->offset, part->length}, part->width, out);
}

static bool decode_part(Method method, Text stored, Part part, char *out)
{
    switch (method) {
    case METHOD_PLAIN:
        memcpy(out, stored.bytes, MIN(stored.length, part.length));
        return stored.length == part.length;
    case METHOD_LZ4:
        return LZ4_decompress_safe(stored.bytes, out, (int)stored.length, (int)part.length) ==
               (int)part.length;
    case METHOD_BITS:
        return part.width > 0 && bit_unpack(stored, part.length / part.width, part.width, out);
    case METHOD_SYMBOLS:
        return symbols_decompress(stored, out, part.length);
    }
    return false;
}

bool chunk_decode(const ChunkInfo *info, Text stored, char *block)
{
    if (!info->is_encoded)
        return decode_part(METHOD_LZ4, stored, (Part){.length = info->facts.cached_bytes}, block);
    Part parts[PART_COUNT];
    list_parts(info, parts);
    for (const Part *part = parts; part < parts + PART_COUNT; part++) {
        PartHeader header;
        if (part->length == 0)
            continue;
        if (stored.length < sizeof header)
            return false;
        memcpy(&header, text_take(&stored, sizeof header).bytes, sizeof header);
        if (!decode_part(header.method, text_take(&stored, header.length), *part,
                         block + part->offset))
            return false;
    }
    return stored.length == 0;
}
