/* symbols.h: text as one-byte codes for its commonest runs of up to eight bytes, after the idea of
 * FSST (Boncz, Neumann and Leis). On prose it is as small as LZ4, and far quicker to write.
 *
 * The stored form is the symbols, their lengths, and the codes. SYMBOL_ESCAPE is followed by a byte
 * that stands for itself. */
#pragma once
#include "common/buffer.h"
#include "common/text.h"

enum { MOST_SYMBOLS = 255, SYMBOL_ESCAPE = 255, SYMBOL_BYTES = 8 };

typedef struct Symbol {
    uint64_t bytes; /* little-endian, and zero past its length */
    uint8_t length;
} Symbol;

typedef struct SymbolTable SymbolTable;

RETURNS_NONNULL SymbolTable *symbol_table_create(void);
void symbol_table_destroy(SymbolTable *table); /* NULL is allowed */

/* For symbol_training.c. A table is emptied, given its symbols, and then sealed. */
void symbol_table_clear(SymbolTable *table);
/* False if it is full, or cannot hold the symbol beside those that it has. */
bool symbol_table_add(SymbolTable *table, Symbol symbol);
void symbol_table_seal(SymbolTable *table);
/* The code for the start of at least SYMBOL_BYTES bytes, and what it stands for. */
uint8_t symbol_table_find(const SymbolTable *table, const char *bytes, Symbol *out);

/* Chooses the symbols from a sample of the text. */
void symbol_table_train(SymbolTable *table, Text text);

/* Appends the codes alone. */
void symbols_encode(const SymbolTable *table, Text text, Buffer *out);
/* Appends the stored form. */
void symbols_compress(const SymbolTable *table, Text text, Buffer *out);
/* False unless it holds exactly `length` bytes. */
MUST_CHECK bool symbols_decompress(Text stored, char *out, size_t length);
