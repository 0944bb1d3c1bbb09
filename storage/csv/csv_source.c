#include "storage/csv/csv_source.h"

#include <string.h>

CsvOptions csv_default_options(void)
{
    return (CsvOptions){.delimiter = ',', .quote = '"', .escape = '"', .null_text = ""};
}

static Status check_special_character(const char *role, char character, Error *err)
{
    if (character == '\0' || character == '\n' || character == '\r' || (character & 0x80) != 0)
        return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "the CSV %s must be one ASCII character other than a line end", role);
    return STATUS_OK;
}

Status csv_check_options(const CsvOptions *options, Error *err)
{
    TRY(check_special_character("delimiter", options->delimiter, err));
    TRY(check_special_character("quote", options->quote, err));
    TRY(check_special_character("escape", options->escape, err));
    if (options->delimiter == options->quote || options->delimiter == options->escape)
        return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "the CSV delimiter must differ from the quote and the escape");
    const char forbidden[] = {options->delimiter, options->quote, '\n', '\r', '\0'};
    if (strpbrk(options->null_text, forbidden) != NULL)
        return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "the CSV NULL marker cannot hold the delimiter, the quote or a line end");
    return STATUS_OK;
}
