#include "common/kernels/frames.h"

#include <string.h>

enum { WORD_BITS = 32 };

typedef uint32_t Lanes __attribute__((vector_size(FRAME_LANES * sizeof(uint32_t))));

static ALWAYS_INLINE Frame measure(const uint32_t *words, bool has_steps)
{
    const uint32_t *earlier = words - FRAME_LANES;
    int32_t least = INT32_MAX;
    int32_t most = INT32_MIN;
    for (size_t i = 0; i < FRAME_WORDS; i++) {
        const int32_t value = (int32_t)(words[i] - (has_steps ? earlier[i] : 0));
        least = MIN(least, value);
        most = MAX(most, value);
    }
    const uint32_t span = (uint32_t)most - (uint32_t)least;
    const int bits = span == 0 ? 0 : WORD_BITS - __builtin_clz(span);
    return (Frame){(uint32_t)least, (uint8_t)bits, has_steps};
}

static Frame pack(const uint32_t *words, char *out)
{
    const Frame plain = measure(words, false);
    const Frame stepped = measure(words, true);
    const Frame frame = stepped.bits < plain.bits ? stepped : plain;
    const uint32_t step_mask = frame.has_steps ? UINT32_MAX : 0;
    Lanes pending = {0};
    unsigned filled = 0;
    for (size_t first = 0; first < FRAME_WORDS; first += FRAME_LANES) {
        Lanes values;
        Lanes earlier;
        memcpy(&values, words + first, sizeof values);
        memcpy(&earlier, words + first - FRAME_LANES, sizeof earlier);
        values -= (earlier & step_mask) + frame.least;
        pending |= values << filled;
        filled += frame.bits;
        if (filled < WORD_BITS)
            continue;
        memcpy(out, &pending, sizeof pending);
        out += sizeof pending;
        filled -= WORD_BITS;
        pending = values >> 1 >> (frame.bits - filled - 1);
    }
    return frame;
}

/* It may read two vectors past the frame. */
static void unpack(Frame frame, const char *packed, uint32_t *words)
{
    const uint32_t step_mask = frame.has_steps ? UINT32_MAX : 0;
    const uint32_t value_mask = (uint32_t)((UINT64_C(1) << frame.bits) - 1);
    Lanes values;
    memcpy(&values, words - FRAME_LANES, sizeof values);
    for (size_t first = 0, bit = 0; first < FRAME_WORDS; first += FRAME_LANES, bit += frame.bits) {
        Lanes low;
        Lanes high;
        memcpy(&low, packed + bit / WORD_BITS * sizeof low, sizeof low);
        memcpy(&high, packed + (bit / WORD_BITS + 1) * sizeof high, sizeof high);
        const unsigned shift = bit % WORD_BITS;
        const Lanes field = (low >> shift | high << 1 << (WORD_BITS - 1 - shift)) & value_mask;
        values = (values & step_mask) + field + frame.least;
        memcpy(words + first, &values, sizeof values);
    }
}

const FrameKernels KERNEL_TABLE(frame_kernels) = {.pack = pack, .unpack = unpack};
