#include "coordinator/settings.h"

#include "common/vectors/vector.h"
#include "coordinator/px/degree.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#define KIB UINT64_C(1024)
#define NS_PER_SECOND UINT64_C(1000000000)

static const char *const join_distributions[] = {"auto", "hash", "broadcast", "broadcast_probe"};
static const char *const switch_positions[] = {"off", "on"};

const Parameter parameters[] = {
    {"batch_rows", offsetof(Settings, batch_rows), UNIT_COUNT, .initial = BATCH_ROWS, .min = 1,
     .max = BATCH_MAX_ROWS, .summary = "Rows in a batch. For tests."},
    {"cpu_count", offsetof(Settings, cpu_count), UNIT_COUNT, .min = 1, .max = 4096,
     .keyword = "AUTO", .is_fixed_at_start = true, .summary = "Cores that each worker uses."},
    {"default_dop", offsetof(Settings, default_dop), UNIT_COUNT, .max = DEGREE_MAX,
     .summary = "Acts as PARALLEL(n) on statements without such a hint; 0 is automatic."},
    {"extent_rows", offsetof(Settings, extent_rows), UNIT_COUNT, .initial = 64 * KIB, .min = 1,
     .max = 64 * KIB, .summary = "Rows in each extent that a load writes. For tests."},
    {"join_distribution", offsetof(Settings, join_distribution), UNIT_CHOICE,
     .max = COUNT_OF(join_distributions) - 1, .choices = join_distributions,
     .summary = "How parallel joins distribute rows, where that is valid. For tests."},
    {"memory_limit", offsetof(Settings, memory_limit_bytes), UNIT_BYTES, .min = KIB * KIB,
     .max = UINT64_C(1) << 50, .keyword = "AUTO", .summary = "Memory that each worker may use."},
    {"optimizer_rewrites", offsetof(Settings, optimizer_rewrites), UNIT_CHOICE, .initial = 1,
     .max = 1, .choices = switch_positions,
     .summary = "Whether the optimizer makes its optional rewrites. For tests."},
    {"parallel_degree_limit", offsetof(Settings, degree_limit), UNIT_COUNT, .min = 1,
     .max = DEGREE_MAX, .keyword = "CPU", .summary = "The highest automatic DOP."},
    {"parallel_execution_message_size", offsetof(Settings, message_bytes), UNIT_BYTES,
     .initial = 60 * KIB, .min = 64, .max = 16 * KIB * KIB,
     .summary = "Bytes that a table queue gathers into one message."},
    {"parallel_min_time_threshold", offsetof(Settings, min_time_threshold_ns), UNIT_SECONDS,
     .initial = NS_PER_SECOND / 1000, .max = 1000000 * NS_PER_SECOND, .keyword = "AUTO",
     .summary = "Estimated seconds below which a statement runs serially."},
    {"temp_directory", offsetof(Settings, temp_directory), UNIT_PATH, .is_fixed_at_start = true,
     .summary = "Where the temporary database goes."},
};
const size_t parameter_count = COUNT_OF(parameters);

static const char *const byte_units[] = {"B", "KB", "MB", "GB", "TB"};

static uint64_t number_of(const Parameter *parameter, const Settings *settings)
{
    return *(const uint64_t *)((const char *)settings + parameter->offset);
}

static const char *path_of(const Parameter *parameter, const Settings *settings)
{
    return (const char *)settings + parameter->offset;
}

static void store_number(const Parameter *parameter, Settings *settings, uint64_t number)
{
    *(uint64_t *)((char *)settings + parameter->offset) = number;
}

Settings settings_defaults(void)
{
    Settings settings = {0};
    for (size_t index = 0; index < parameter_count; index++)
        if (parameters[index].unit != UNIT_PATH)
            store_number(&parameters[index], &settings, parameters[index].initial);
    return settings;
}

Status parameter_find(const char *name, const Parameter **out, Error *err)
{
    for (size_t index = 0; index < parameter_count; index++) {
        if (strcasecmp(parameters[index].name, name) == 0) {
            *out = &parameters[index];
            return STATUS_OK;
        }
    }
    error_fill(err, 0, SQLSTATE_UNDEFINED_OBJECT, "there is no parameter \"%s\"", name);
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
    case UNIT_CHOICE:
        return parameter->choices[number];
    default:
        return arena_format(arena, "%" PRIu64, number);
    }
}

/* What a number followed by `suffix` is multiplied by, or NaN if the suffix does not belong. */
static double suffix_factor(ParameterUnit unit, const char *suffix)
{
    if (*suffix == '\0')
        return unit == UNIT_SECONDS ? (double)NS_PER_SECOND : 1;
    if (unit != UNIT_BYTES)
        return NAN;
    suffix += strspn(suffix, " ");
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
    for (*out = 0; *out <= parameter->max; ++*out)
        if (strcasecmp(text, parameter->choices[*out]) == 0)
            return true;
    return false;
}

static bool parse_number(const Parameter *parameter, const char *text, uint64_t *out)
{
    if (text == NULL || (parameter->keyword != NULL && !strcasecmp(text, parameter->keyword))) {
        *out = parameter->initial;
        return true;
    }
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
        for (size_t index = 1; index <= parameter->max; index++)
            choices = arena_format(arena, "%s%s%s", choices, index < parameter->max ? ", " : " or ",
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

static Status set_path(const Parameter *parameter, Settings *settings, const char *path, Error *err)
{
    const size_t length = strlen(path);
    if (length >= SETTING_PATH_BYTES)
        return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "parameter \"%s\" is limited to %d bytes", parameter->name,
                         SETTING_PATH_BYTES - 1);
    memcpy((char *)settings + parameter->offset, path, length + 1);
    return STATUS_OK;
}

Status parameter_set(const Parameter *parameter, Settings *settings, const char *value, Error *err)
{
    if (parameter->unit == UNIT_PATH)
        return set_path(parameter, settings, value == NULL ? "" : value, err);
    uint64_t number = 0;
    if (!parse_number(parameter, value, &number))
        return refuse_value(parameter, value, err);
    store_number(parameter, settings, number);
    return STATUS_OK;
}

const char *parameter_show(const Parameter *parameter, const Settings *settings, Arena *arena)
{
    if (parameter->unit == UNIT_PATH)
        return arena_format(arena, "%s", path_of(parameter, settings));
    if (parameter->keyword != NULL && parameter_is_default(parameter, settings))
        return parameter->keyword;
    return format_number(parameter, number_of(parameter, settings), arena);
}

bool parameter_is_default(const Parameter *parameter, const Settings *settings)
{
    if (parameter->unit == UNIT_PATH)
        return *path_of(parameter, settings) == '\0';
    return number_of(parameter, settings) == parameter->initial;
}
