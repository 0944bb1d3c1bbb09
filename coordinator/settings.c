#include "coordinator/settings.h"
#include "common/spelling.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define KIB UINT64_C(1024)
#define NS_PER_SECOND UINT64_C(1000000000)

static const char *const byte_units[] = {"B", "KB", "MB", "GB", "TB"};

static uint64_t number_of(const Parameter *parameter, const Settings *settings)
{
    return *(const uint64_t *)((const char *)settings + parameter->offset);
}

static const char *text_in(const Parameter *parameter, const Settings *settings)
{
    return (const char *)settings + parameter->offset;
}

static void store_number(const Parameter *parameter, Settings *settings, uint64_t number)
{
    *(uint64_t *)((char *)settings + parameter->offset) = number;
}

static void store_text(const Parameter *parameter, Settings *settings, const char *text)
{
    /* strncpy clears the rest, so that equal values have equal bytes. */
    strncpy((char *)settings + parameter->offset, text, parameter->bytes);
}

static const char *initial_text(const Parameter *parameter)
{
    return parameter->initial_text != NULL ? parameter->initial_text : "";
}

Settings settings_defaults(void)
{
    assert(parameter_count <= 64);
    Settings settings = {0};
    for (const Parameter *row = parameters; row < parameters + parameter_count; row++) {
        if (row->unit == UNIT_TEXT)
            store_text(row, &settings, initial_text(row));
        else
            store_number(row, &settings, row->initial);
    }
    return settings;
}

Status parameter_find(const char *name, const Parameter **out, Error *err)
{
    if (strcasecmp(name, "time_zone") == 0) /* as Oracle spells it */
        name = "timezone";
    for (size_t index = 0; index < parameter_count; index++) {
        if (strcasecmp(parameters[index].name, name) == 0) {
            *out = &parameters[index];
            return STATUS_OK;
        }
    }
    error_fill(err, 0, SQLSTATE_UNDEFINED_OBJECT, "there is no parameter \"%s\"", name);
    Suggestion suggestion = {.written = name};
    for (size_t index = 0; index < parameter_count; index++)
        suggestion_offer(&suggestion, parameters[index].name);
    if (suggestion.best != NULL)
        return suggestion_hint(&suggestion, err);
    return error_hint(err, "V$PARAMETER lists the parameters.");
}

static const char *format_bytes(Arena *arena, uint64_t bytes)
{
    size_t unit = 0;
    while (bytes >= KIB && bytes % KIB == 0 && unit + 1 < COUNT_OF(byte_units)) {
        bytes /= KIB;
        unit++;
    }
    return arena_format(arena, "%" PRIu64 "%s", bytes, byte_units[unit]);
}

static const char *format_number(const Parameter *parameter, uint64_t number, Arena *arena)
{
    switch (parameter->unit) {
    case UNIT_BYTES:
        return format_bytes(arena, number);
    case UNIT_SECONDS:
        return arena_format(arena, "%.15g", (double)number / (double)NS_PER_SECOND);
    case UNIT_MILLISECONDS:
        return number == 0 ? "0" : arena_format(arena, "%.15gms", (double)number / 1e6);
    case UNIT_CHOICE:
        return parameter->choices[number];
    default:
        return arena_format(arena, "%" PRIu64, number);
    }
}

static double time_factor(const char *suffix)
{
    static const struct {
        const char *suffix;
        double ns;
    } units[] = {{"ms", 1e6}, {"s", 1e9}, {"min", 60e9}, {"h", 3600e9}};
    for (size_t index = 0; index < COUNT_OF(units); index++)
        if (strcasecmp(suffix, units[index].suffix) == 0)
            return units[index].ns;
    return NAN;
}

/* What a number followed by `suffix` is multiplied by, or NaN if the suffix does not belong. */
static double suffix_factor(ParameterUnit unit, const char *suffix)
{
    suffix += strspn(suffix, " ");
    if (unit == UNIT_SECONDS || unit == UNIT_MILLISECONDS)
        return time_factor(*suffix != '\0' ? suffix : unit == UNIT_SECONDS ? "s" : "ms");
    if (*suffix == '\0' || unit != UNIT_BYTES)
        return *suffix == '\0' ? 1 : NAN;
    for (size_t power = 0; power < COUNT_OF(byte_units); power++) {
        const char *rest = suffix + 1;
        if (toupper((unsigned char)*suffix) == byte_units[power][0] &&
            (*rest == '\0' || (power > 0 && (!strcasecmp(rest, "B") || !strcasecmp(rest, "iB")))))
            return pow((double)KIB, (double)power);
    }
    return NAN;
}

static bool parse_choice(const Parameter *parameter, const char *text, uint64_t *out)
{
    for (*out = 0; parameter->choices[*out] != NULL; ++*out)
        if (strcasecmp(text, parameter->choices[*out]) == 0)
            return true;
    return false;
}

static bool is_word(const char *text, const char *word)
{
    return word != NULL && strcasecmp(text, word) == 0;
}

