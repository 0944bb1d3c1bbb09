#include "coordinator/bind/files/csv_options.h"

#include "common/spelling.h"
#include "coordinator/bind/copy_options.h"
#include "coordinator/bind/expressions/expression.h"
#include "storage/csv/csv_source.h"

enum { SAMPLE_ROW_BYTES = 128, MOST_SAMPLE_ROWS = 1 << 17, LONGEST_FORMAT = 64 };

static Status refuse_value(FileOptions *options, const char *names, const char *expected)
{
    return bind_error(options->binder, 0, INVALID_PARAMETER_VALUE, "option \"%.*s\" must be %s",
                      (int)strcspn(names, "|"), names, expected);
}

/* Sets *out to the place of the value among the choices, each of which may have several spellings.
 */
static Status take_choice(FileOptions *options, const char *names, const char *const *choices,
                          const char *expected, int *out)
{
    const char *value = NULL;
    TRY(file_option_text(options, names, &value));
    if (value == NULL)
        return STATUS_OK;
    for (*out = 0; choices[*out] != NULL; ++*out)
        if (spellings_have(choices[*out], value))
            return STATUS_OK;
    return refuse_value(options, names, expected);
}

/* An empty value says that the files have no such character. */
static Status take_character(FileOptions *options, const char *names, char *out)
{
    const char *value = NULL;
    TRY(file_option_text(options, names, &value));
    if (value == NULL)
        return STATUS_OK;
    value = strcmp(value, "\\t") == 0 ? "\t" : value;
    if (strlen(value) > 1 || (value[0] & 0x80) != 0 || value[0] == '\n' || value[0] == '\r')
        return refuse_value(options, names, "a single ASCII character other than a line end");
    *out = (char)(value[0] != '\0' ? value[0] : CSV_NO_CHARACTER);
    return STATUS_OK;
}

static Status check_syntax(const CsvRequest *request, Error *err)
{
    const CsvSyntax syntax = request->syntax;
    if (syntax.delimiter == 0 || syntax.delimiter == CSV_NO_CHARACTER)
        return STATUS_OK;
    CsvOptions dialect = csv_default_options();
    dialect.delimiter = syntax.delimiter;
    if (syntax.quote != 0)
        dialect.quote = dialect.escape =
            (char)(syntax.quote == CSV_NO_CHARACTER ? '\1' : syntax.quote);
    if (syntax.escape != 0)
        dialect.escape = syntax.escape;
    TRY(csv_check_options(&dialect, err));
    FOR_EACH (marker, &request->rules.null_texts) {
        dialect.null_text = *marker;
        TRY(csv_check_options(&dialect, err));
    }
    return STATUS_OK;
}

static Status take_header(FileOptions *options, CsvHeaderChoice *out)
{
    const size_t count = options->left.count;
    bool has_header = false;
    TRY(file_option_boolean(options, "header", &has_header));
    if (options->left.count < count)
        *out = has_header ? CSV_HEADER_PRESENT : CSV_HEADER_ABSENT;
    return STATUS_OK;
}

static Status take_dialect(FileOptions *options, CsvRequest *request)
{
    CsvSyntax *syntax = &request->syntax;
    int64_t skipped_lines = 0;
    TRY(take_character(options, "delimiter|delim|sep|separator", &syntax->delimiter));
    TRY(take_header(options, &request->header));
    TRY(take_character(options, "quote", &syntax->quote));
    TRY(take_character(options, "escape", &syntax->escape));
    TRY(file_option_list(options, "null|nullstr", &request->rules.null_texts));
    TRY(file_option_integer(options, "skip", 0, INT64_MAX, &skipped_lines));
    request->skipped_lines = (uint64_t)skipped_lines;
    if (syntax->escape == CSV_NO_CHARACTER)
        syntax->escape = syntax->quote = (char)(syntax->quote != 0 ? syntax->quote : '"');
    return check_syntax(request, options->binder->err);
}

static Status take_encoding(FileOptions *options, const char **out)
{
    /* PostgreSQL's and DuckDB's names, where iconv has another. */
    static const char *const aliases[][2] = {{"utf8|utf-8", NULL},
                                             {"latin-1", "latin1"},
                                             {"win1250", "cp1250"},
                                             {"win1251", "cp1251"},
                                             {"win1252", "cp1252"}};
    TRY(file_option_text(options, "encoding", out));
    for (size_t index = 0; *out != NULL && index < COUNT_OF(aliases); index++)
        if (spellings_have(aliases[index][0], *out))
            *out = aliases[index][1];
    /* A slash would ask iconv to drop what it cannot convert, and no name would be the locale's. */
    if (*out != NULL && (**out == '\0' || strchr(*out, '/') != NULL))
        return refuse_value(options, "encoding", "the name of an encoding");
    return STATUS_OK;
}

