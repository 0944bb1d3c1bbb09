/* Whether a byte is in its place depends only on the three before it, so the loop vectorises. */
#include "common/kernels/utf8_check.h"

enum { LOOK_BACK = 3 };

/* Judges all but the first LOOK_BACK bytes. */
static ALWAYS_INLINE uint8_t find_faults(const uint8_t *bytes, size_t length)
{
    uint8_t faults = 0;
    for (size_t i = LOOK_BACK; i < length; i++) {
        const uint8_t byte = bytes[i];
        const uint8_t before = bytes[i - 1];
        const uint8_t must_continue =
            (before >= 0xc0) | (bytes[i - 2] >= 0xe0) | (bytes[i - 3] >= 0xf0);
        const uint8_t is_overlong = ((byte & 0xfe) == 0xc0) | ((before == 0xe0) & (byte < 0xa0)) |
                                    ((before == 0xf0) & (byte < 0x90));
        const uint8_t is_surrogate = (before == 0xed) & (byte >= 0xa0);
        const uint8_t is_too_large = (byte > 0xf4) | ((before == 0xf4) & (byte >= 0x90));
        faults |= (uint8_t)(must_continue ^ ((byte & 0xc0) == 0x80));
        faults |= is_overlong | is_surrogate | is_too_large;
    }
    return faults;
}

/* The text's two ends are judged beside zeros. */
static bool is_valid(Text text)
{
    uint8_t start[2 * LOOK_BACK] = {0};
    uint8_t end[LOOK_BACK + 1] = {0};
    memcpy(start + LOOK_BACK, text.bytes, LOOK_BACK);
    memcpy(end, text.bytes + text.length - LOOK_BACK, LOOK_BACK);
    return (find_faults(start, sizeof start) | find_faults(end, sizeof end) |
            find_faults((const uint8_t *)text.bytes, text.length)) == 0;
}

const Utf8CheckKernels KERNEL_TABLE(utf8_check_kernels) = {.is_valid = is_valid};
