#include "storage/encoding/bit_packing.h"

#include "common/kernels/frames.h"
#include "common/kernels/movement.h"

enum {
    WORD_BYTES = sizeof(uint32_t),
    DESCRIPTION_BYTES = WORD_BYTES + 1,
    STEPS_FLAG = 0x80,
    MOST_BITS = 32
};

/* A frame, after the end of the one before it. */
typedef struct Window {
    uint32_t words[FRAME_LANES + FRAME_WORDS];
} Window;

static uint32_t *advance(Window *window)
{
    memcpy(window->words, window->words + FRAME_WORDS, FRAME_LANES * sizeof(uint32_t));
    return window->words + FRAME_LANES;
}

static void convert(const void *values, size_t width, size_t count, void *out, size_t out_width)
{
    movement_kernels()->convert[width_index(width)][width_index(out_width)](values, NULL, count, 0,
                                                                            1, out);
}

/* A short frame is filled out with its last word. */
static void load_words(const char *values, size_t count, size_t width, uint32_t *words)
{
    if (width <= WORD_BYTES)
        convert(values, width, count, words, WORD_BYTES);
    for (size_t index = 0; width > WORD_BYTES && index < count; index++)
        memcpy(&words[index], values + index * width, WORD_BYTES);
    for (size_t index = count; index < FRAME_WORDS; index++)
        words[index] = words[count - 1];
}

static void store_words(const uint32_t *words, size_t count, size_t width, char *values)
{
    if (width <= WORD_BYTES)
        convert(words, WORD_BYTES, count, values, width);
    for (size_t index = 0; width > WORD_BYTES && index < count; index++)
        memcpy(values + index * width, &words[index], WORD_BYTES);
}

static void pack_series(const char *values, size_t count, size_t width, Buffer *out)
{
    Window window = {0};
    for (size_t first = 0; first < count; first += FRAME_WORDS) {
        uint32_t *words = advance(&window);
        load_words(values + first * width, MIN(count - first, (size_t)FRAME_WORDS), width, words);
        char *description = buffer_reserve(out, DESCRIPTION_BYTES + FRAME_WORDS * WORD_BYTES);
        const Frame frame = frame_kernels()->pack(words, description + DESCRIPTION_BYTES);
        memcpy(description, &frame.least, WORD_BYTES);
        description[WORD_BYTES] = (char)(frame.bits | (frame.has_steps ? STEPS_FLAG : 0));
        out->length += DESCRIPTION_BYTES + frame_bytes(frame);
    }
}

void bit_pack(const void *values, size_t count, size_t width, Buffer *out)
{
    for (size_t offset = 0; offset < width; offset += WORD_BYTES)
        pack_series((const char *)values + offset, count, width, out);
}

static bool unpack_series(Text *packed, size_t count, size_t width, char *values)
{
    Window window = {0};
    for (size_t first = 0; first < count; first += FRAME_WORDS) {
        const Text description = text_take(packed, DESCRIPTION_BYTES);
        if (description.length < DESCRIPTION_BYTES)
            return false;
        const uint8_t flags = (uint8_t)description.bytes[WORD_BYTES];
        Frame frame = {.bits = flags & (STEPS_FLAG - 1), .has_steps = (flags & STEPS_FLAG) != 0};
        memcpy(&frame.least, description.bytes, WORD_BYTES);
        if (frame.bits > MOST_BITS || packed->length < frame_bytes(frame))
            return false;
        uint32_t *words = advance(&window);
        frame_kernels()->unpack(frame, text_take(packed, frame_bytes(frame)).bytes, words);
        store_words(words, MIN(count - first, (size_t)FRAME_WORDS), width, values + first * width);
    }
    return true;
}

bool bit_unpack(Text packed, size_t count, size_t width, void *values)
{
    for (size_t offset = 0; offset < width; offset += WORD_BYTES)
        if (!unpack_series(&packed, count, width, (char *)values + offset))
            return false;
    return packed.length == 0;
}
