#include "storage/format.h"

#include <string.h>

Status format_check(const FormatMark *found, const FormatMark *expected, const char *path,
                    Error *err)
{
    if (memcmp(found->signature, expected->signature, sizeof found->signature) != 0)
        return format_damage(err, path, "Its signature is missing.");
    if (found->version >= OLDEST_FORMAT_VERSION && found->version <= expected->version)
        return STATUS_OK;
    const char *age = found->version > expected->version ? "a newer" : "an older";
    error_fill(err, 0, SQLSTATE_FEATURE_NOT_SUPPORTED, "file \"%s\" has %s format", path, age);
    error_fill_detail(err, "It has format version %u, and this pxq reads versions %d to %u.",
                      found->version, OLDEST_FORMAT_VERSION, expected->version);
    return error_hint(err, "Open the database with %s pxq.", age);
}

void format_fill_damage(Error *err, const char *path, const char *symptom)
{
    error_fill(err, 0, SQLSTATE_DATA_CORRUPTED, "database file \"%s\" is corrupt", path);
    error_fill_detail(err, "%s", symptom);
    error_fill_hint(err, "Restore the database from a backup.");
}
