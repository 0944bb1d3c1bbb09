/* Items that fit the cache are sorted by two digits at the top of their range, lower digit first.
 * Those have many more values than there are items, so few ties are left, and the short loops and
 * mispredicted branches of a recursive sort are rare. */
#include "common/radix_sort.h"

#include <string.h>

enum {
    INSERTION_MOST_ITEMS = 24,
    CACHED_MOST_ITEMS = 1 << 16,
    MOST_DIGIT_BITS = 11,
    /* Outside the cache, each value of a digit is a stream of writes. */
    UNCACHED_DIGIT_BITS = 8
};

/* An item's digit is ((item - min) >> shift) & mask. */
typedef struct Digit {
    uint64_t min, mask;
    unsigned shift;
} Digit;

static ALWAYS_INLINE size_t digit_of(Digit digit, uint64_t item)
{
    return ((item - digit.min) >> digit.shift) & digit.mask;
}

static void insertion_sort(uint64_t *items, size_t count)
{
    for (size_t next = 1; next < count; next++) {
        const uint64_t item = items[next];
        size_t place = next;
        for (; place > 0 && items[place - 1] > item; place--)
            items[place] = items[place - 1];
        items[place] = item;
    }
}

static bool is_sorted(const uint64_t *items, size_t count, unsigned ignored_bits)
{
    for (size_t index = 1; index < count; index++) {
        if (items[index - 1] >> ignored_bits > items[index] >> ignored_bits)
            return false;
    }
    return true;
}

/* Turns the count of each value of the digit into where its items start. */
static void accumulate(uint32_t *counts, Digit digit)
{
    uint32_t start = 0;
    for (size_t value = 0; value <= digit.mask; value++) {
        const uint32_t count = counts[value];
        counts[value] = start;
        start += count;
    }
}

static void scatter(const uint64_t *restrict from, uint64_t *restrict to, size_t count, Digit digit,
                    uint32_t *restrict starts)
{
    accumulate(starts, digit);
#pragma GCC unroll 4
    for (size_t index = 0; index < count; index++)
        to[starts[digit_of(digit, from[index])]++] = from[index];
}

/* These two keep their counts off the stack of the recursion. */
static NEVER_INLINE void sort_by_digit(uint64_t *items, uint64_t *spare, size_t count, Digit digit)
{
    uint32_t counts[1 << MOST_DIGIT_BITS];
    memset(counts, 0, (digit.mask + 1) * sizeof *counts);
    for (size_t index = 0; index < count; index++)
        counts[digit_of(digit, items[index])]++;
    scatter(items, spare, count, digit, counts);
    memcpy(items, spare, count * sizeof *items);
}

static NEVER_INLINE void sort_by_digits(uint64_t *items, uint64_t *spare, size_t count, Digit low,
                                        Digit high)
{
    uint32_t low_counts[1 << MOST_DIGIT_BITS];
    uint32_t high_counts[1 << MOST_DIGIT_BITS];
    memset(low_counts, 0, (low.mask + 1) * sizeof *low_counts);
    memset(high_counts, 0, (high.mask + 1) * sizeof *high_counts);
    for (size_t index = 0; index < count; index++) {
        low_counts[digit_of(low, items[index])]++;
        high_counts[digit_of(high, items[index])]++;
    }
    scatter(items, spare, count, low, low_counts);
    scatter(spare, items, count, high, high_counts);
}

/* The items are in order of (item - min) >> shift. */
static void sort_ties(uint64_t *items, uint64_t *spare, size_t count, Digit sorted,
                      unsigned ignored_bits)
{
    sorted.mask = UINT64_MAX;
    for (size_t end = 1; end < count; end++) {
        const size_t prefix = digit_of(sorted, items[end - 1]);
        if (prefix != digit_of(sorted, items[end]))
            continue;
        const size_t first = end - 1;
        while (end < count && digit_of(sorted, items[end]) == prefix)
            end++;
        radix_sort(items + first, spare, end - first, ignored_bits);
    }
}

static Digit make_digit(uint64_t min, unsigned shift, unsigned bits)
{
    return (Digit){.min = min, .mask = (UINT64_C(1) << bits) - 1, .shift = shift};
}

void radix_sort(uint64_t *items, uint64_t *spare, size_t count, unsigned ignored_bits)
{
    if (count <= INSERTION_MOST_ITEMS) {
        insertion_sort(items, count);
        return;
    }
    if (is_sorted(items, count, ignored_bits))
        return;
    uint64_t min = UINT64_MAX;
    uint64_t max = 0;
    for (size_t index = 0; index < count; index++) {
        min = MIN(min, items[index]);
        max = MAX(max, items[index]);
    }
    min = min >> ignored_bits << ignored_bits;
    const unsigned top = bit_length(max - min);
    const unsigned bits = top - ignored_bits;
    const unsigned digit_bits = MIN(bit_length(count), (unsigned)MOST_DIGIT_BITS);

    Digit low;
    if (bits <= digit_bits || count > CACHED_MOST_ITEMS) {
        const unsigned used_bits = bits <= digit_bits ? bits : UNCACHED_DIGIT_BITS;
        low = make_digit(min, top - used_bits, used_bits);
        sort_by_digit(items, spare, count, low);
    } else {
        const unsigned used_bits = MIN(bits, 2 * digit_bits);
        const unsigned low_bits = used_bits / 2;
        low = make_digit(min, top - used_bits, low_bits);
        sort_by_digits(items, spare, count, low,
                       make_digit(min, low.shift + low_bits, used_bits - low_bits));
    }
    if (low.shift > ignored_bits)
        sort_ties(items, spare, count, low, ignored_bits);
}
