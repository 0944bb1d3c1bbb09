#include "coordinator/bind/copy_options.h"

#include "common/types/parse.h"
#include "storage/csv/csv_source.h"

#include <strings.h>

typedef enum {
    OPTION_FORMAT,
    OPTION_HEADER,
    OPTION_DELIMITER,
    OPTION_QUOTE,
    OPTION_ESCAPE,
    OPTION_NULL,
    OPTION_COUNT
} OptionId;

static const struct {
    const char *name;
    OptionId id;
} option_names[] = {
    {"format", OPTION_FORMAT},   {"header", OPTION_HEADER}, {"delimiter", OPTION_DELIMITER},
    {"delim", OPTION_DELIMITER}, {"sep", OPTION_DELIMITER}, {"quote", OPTION_QUOTE},
    {"escape", OPTION_ESCAPE},   {"null", OPTION_NULL},     {"nullstr", OPTION_NULL},
};

/* Without brackets, a format's name stands alone. */
static const AstOption *spell_out(Binder *binder, const AstOption *option)
{
    const AstName *name = &option->name;
    if (option->value != NULL ||
        (strcmp(name->text, "csv") != 0 && strcmp(name->text, "binary") != 0))
        return option;
    AstOption *format = arena_copy(binder->arena, option, sizeof *option);
    format->name.text = "format";
    format->value = name->text;
    return format;
}

/* Files the option under its id. */
static Status take_option(Binder *binder, const AstOption *option, const AstOption **given)
{
    const AstName *name = &option->name;
    for (size_t index = 0; index < COUNT_OF(option_names); index++) {
        if (strcmp(name->text, option_names[index].name) != 0)
            continue;
        const OptionId id = option_names[index].id;
        if (given[id] != NULL)
            return bind_error(binder, name->position, SYNTAX_ERROR,
                              "COPY option \"%s\" is given more than once", name->text);
        if (option->value == NULL && id != OPTION_HEADER)
            return bind_error(binder, name->position, SYNTAX_ERROR,
                              "COPY option \"%s\" needs a value", name->text);
        given[id] = option;
        return STATUS_OK;
    }
    error_fill(binder->err, name->position, SQLSTATE_FEATURE_NOT_SUPPORTED,
               "COPY option \"%s\" is not supported", name->text);
    return error_hint(binder->err,
                      "The options are FORMAT, DELIMITER, HEADER, QUOTE, ESCAPE and NULL.");
}

/* Without a FORMAT, a name that promises another format must not quietly get CSV. */
static Status check_format(Binder *binder, const AstOption *format, const char *path)
{
    static const char *const other_extensions[] = {".parquet", ".json", ".gz", ".zst"};
    if (format != NULL && strcasecmp(format->value, "csv") != 0)
        return bind_error(binder, format->name.position, FEATURE_NOT_SUPPORTED,
                          "COPY format \"%s\" is not supported", format->value);
    const char *extension = path != NULL ? strrchr(path, '.') : NULL;
    if (format != NULL || extension == NULL)
        return STATUS_OK;
    for (size_t index = 0; index < COUNT_OF(other_extensions); index++)
        if (strcasecmp(extension, other_extensions[index]) == 0)
            return bind_error(binder, 0, FEATURE_NOT_SUPPORTED,
                              "COPY with a %s file is not supported", extension);
    return STATUS_OK;
}

static Status read_character(Binder *binder, const AstOption *option, char *out)
{
    if (option == NULL)
        return STATUS_OK;
    const char *value = strcmp(option->value, "\\t") == 0 ? "\t" : option->value;
    if (strlen(value) != 1)
        return bind_error(binder, option->name.position, INVALID_PARAMETER_VALUE,
                          "COPY option \"%s\" must be a single one-byte character",
                          option->name.text);
    *out = value[0];
    return STATUS_OK;
}

static Status read_header(Binder *binder, const AstOption *option, bool *out)
{
    if (option == NULL || parse_boolean(text_of(option->value ? option->value : "true"), out))
        return STATUS_OK;
    return bind_error(binder, option->name.position, INVALID_PARAMETER_VALUE,
                      "COPY option \"header\" must be true or false");
}

static Status check_text_format(Binder *binder, const AstOption *const *given,
                                const CsvOptions *csv)
{
    const AstOption *quoting =
        given[OPTION_QUOTE] != NULL ? given[OPTION_QUOTE] : given[OPTION_ESCAPE];
    if (quoting != NULL)
        return bind_error(binder, quoting->name.position, FEATURE_NOT_SUPPORTED,
                          "COPY option \"%s\" needs the CSV format", quoting->name.text);
    if (strchr("\\.abcdefghijklmnopqrstuvwxyz0123456789", csv->delimiter) != NULL)
        return bind_error(binder, 0, INVALID_PARAMETER_VALUE,
                          "the text format's delimiter cannot be \"%c\"", csv->delimiter);
    return STATUS_OK;
}

Status bind_copy_options(Binder *binder, const AstStatement *tree, BoundStatement *out)
{
    const AstOption *given[OPTION_COUNT] = {0};
    FOR_EACH (option, &tree->options)
        TRY(take_option(binder, spell_out(binder, option), given));
    out->path = tree->text;
    const AstOption *format = given[OPTION_FORMAT];
    CsvOptions *csv = &out->csv;
    *csv = csv_default_options();
    csv->is_for_client = out->path == NULL;
    csv->is_text_format =
        csv->is_for_client && (format == NULL || strcasecmp(format->value, "text") == 0);
    if (csv->is_for_client && tree->explain != EXPLAIN_NONE)
        return bind_refuse(binder, 0, "EXPLAIN of a COPY with STDIN or STDOUT");
    if (csv->is_text_format) {
        csv->delimiter = '\t';
        csv->null_text = "\\N";
    } else {
        TRY(check_format(binder, format, out->path));
    }
    TRY(read_header(binder, given[OPTION_HEADER], &csv->has_header));
    TRY(read_character(binder, given[OPTION_DELIMITER], &csv->delimiter));
    TRY(read_character(binder, given[OPTION_QUOTE], &csv->quote));
    csv->escape = csv->quote;
    TRY(read_character(binder, given[OPTION_ESCAPE], &csv->escape));
    if (given[OPTION_NULL] != NULL)
        csv->null_text = given[OPTION_NULL]->value;
    if (csv->is_text_format)
        TRY(check_text_format(binder, given, csv));
    return csv_check_options(csv, binder->err);
}
