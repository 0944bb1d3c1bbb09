/* format.h: what all the files of a database have in common. */
#pragma once
#include "common/error.h"

/* Raise it whenever a stored struct, stored.proto or a stored enumeration changes its meaning. Data
 * files carry the last version that changed them. */
enum { STORAGE_FORMAT_VERSION = 5, DATA_FORMAT_VERSION = 4, OLDEST_FORMAT_VERSION = 3 };

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "structs are stored as they lie");

/* Says what a file is. Every version of the format keeps it in the same place. */
typedef struct FormatMark {
    char signature[12];
    uint32_t version;
} FormatMark;

MUST_CHECK Status format_check(const FormatMark *found, const FormatMark *expected,
                               const char *path, Error *err);

/* Sets the error of a file that is not as it was written. `symptom` is a sentence. */
void format_fill_damage(Error *err, const char *path, const char *symptom);
#define format_damage(err, path, symptom) (format_fill_damage(err, path, symptom), STATUS_FAILED)
