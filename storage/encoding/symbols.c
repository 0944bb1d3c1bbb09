#include "storage/encoding/symbols.h"

#include "common/memory.h"

enum {
    LONG_SLOT_BITS = 11,
    PREFIX_BYTES = 3, /* of the symbols that are this long, one per prefix is found by hashing */
    /* Each step waits for the one before it, so several stretches of the text advance together. */
    LANE_COUNT = 4,
    LANE_BYTES = 4096,
    TOKEN_ESCAPES = 1 << 8,
    TOKEN_LENGTH_SHIFT = 12
};

/* A code, whether it is the escape, and the bytes that it stands for. */
typedef uint16_t Token;

typedef struct LongSlot {
    uint64_t shifted_bytes;
    uint32_t shift; /* to the left, which drops the bytes past the symbol */
    uint32_t token;
} LongSlot;

/* As it is stored. */
typedef struct Alphabet {
    uint64_t bytes[MOST_SYMBOLS + 1];
    uint8_t lengths[MOST_SYMBOLS + 1];
} Alphabet;

struct SymbolTable {
    Alphabet alphabet;
    size_t count;
    LongSlot long_slots[1 << LONG_SLOT_BITS];
    Token by_byte[1 << 8], by_pair[1 << 16];
};

typedef struct Lane {
    const char *next, *end;
    char *out;
} Lane;

SymbolTable *symbol_table_create(void)
{
    return memory_allocate(sizeof(SymbolTable));
}

void symbol_table_destroy(SymbolTable *table)
{
    memory_free(table, sizeof *table);
}

static inline size_t long_slot_of(uint64_t word)
{
    return (uint32_t)(word << 8) * 0x9e3779b1U >> (32 - LONG_SLOT_BITS);
}

static Token token_of(size_t code, size_t length)
{
    return (Token)(code | length << TOKEN_LENGTH_SHIFT);
}

void symbol_table_clear(SymbolTable *table)
{
    table->alphabet = (Alphabet){0};
    table->count = 0;
    const LongSlot never_matches = {.shifted_bytes = 1, .shift = 8};
    for (size_t slot = 0; slot < COUNT_OF(table->long_slots); slot++)
        table->long_slots[slot] = never_matches;
    for (size_t byte = 0; byte < COUNT_OF(table->by_byte); byte++)
        table->by_byte[byte] = token_of(SYMBOL_ESCAPE | TOKEN_ESCAPES, 1);
}

static bool has_short_symbol(const SymbolTable *table, Symbol symbol)
{
    for (size_t code = 0; code < table->count; code++)
        if (table->alphabet.bytes[code] == symbol.bytes &&
            table->alphabet.lengths[code] == symbol.length)
            return true;
    return false;
}

bool symbol_table_add(SymbolTable *table, Symbol symbol)
{
    LongSlot *slot = &table->long_slots[long_slot_of(symbol.bytes)];
    if (table->count == MOST_SYMBOLS ||
        (symbol.length >= PREFIX_BYTES ? slot->token != 0 : has_short_symbol(table, symbol)))
        return false;
    const size_t code = table->count++;
    table->alphabet.bytes[code] = symbol.bytes;
    table->alphabet.lengths[code] = symbol.length;
    const uint32_t shift = 8U * (SYMBOL_BYTES - symbol.length);
    if (symbol.length >= PREFIX_BYTES)
        *slot = (LongSlot){symbol.bytes << shift, shift, token_of(code, symbol.length)};
    else if (symbol.length == 1)
        table->by_byte[symbol.bytes] = token_of(code, 1);
    return true;
}

void symbol_table_seal(SymbolTable *table)
{
    for (size_t pair = 0; pair < COUNT_OF(table->by_pair); pair += COUNT_OF(table->by_byte))
        memcpy(&table->by_pair[pair], table->by_byte, sizeof table->by_byte);
    for (size_t code = 0; code < table->count; code++)
        if (table->alphabet.lengths[code] == 2)
            table->by_pair[table->alphabet.bytes[code]] = token_of(code, 2);
}

static ALWAYS_INLINE uint32_t find_token(const SymbolTable *table, uint64_t word)
{
    const LongSlot *slot = &table->long_slots[long_slot_of(word)];
    const uint32_t short_token = table->by_pair[(uint16_t)word];
    const uint32_t is_long = -(uint32_t)(word << slot->shift == slot->shifted_bytes);
    return short_token ^ ((short_token ^ slot->token) & is_long); /* a branch would be a toss-up */
}

uint8_t symbol_table_find(const SymbolTable *table, const char *bytes, Symbol *out)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    const uint8_t code = (uint8_t)find_token(table, word);
    *out = code == SYMBOL_ESCAPE
               ? (Symbol){(uint8_t)word, 1}
               : (Symbol){table->alphabet.bytes[code], table->alphabet.lengths[code]};
    return code;
}

