#include "coordinator/bind/copy_options.h"

#include "common/spelling.h"
#include "storage/csv/csv_source.h"

static Status take_character(FileOptions *options, const char *names, char *out)
{
    const char *value = NULL;
    TRY(file_option_text(options, names, &value));
    if (value == NULL)
        return STATUS_OK;
    value = strcmp(value, "\\t") == 0 ? "\t" : value;
    if (strlen(value) != 1)
        return bind_error(options->binder, 0, INVALID_PARAMETER_VALUE,
                          "option \"%.*s\" must be a single one-byte character",
                          (int)strcspn(names, "|"), names);
    *out = value[0];
    return STATUS_OK;
}

Status bind_csv_dialect(FileOptions *options, CsvOptions *csv)
{
    Binder *binder = options->binder;
    if (csv->is_text_format) {
        const AstOption *quoting;
        TRY(file_option_take(options, "quote|escape", &quoting));
        if (quoting != NULL)
            return bind_error(binder, quoting->name.position, FEATURE_NOT_SUPPORTED,
                              "option \"%s\" needs the CSV format", quoting->name.text);
        csv->delimiter = '\t';
        csv->null_text = "\\N";
    } else {
        TRY(take_character(options, "quote", &csv->quote));
        csv->escape = csv->quote;
        TRY(take_character(options, "escape", &csv->escape));
    }
    TRY(file_option_boolean(options, "header", &csv->has_header));
    TRY(take_character(options, "delimiter|delim|sep", &csv->delimiter));
    TRY(file_option_text(options, "null|nullstr", &csv->null_text));
    if (csv->is_text_format &&
        strchr("\\.abcdefghijklmnopqrstuvwxyz0123456789", csv->delimiter) != NULL)
        return bind_error(binder, 0, INVALID_PARAMETER_VALUE,
                          "the text format's delimiter cannot be \"%c\"", csv->delimiter);
    return csv_check_options(csv, binder->err);
}

Status bind_client_copy_options(Binder *binder, const AstStatement *tree, CsvOptions *csv)
{
    FileOptions options = file_options_of_copy(binder, &tree->options);
    *csv = csv_default_options();
    csv->is_for_client = true;
    const char *format = "text";
    TRY(file_option_text(&options, "format", &format));
    csv->is_text_format = spellings_have("text", format);
    if (tree->explain != EXPLAIN_NONE)
        return bind_refuse(binder, 0, "EXPLAIN of a COPY with STDIN or STDOUT");
    if (!csv->is_text_format && !spellings_have("csv", format))
        return bind_error(binder, 0, FEATURE_NOT_SUPPORTED,
                          "COPY format \"%s\" is not supported with STDOUT", format);
    TRY(bind_csv_dialect(&options, csv));
    return file_options_finish(&options, format);
}
