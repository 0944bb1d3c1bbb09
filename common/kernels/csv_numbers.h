/* csv_numbers.h: kernels that read fields in their usual spellings. Each lists the rows that are
 * spelled otherwise in `odd_rows`, leaves any value for them, and returns how many there are.
 * A field may be read MEMORY_PADDING_BYTES past its end. */
#pragma once
#include "common/kernels/level.h"
#include "common/text.h"

enum { CSV_USUAL_DIGITS = 15 };

/* An optional minus, digits, and then perhaps the mark and up to `scale` more. */
typedef struct CsvNumberForm {
    char mark;
    uint8_t whole_digits, scale; /* at most */
    bool allows_leading_zero;
} CsvNumberForm;

typedef struct CsvNumberKernels {
    /* Gives each number times 10^scale. The scale is below CSV_USUAL_DIGITS. */
    size_t (*read_numbers)(CsvNumberForm form, const Text *fields, size_t count, int64_t *values,
                           uint32_t *odd_rows);
    /* true and false, in any case. */
    size_t (*read_truths)(const Text *fields, size_t count, int64_t *values, uint32_t *odd_rows);
    /* YYYY-MM-DD, as days. */
    size_t (*read_dates)(const Text *fields, size_t count, int64_t *values, uint32_t *odd_rows);
    /* Such a date, a space or T, HH:MM:SS and up to six more digits, as microseconds. With
     * `has_zone`, Z, +HH or +HH:MM must follow, and the time is brought to UTC. */
    size_t (*read_timestamps)(bool has_zone, const Text *fields, size_t count, int64_t *values,
                              uint32_t *odd_rows);
} CsvNumberKernels;

DECLARE_KERNELS(CsvNumberKernels, csv_number_kernels)