static ALWAYS_INLINE void put_token(Lane *lane, uint32_t token, char first_byte)
{
    lane->out[0] = (char)token;
    lane->out[1] = first_byte;
    lane->out += 1 + (token >> 8 & 1);
    lane->next += token >> TOKEN_LENGTH_SHIFT;
}

static ALWAYS_INLINE void step(const SymbolTable *table, Lane *lane)
{
    uint64_t word;
    memcpy(&word, lane->next, sizeof word);
    put_token(lane, find_token(table, word), (char)word);
}

static inline size_t safe_steps(const Lane *lane)
{
    return (size_t)(lane->end - lane->next) / SYMBOL_BYTES;
}

static void step_together(const SymbolTable *table, Lane *lanes)
{
    static_assert(LANE_COUNT == 4, "each has a variable, so that it stays in registers");
    Lane first = lanes[0];
    Lane second = lanes[1];
    Lane third = lanes[2];
    Lane fourth = lanes[3];
    size_t steps;
    while ((steps = MIN(MIN(safe_steps(&first), safe_steps(&second)),
                        MIN(safe_steps(&third), safe_steps(&fourth)))) > 0) {
        for (; steps > 0; steps--) {
            step(table, &first);
            step(table, &second);
            step(table, &third);
            step(table, &fourth);
        }
    }
    lanes[0] = first;
    lanes[1] = second;
    lanes[2] = third;
    lanes[3] = fourth;
}

static void finish_lane(const SymbolTable *table, Lane *lane)
{
    while (safe_steps(lane) > 0)
        step(table, lane);
    while (lane->next < lane->end)
        put_token(lane, table->by_byte[(uint8_t)*lane->next], *lane->next);
}

void symbols_encode(const SymbolTable *table, Text text, Buffer *out)
{
    char codes[LANE_COUNT][2 * LANE_BYTES + 64]; /* the excess also staggers them in the cache */
    while (text.length > 0) {
        Lane lanes[LANE_COUNT];
        const size_t share = MIN((text.length + LANE_COUNT - 1) / LANE_COUNT, (size_t)LANE_BYTES);
        for (size_t index = 0; index < LANE_COUNT; index++) {
            const Text stretch = text_take(&text, share);
            lanes[index] = (Lane){stretch.bytes, stretch.bytes + stretch.length, codes[index]};
        }
        step_together(table, lanes);
        for (size_t index = 0; index < LANE_COUNT; index++) {
            finish_lane(table, &lanes[index]);
            buffer_append(out, codes[index], (size_t)(lanes[index].out - codes[index]));
        }
    }
}

void symbols_compress(const SymbolTable *table, Text text, Buffer *out)
{
    buffer_append(out, &table->alphabet, sizeof table->alphabet);
    symbols_encode(table, text, out);
}

static inline bool has_escape(const uint8_t *codes)
{
    uint64_t word;
    memcpy(&word, codes, sizeof word);
    return ((~word - 0x0101010101010101U) & word & 0x8080808080808080U) != 0;
}

static bool load_alphabet(Text *stored, Alphabet *out)
{
    if (stored->length < sizeof *out)
        return false;
    memcpy(out, text_take(stored, sizeof *out).bytes, sizeof *out);
    for (size_t code = 0; code < MOST_SYMBOLS; code++)
        if (out->lengths[code] > SYMBOL_BYTES)
            return false;
    return true;
}

bool symbols_decompress(Text stored, char *out, size_t length)
{
    enum { RUN = sizeof(uint64_t) };
    Alphabet alphabet;
    if (!load_alphabet(&stored, &alphabet))
        return false;
    const uint8_t *next = (const uint8_t *)stored.bytes;
    const uint8_t *last = next + stored.length;
    const char *end = out + length;
    while (next < last) {
        const size_t room = (size_t)(end - out);
        if (last - next >= RUN && room >= (size_t)RUN * SYMBOL_BYTES && !has_escape(next)) {
#pragma GCC unroll 8
            for (size_t index = 0; index < RUN; index++) {
                const uint8_t code = *next++;
                memcpy(out, &alphabet.bytes[code], SYMBOL_BYTES);
                out += alphabet.lengths[code];
            }
            continue;
        }
        const uint8_t code = *next++;
        if (code == SYMBOL_ESCAPE && next < last && room > 0)
            *out++ = (char)*next++;
        else if (code == SYMBOL_ESCAPE || alphabet.lengths[code] > room)
            return false;
        else if (room >= SYMBOL_BYTES)
            out = (char *)memcpy(out, &alphabet.bytes[code], SYMBOL_BYTES) + alphabet.lengths[code];
        else
            out = mempcpy(out, &alphabet.bytes[code], alphabet.lengths[code]);
    }
    return out == end;
}
