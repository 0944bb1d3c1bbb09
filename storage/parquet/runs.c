#include "storage/parquet/runs.h"

#include "common/kernels/unpacking.h"
#include "common/varint.h"

Runs runs_of_bits(Text bytes)
{
    return (Runs){.rest = text_of(""), .bits = 1, .left = 8 * bytes.length, .packed = bytes.bytes};
}

/* A writer may leave out the padding of the last packed run. */
static bool start_run(Runs *runs)
{
    uint64_t header;
    if (!varint_take(&runs->rest, &header) || header > UINT32_MAX)
        return false;
    const size_t count = header >> 1;
    if ((header & 1) != 0) {
        const Text bytes = text_take(&runs->rest, count * runs->bits);
        const bool is_whole = bytes.length == count * runs->bits;
        runs->left = is_whole ? count * UNPACK_GROUP : 8 * bytes.length / runs->bits;
        runs->packed = bytes.bytes;
        runs->used = 0;
        return true;
    }
    const size_t length = (runs->bits + 7) / 8;
    const Text bytes = text_take(&runs->rest, length);
    runs->left = count;
    runs->packed = NULL;
    runs->repeated = (uint32_t)padded_word(bytes.bytes, length);
    return bytes.length == length;
}

static bool find_numbers(Runs *runs)
{
    while (runs->left == 0)
        if (!start_run(runs))
            return false;
    return true;
}

static void advance(Runs *runs, size_t count)
{
    runs->left -= count;
    if (runs->packed != NULL) {
        runs->packed += (runs->used + count) / UNPACK_GROUP * runs->bits;
        runs->used = (runs->used + count) % UNPACK_GROUP;
    }
}

static ALWAYS_INLINE void fill(void *out, size_t count, size_t width, uint32_t number)
{
    const uint32_t held = MIN(number, (1U << (8 * width - 1)) - 1);
    if (width == 1)
        memset(out, (int)held, count);
    for (size_t index = 0; width > 1 && index < count; index++)
        store_int(out, index, width, held);
}

/* Gives some of the next `count` numbers, and says how many. */
static ALWAYS_INLINE size_t read_from_run(const Runs *runs, size_t count, size_t width, void *out)
{
    const __auto_type unpack = unpacking_kernels()->unpack[width_index(width)];
    if (runs->packed == NULL) {
        fill(out, count, width, runs->repeated);
        return count;
    }
    if (runs->used == 0 && count >= UNPACK_GROUP) {
        unpack(runs->packed, runs->bits, count / UNPACK_GROUP, out);
        return count - count % UNPACK_GROUP;
    }
    uint32_t group[UNPACK_GROUP];
    unpack(runs->packed, runs->bits, 1, group);
    count = MIN(count, UNPACK_GROUP - runs->used);
    memcpy(out, (char *)group + runs->used * width, count * width);
    return count;
}

static ALWAYS_INLINE bool read_of_width(Runs *runs, size_t count, size_t width, char *out)
{
    while (count > 0 && find_numbers(runs)) {
        const size_t given = read_from_run(runs, MIN(count, runs->left), width, out);
        advance(runs, given);
        out += given * width;
        count -= given;
    }
    return count == 0;
}

bool runs_read(Runs *runs, size_t count, size_t width, void *out)
{
    if (width == sizeof(int8_t))
        return read_of_width(runs, count, sizeof(int8_t), out);
    if (width == sizeof(int16_t))
        return read_of_width(runs, count, sizeof(int16_t), out);
    return read_of_width(runs, count, sizeof(int32_t), out);
}

bool runs_skip(Runs *runs, size_t count)
{
    while (count > 0 && find_numbers(runs)) {
        const size_t skipped = MIN(count, runs->left);
        advance(runs, skipped);
        count -= skipped;
    }
    return count == 0;
}

bool runs_skip_repeats(Runs *runs, uint32_t number, size_t count)
{
    if (!find_numbers(runs) || runs->packed != NULL || runs->repeated != number ||
        runs->left < count)
        return false;
    runs->left -= count;
    return true;
}
