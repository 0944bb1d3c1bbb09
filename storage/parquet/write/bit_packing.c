#include "storage/parquet/write/bit_packing.h"

#include "common/varint.h"

enum {
    GROUP_VALUES = 8,
    /* A word has room for this many beside those of a byte that is not yet full. */
    MOST_STORED_BITS = 56,
    /* A shorter run would save less than it costs a reader to change modes. */
    LEAST_RUN_BITS = 64,
    MOST_PACKED_GROUPS = 1024,
    DELTA_MINIBLOCK_VALUES = 64,
    DELTA_MINIBLOCKS = 4,
    DELTA_BLOCK_VALUES = DELTA_MINIBLOCKS * DELTA_MINIBLOCK_VALUES
};

/* Joins `together` values for each store. It may spoil a word after the end. */
static ALWAYS_INLINE void pack_together(const uint32_t *values, size_t count, unsigned width,
                                        unsigned together, char *out)
{
    uint64_t pending = 0;
    unsigned pending_bits = 0;
    for (size_t first = 0; first < count; first += together) {
        uint64_t joined = 0;
#pragma GCC unroll 8
        for (unsigned index = together; index-- > 0;)
            joined = joined << width | values[first + index];
        pending |= joined << pending_bits;
        pending_bits += together * width;
        memcpy(out, &pending, sizeof pending);
        out += pending_bits / 8;
        pending >>= pending_bits & ~7U;
        pending_bits %= 8;
    }
}

static void pack_groups(const uint32_t *values, size_t group_count, unsigned width, Buffer *out)
{
    char *bytes = buffer_reserve(out, group_count * width + sizeof(uint64_t));
    out->length += group_count * width;
    const size_t count = group_count * GROUP_VALUES;
    if (8 * width <= MOST_STORED_BITS)
        pack_together(values, count, width, 8, bytes);
    else if (4 * width <= MOST_STORED_BITS)
        pack_together(values, count, width, 4, bytes);
    else if (2 * width <= MOST_STORED_BITS)
        pack_together(values, count, width, 2, bytes);
    else
        pack_together(values, count, width, 1, bytes);
}

void write_packed_bits(const uint32_t *values, size_t count, unsigned width, Buffer *out)
{
    pack_groups(values, count / GROUP_VALUES, width, out);
    const size_t left = count % GROUP_VALUES;
    if (left == 0)
        return;
    uint32_t last[GROUP_VALUES] = {0};
    memcpy(last, values + count - left, left * sizeof *values);
    pack_groups(last, 1, width, out);
}

void write_run(uint32_t value, size_t count, unsigned width, Buffer *out)
{
    varint_append(out, count << 1);
    buffer_append(out, &value, (width + 7) / 8);
}

static void write_varied(const uint32_t *values, size_t count, unsigned width, Buffer *out)
{
    for (size_t first = 0; first < count;) {
        const size_t taken = MIN(count - first, (size_t)MOST_PACKED_GROUPS * GROUP_VALUES);
        varint_append(out, (taken + GROUP_VALUES - 1) / GROUP_VALUES << 1 | 1);
        write_packed_bits(values + first, taken, width, out);
        first += taken;
    }
}

static bool is_group_uniform(const uint32_t *values)
{
    uint32_t differences = 0;
#pragma GCC unroll 8
    for (size_t index = 1; index < GROUP_VALUES; index++)
        differences |= values[index] ^ values[0];
    return differences == 0;
}

/* Packed bits come in whole groups, so a run is sought only where one of those ends. */
void write_runs_and_bits(const uint32_t *values, size_t count, unsigned width, Buffer *out)
{
    size_t written = 0;
    for (size_t first = 0; first + GROUP_VALUES <= count;) {
        size_t end = first + GROUP_VALUES;
        const bool is_uniform = is_group_uniform(values + first);
        while (is_uniform && end < count && values[end] == values[first])
            end++;
        if (!is_uniform || (end - first) * width < LEAST_RUN_BITS) {
            first += (end - first) / GROUP_VALUES * GROUP_VALUES;
            continue;
        }
        write_varied(values + written, first - written, width, out);
        write_run(values[first], end - first, width, out);
        written = first = end;
    }
    write_varied(values + written, count - written, width, out);
}

/* The steps from each of `count` values to the next. */
static void write_delta_block(const int64_t *values, size_t count, Buffer *out)
{
    int64_t least = INT64_MAX;
    for (size_t index = 0; index < count; index++)
        least = MIN(least, values[index + 1] - values[index]);
    varint_append(out, zigzag_encode(least));
    const size_t widths_offset = out->length;
    buffer_pad(out, widths_offset + DELTA_MINIBLOCKS);
    for (size_t first = 0; first < count; first += DELTA_MINIBLOCK_VALUES) {
        uint32_t excesses[DELTA_MINIBLOCK_VALUES];
        uint32_t all_bits = 0;
        const size_t taken = MIN(count - first, (size_t)DELTA_MINIBLOCK_VALUES);
        for (size_t index = 0; index < taken; index++) {
            excesses[index] = (uint32_t)(values[first + index + 1] - values[first + index] - least);
            all_bits |= excesses[index];
        }
        memset(excesses + taken, 0, (DELTA_MINIBLOCK_VALUES - taken) * sizeof *excesses);
        const unsigned width = bit_length(all_bits);
        out->bytes[widths_offset + first / DELTA_MINIBLOCK_VALUES] = (char)width;
        pack_groups(excesses, DELTA_MINIBLOCK_VALUES / GROUP_VALUES, width, out);
    }
}

void write_deltas(const int64_t *values, size_t count, Buffer *out)
{
    varint_append(out, DELTA_BLOCK_VALUES);
    varint_append(out, DELTA_MINIBLOCKS);
    varint_append(out, count);
    varint_append(out, zigzag_encode(values[0]));
    for (size_t first = 0; first + 1 < count; first += DELTA_BLOCK_VALUES)
        write_delta_block(values + first, MIN(count - 1 - first, (size_t)DELTA_BLOCK_VALUES), out);
}