static bool parse_number(const Parameter *parameter, const char *text, uint64_t *out)
{
    *out = parameter->initial;
    if (text == NULL || is_word(text, parameter->keyword) || is_word(text, parameter->synonym))
        return true;
    *out = SETTING_OTHER;
    if (is_word(text, parameter->other_keyword))
        return true;
    if (parameter->unit == UNIT_CHOICE)
        return parse_choice(parameter, text, out);
    char *suffix = NULL;
    double number = strtod(text, &suffix);
    number *= suffix_factor(parameter->unit, suffix);
    const bool is_in_range = number >= (double)parameter->min && number <= (double)parameter->max;
    if (suffix == text || !is_in_range ||
        (parameter->unit == UNIT_COUNT && number != floor(number)))
        return false;
    *out = (uint64_t)round(number);
    return true;
}

static const char *describe_values(const Parameter *parameter, Arena *arena)
{
    if (parameter->unit == UNIT_CHOICE) {
        const char *choices = parameter->choices[0];
        for (size_t index = 1; parameter->choices[index] != NULL; index++)
            choices = arena_format(arena, "%s%s%s", choices,
                                   parameter->choices[index + 1] != NULL ? ", " : " or ",
                                   parameter->choices[index]);
        return choices;
    }
    const char *range =
        arena_format(arena, "%s to %s%s", format_number(parameter, parameter->min, arena),
                     format_number(parameter, parameter->max, arena),
                     parameter->unit == UNIT_SECONDS ? " seconds" : "");
    return parameter->keyword == NULL ? range
                                      : arena_format(arena, "%s, or %s", range, parameter->keyword);
}

static Status refuse_value(const Parameter *parameter, const char *value, Error *err)
{
    Arena arena = {0};
    error_fill(err, 0, SQLSTATE_INVALID_PARAMETER_VALUE,
               "invalid value \"%s\" for parameter \"%s\"", value, parameter->name);
    error_fill_hint(err, "It takes %s.", describe_values(parameter, &arena));
    arena_destroy(&arena);
    return STATUS_FAILED;
}

static Status set_text(const Parameter *parameter, Settings *settings, const char *text, Error *err)
{
    if (strlen(text) >= parameter->bytes)
        return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "parameter \"%s\" is limited to %zu bytes", parameter->name,
                         parameter->bytes - 1);
    if (strcmp(parameter->name, "timezone") == 0) {
        ZoneId zone;
        TRY(time_zone_find(text_of(text), &zone, err));
        text = time_zone_name(zone);
    }
    store_text(parameter, settings, text);
    return STATUS_OK;
}

Status parameter_set(const Parameter *parameter, Settings *settings, const char *value, Error *err)
{
    uint64_t number = 0;
    if (parameter->unit == UNIT_TEXT)
        TRY(set_text(parameter, settings, value != NULL ? value : initial_text(parameter), err));
    else if (parse_number(parameter, value, &number))
        store_number(parameter, settings, number);
    else
        return refuse_value(parameter, value, err);
    settings->given |= UINT64_C(1) << (parameter - parameters);
    return STATUS_OK;
}

const char *parameter_show(const Parameter *parameter, const Settings *settings, Arena *arena)
{
    if (parameter->unit == UNIT_TEXT)
        return arena_format(arena, "%s", text_in(parameter, settings));
    if (parameter->keyword != NULL && parameter_is_default(parameter, settings))
        return parameter->keyword;
    const uint64_t number = number_of(parameter, settings);
    return number == SETTING_OTHER ? parameter->other_keyword
                                   : format_number(parameter, number, arena);
}

bool parameter_is_default(const Parameter *parameter, const Settings *settings)
{
    if (parameter->unit == UNIT_TEXT)
        return strcmp(text_in(parameter, settings), initial_text(parameter)) == 0;
    return number_of(parameter, settings) == parameter->initial;
}

bool parameter_was_given(const Parameter *parameter, const Settings *settings)
{
    return (settings->given >> (parameter - parameters) & 1) != 0;
}

void parameter_copy(const Parameter *parameter, Settings *target, const Settings *source)
{
    memcpy((char *)target + parameter->offset, text_in(parameter, source), parameter->bytes);
}

ZoneId settings_zone(const Settings *settings)
{
    ZoneId zone;
    Error unused; /* the zone was loaded when it was set */
    return time_zone_find(text_of(settings->time_zone), &zone, &unused) == STATUS_OK ? zone
                                                                                     : ZONE_UTC;
}

const char *settings_temporary_directory(const Settings *settings)
{
    const char *directory =
        *settings->temp_directory != '\0' ? settings->temp_directory : getenv("TMPDIR");
    return directory != NULL && *directory != '\0' ? directory : P_tmpdir;
}

RunOptions settings_run_options(const Settings *settings)
{
    return (RunOptions){.batch_rows = (uint32_t)settings->batch_rows,
                        .extent_rows = (uint32_t)settings->extent_rows,
                        .message_compression = (MessageCompression)settings->message_compression,
                        .lends_granules = settings->lends_granules != 0,
                        .message_bytes = (uint32_t)settings->message_bytes,
                        .work_area_limit_bytes = settings->work_area_limit_bytes,
                        .memory_limit_bytes = settings->memory_limit_bytes};
}
