/* csv_facts.h: what a column's values say about its type and spelling. Facts merge in any order,
 * so a sample gives a guess and all the servers together give the answer. */
#pragma once
#include "storage/csv/csv_fields.h"

enum { CSV_EXAMPLE_BYTES = 44 };

/* Of the values, when numbers are taken to have one decimal mark. */
typedef struct CsvNumberFacts {
    uint32_t traits;
    uint8_t whole_digits, scale;
} CsvNumberFacts;

/* Zeroed, it has seen nothing. It crosses ranks as its bytes. */
typedef struct CsvFacts {
    uint32_t misfits; /* the readings that some value rules out */
    uint32_t traits;
    CsvNumberFacts with_point, with_comma;
    char example[CSV_EXAMPLE_BYTES]; /* the start of a value that makes the column text */
} CsvFacts;

/* Whether more values could make a difference. */
bool csv_facts_are_open(const CsvFacts *facts, const CsvColumn *column);
void csv_facts_observe(CsvFacts *facts, const CsvRules *rules, const CsvColumn *column,
                       const CsvFields *fields);
void csv_facts_merge(CsvFacts *facts, const CsvFacts *other);

/* What the user has stated for every column. PLAIN and UNCLEAR leave it to the facts. */
typedef struct CsvConventions {
    CsvDecimalMark mark;
    CsvDateOrder order;
} CsvConventions;

/* Sets each column's spelling and, unless it was given, its type. There are facts for each. */
void csv_facts_decide(const CsvFacts *facts, CsvConventions stated, CsvInput *input);