static Status take_compression(FileOptions *options, CsvRequest *request)
{
    static const char *const choices[] = {"auto|auto_detect", "none|uncompressed", "gzip", "zstd",
                                          NULL};
    static const Codec codecs[] = {CODEC_NONE, CODEC_NONE, CODEC_GZIP, CODEC_ZSTD};
    int choice = 0;
    TRY(take_choice(options, "compression", choices, "auto, none, gzip or zstd", &choice));
    request->has_codec = choice > 0;
    request->codec = codecs[choice];
    return STATUS_OK;
}

static Status take_number_spelling(FileOptions *options, CsvRequest *request)
{
    static const char *const marks[] = {"auto", ".", ",", NULL};
    int mark = CSV_MARK_PLAIN;
    char *thousands = &request->rules.thousands;
    TRY(take_choice(options, "decimal_separator", marks, "'.' or ','", &mark));
    TRY(take_character(options, "thousands", thousands));
    if (mark == CSV_MARK_PLAIN && (*thousands == '.' || *thousands == ','))
        mark = *thousands == '.' ? CSV_MARK_COMMA : CSV_MARK_POINT;
    request->conventions.mark = (CsvDecimalMark)mark;
    if (*thousands == marks[mark][0] && mark != CSV_MARK_PLAIN)
        return refuse_value(options, "thousands", "other than the decimal separator");
    return STATUS_OK;
}

static Status take_format(FileOptions *options, const char *names, const char **out,
                          CsvDateOrder *order)
{
    TRY(file_option_text(options, names, out));
    if (*out == NULL)
        return STATUS_OK;
    if (strchr(*out, '%') == NULL || strlen(*out) > LONGEST_FORMAT)
        return refuse_value(options, names, "a short format for strptime, such as '%d/%m/%Y'");
    const char *day = strstr(*out, "%d");
    const char *month = strstr(*out, "%m");
    if (*order == CSV_ORDER_UNCLEAR && (day == *out || month == *out))
        *order = day == *out ? CSV_DAY_FIRST : CSV_MONTH_FIRST;
    return STATUS_OK;
}

static Status take_date_spelling(FileOptions *options, CsvRequest *request)
{
    static const char *const orders[] = {"auto", "dmy", "mdy", NULL};
    int choice = CSV_ORDER_UNCLEAR;
    TRY(take_choice(options, "date_order", orders, "'DMY' or 'MDY'", &choice));
    CsvDateOrder *order = &request->conventions.order;
    *order = (CsvDateOrder)choice;
    TRY(take_format(options, "dateformat|date_format", &request->rules.date_format, order));
    return take_format(options, "timestampformat|timestamp_format",
                       &request->rules.timestamp_format, order);
}

static Status take_error_handling(const FileRead *read, CsvRules *rules, CsvSource *source)
{
    static const char *const actions[] = {"stop", "ignore", NULL};
    FileOptions *options = read->options;
    int action = 0;
    TRY(file_option_boolean(options, "ignore_errors", &rules->skips_bad_rows));
    TRY(take_choice(options, "on_error", actions, "stop or ignore", &action));
    if (read->targets != NULL)
        TRY(file_option_text(options, "rejects_table", &source->rejects_table));
    rules->skips_bad_rows |= action > 0 || source->rejects_table != NULL;
    /* A sound row must not be dropped for belying a guess. */
    source->settles_first = rules->skips_bad_rows;
    return STATUS_OK;
}

static Status take_sample_size(FileOptions *options, CsvRequest *request, CsvSource *source)
{
    int64_t rows = 0;
    TRY(file_option_integer(options, "sample_size", -1, INT64_MAX, &rows));
    if (rows < 0 || rows > MOST_SAMPLE_ROWS)
        source->settles_first = true;
    else
        request->sample_bytes = (size_t)rows * SAMPLE_ROW_BYTES;
    return STATUS_OK;
}

