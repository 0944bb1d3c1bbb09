/* symbol_training.c: symbols grow by generations. Each encodes a sample with the last one's, and
 * keeps the symbols, and the pairs of neighbours run together, that covered the most bytes. */
#include "common/hash.h"
#include "common/list.h"
#include "common/memory.h"
#include "storage/encoding/symbols.h"

#include <stdlib.h>

enum {
    GENERATIONS = 5,
    SAMPLE_PIECES = 64,
    PIECE_BYTES = 512,
    FIRST_BYTE_UNIT = 256, /* a unit is a code or, from here on, a byte */
    UNIT_COUNT = 2 * FIRST_BYTE_UNIT,
    LEAST_USES = 4,
    BYTE_WEIGHT = 8 /* a byte that has no code costs two, and a slow step in decoding */
};

typedef struct Census {
    Symbol symbols[UNIT_COUNT];
    uint32_t uses[UNIT_COUNT];
    uint16_t pair_uses[UNIT_COUNT][UNIT_COUNT];
} Census;

static_assert(SAMPLE_PIECES * PIECE_BYTES <= UINT16_MAX, "a pair's uses fit");

typedef struct Candidate {
    Symbol symbol;
    uint32_t gain;
} Candidate;
typedef LIST(Candidate) CandidateList;

static size_t count_use(Census *census, size_t code, Symbol symbol)
{
    const size_t unit = symbol.length == 1 ? FIRST_BYTE_UNIT + symbol.bytes : code;
    census->symbols[unit] = symbol;
    census->uses[unit]++;
    return unit;
}

static void count_piece(Census *census, const SymbolTable *table, Text piece)
{
    for (size_t previous = SIZE_MAX; piece.length >= SYMBOL_BYTES;) {
        Symbol symbol;
        const uint8_t code = symbol_table_find(table, piece.bytes, &symbol);
        const size_t unit = count_use(census, code, symbol);
        if (previous != SIZE_MAX)
            census->pair_uses[previous][unit]++;
        previous = unit;
        piece = text_after(piece, symbol.length);
    }
}

static void offer(Arena *arena, CandidateList *candidates, Symbol symbol, uint32_t uses)
{
    const uint32_t weight = symbol.length == 1 ? BYTE_WEIGHT : symbol.length;
    if (uses >= (symbol.length == 1 ? 1 : LEAST_USES))
        LIST_APPEND(arena, candidates, (Candidate){symbol, uses * weight});
}

static Symbol run_together(Symbol first, Symbol second)
{
    return (Symbol){first.bytes | second.bytes << 8 * first.length,
                    (uint8_t)MIN(first.length + second.length, SYMBOL_BYTES)};
}

static CandidateList list_candidates(Arena *arena, const Census *census, bool may_join)
{
    CandidateList candidates = {0};
    for (size_t unit = 0; unit < UNIT_COUNT; unit++) {
        const Symbol symbol = census->symbols[unit];
        offer(arena, &candidates, symbol, census->uses[unit]);
        if (!may_join || census->uses[unit] < LEAST_USES || symbol.length == SYMBOL_BYTES)
            continue;
        for (size_t next = 0; next < UNIT_COUNT; next++)
            if (census->pair_uses[unit][next] >= LEAST_USES)
                offer(arena, &candidates, run_together(symbol, census->symbols[next]),
                      census->pair_uses[unit][next]);
    }
    return candidates;
}

static int compare_gains(const void *left_item, const void *right_item)
{
    const Candidate *left = left_item;
    const Candidate *right = right_item;
    return (left->gain < right->gain) - (left->gain > right->gain);
}

static void refill(SymbolTable *table, CandidateList candidates)
{
    if (candidates.count > 0)
        qsort(candidates.items, candidates.count, sizeof(Candidate), compare_gains);
    symbol_table_clear(table);
    FOR_EACH (candidate, &candidates)
        symbol_table_add(table, candidate->symbol);
    symbol_table_seal(table);
}

void symbol_table_train(SymbolTable *table, Text text)
{
    Arena arena = {0};
    Census *census = memory_allocate(sizeof *census);
    refill(table, (CandidateList){0});
    for (size_t generation = 1; generation <= GENERATIONS; generation++) {
        memset(census, 0, sizeof *census);
        for (size_t piece = 0; piece < SAMPLE_PIECES; piece++) {
            Text rest = text_after(text, hash_integer(generation * SAMPLE_PIECES + piece) %
                                             (text.length + 1));
            count_piece(census, table, text_take(&rest, PIECE_BYTES));
        }
        refill(table, list_candidates(&arena, census, generation < GENERATIONS));
    }
    memory_free(census, sizeof *census);
    arena_destroy(&arena);
}
