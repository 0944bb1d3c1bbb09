/* csv_names.h: finds columns by the names that headers have for them. Zeroed, it is empty. */
#pragma once
#include "common/list.h"
#include "common/text_set.h"

#define CSV_NO_COLUMN UINT32_MAX

/* Each takes in those before it, and the closest match wins. */
typedef enum {
    CSV_NAME_EXACT,
    CSV_NAME_IN_ANY_CASE,
    CSV_NAME_AS_WORDS /* "Order Date" for order_date */
} CsvLikeness;

typedef struct CsvNames {
    Arena arena;
    TextSet keys[CSV_NAME_AS_WORDS + 1];
    LIST(uint32_t) ordinals[CSV_NAME_AS_WORDS + 1]; /* by the number of the key */
} CsvNames;

void csv_names_add(CsvNames *names, Text name, uint32_t ordinal);
/* CSV_NO_COLUMN if there is none. */
uint32_t csv_names_find(CsvNames *names, Text name, CsvLikeness likeness);
void csv_names_destroy(CsvNames *names);