static Status add_types(Binder *binder, const AstOption *option, bool are_by_name,
                        CsvRequest *request)
{
    NameList names = option->items;
    if (option->value != NULL)
        LIST_APPEND(binder->arena, &names, option->value);
    if (names.count == 0)
        return bind_error(binder, option->name.position, SYNTAX_ERROR,
                          "option \"%s\" needs a value", option->name.text);
    for (size_t index = 0; index < names.count; index++) {
        CsvStatedType stated = {.name = are_by_name ? option->keys.items[index] : NULL};
        TRY(bind_type_text(binder, names.items[index], option->name.position, &stated.type));
        if (stated.type.id == TYPE_ARRAY)
            return bind_refuse(binder, option->name.position, "an array column in a CSV file");
        LIST_APPEND(binder->arena, &request->types, stated);
    }
    return STATUS_OK;
}

static Status take_columns(FileOptions *options, CsvRequest *request)
{
    Binder *binder = options->binder;
    const AstOption *columns;
    const AstOption *types;
    TRY(file_option_take(options, "columns", &columns));
    TRY(file_option_list(options, "names|column_names", &request->names));
    TRY(file_option_take(options, "types|dtypes|column_types", &types));
    TRY(file_option_boolean(options, "all_varchar", &request->is_all_text));
    if (columns == NULL)
        return types != NULL ? add_types(binder, types, types->keys.count > 0, request) : STATUS_OK;
    if (columns->keys.count == 0 || types != NULL || request->names.count > 0)
        return refuse_value(options, "columns",
                            "{'name': 'type', ...}, without names or types beside it");
    request->names = columns->keys;
    return add_types(binder, columns, false, request);
}

static void state_the_defaults(CsvRequest *request)
{
    CsvSyntax *syntax = &request->syntax;
    syntax->delimiter = (char)(syntax->delimiter != 0 ? syntax->delimiter : ',');
    syntax->quote = (char)(syntax->quote != 0 ? syntax->quote : '"');
    syntax->escape = (char)(syntax->escape != 0 ? syntax->escape : syntax->quote);
    if (request->header == CSV_HEADER_UNSTATED)
        request->header = CSV_HEADER_ABSENT;
    request->is_all_text = true;
}

static Status take_inference(const FileRead *read, CsvRequest *request, CsvSource *source)
{
    FileOptions *options = read->options;
    bool infers = true;
    if (read->targets == NULL)
        TRY(take_columns(options, request));
    TRY(take_sample_size(options, request, source));
    TRY(file_option_boolean(options, "auto_detect", &infers));
    const size_t count = options->left.count;
    TRY(file_option_boolean(options, "union_by_name", &request->is_union_by_name));
    if (!infers)
        state_the_defaults(request);
    if (read->targets == NULL && options->left.count < count && !request->is_union_by_name)
        return bind_refuse(options->binder, read->position, "matching files other than by name");
    return STATUS_OK;
}

Status bind_csv_options(const FileRead *read, CsvRequest *request, CsvSource *source)
{
    FileOptions *options = read->options;
    CsvRules *rules = &request->rules;
    rules->skips_empty_rows = read->targets == NULL;
    TRY(take_dialect(options, request));
    TRY(take_encoding(options, &rules->encoding));
    TRY(take_compression(options, request));
    TRY(take_number_spelling(options, request));
    TRY(take_date_spelling(options, request));
    TRY(take_error_handling(read, rules, source));
    TRY(file_option_boolean(options, "null_padding", &rules->pads_short_rows));
    TRY(file_option_boolean(options, "skip_empty_rows", &rules->skips_empty_rows));
    return take_inference(read, request, source);
}

Status bind_client_csv_options(const FileRead *read, CsvRequest *request, CsvSource *source,
                               CsvOptions *dialect)
{
    *dialect = csv_default_options();
    dialect->is_for_client = true;
    dialect->is_text_format = read->is_text_format;
    TRY(bind_csv_dialect(read->options, dialect));
    request->syntax = (CsvSyntax){dialect->delimiter, dialect->quote, dialect->escape, false};
    request->header = dialect->has_header ? CSV_HEADER_PRESENT : CSV_HEADER_ABSENT;
    request->has_codec = true;
    request->rules.is_strict = true;
    request->rules.was_text_format = read->is_text_format;
    LIST_APPEND(read->options->binder->arena, &request->rules.null_texts, dialect->null_text);
    TRY(take_encoding(read->options, &request->rules.encoding));
    return take_error_handling(read, &request->rules, source);
}
