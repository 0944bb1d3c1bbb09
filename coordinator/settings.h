/* settings.h: the parameters of a session, and the registry that SET, SHOW, --set and V$PARAMETER
 * all read. */
#pragma once
#include "common/arena.h"
#include "common/error.h"

typedef enum {
    JOIN_DISTRIBUTION_AUTO,
    JOIN_DISTRIBUTION_HASH,
    JOIN_DISTRIBUTION_BROADCAST,
    JOIN_DISTRIBUTION_BROADCAST_PROBE
} JoinDistribution;

enum { SETTING_PATH_BYTES = 1024 };

/* It owns no memory, so assignment copies it. */
typedef struct Settings {
    uint64_t cpu_count;          /* 0: those of the worker's binding */
    uint64_t memory_limit_bytes; /* 0: the worker's share of its host */
    uint64_t message_bytes;
    uint64_t min_time_threshold_ns;
    uint64_t degree_limit; /* 0: every core */
    uint64_t default_dop;  /* 0: automatic */
    uint64_t batch_rows, extent_rows;
    uint64_t join_distribution; /* a JoinDistribution */
    uint64_t optimizer_rewrites;
    char temp_directory[SETTING_PATH_BYTES]; /* empty: the system's */
} Settings;

typedef enum { UNIT_COUNT, UNIT_BYTES, UNIT_SECONDS, UNIT_CHOICE, UNIT_PATH } ParameterUnit;

typedef struct Parameter {
    const char *name;
    size_t offset; /* in Settings */
    ParameterUnit unit;
    bool is_fixed_at_start;
    uint64_t initial, min, max;
    const char *keyword;        /* a word that stands for `initial`, or NULL */
    const char *const *choices; /* UNIT_CHOICE: the names of 0 to `max` */
    const char *summary;
} Parameter;

extern const Parameter parameters[];
extern const size_t parameter_count;

Settings settings_defaults(void);

/* Case does not matter. */
MUST_CHECK Status parameter_find(const char *name, const Parameter **out, Error *err);
/* A NULL `value` restores the default. A failure changes nothing. */
MUST_CHECK Status parameter_set(const Parameter *parameter, Settings *settings, const char *value,
                                Error *err);
/* The value, in a form that parameter_set reads. */
RETURNS_NONNULL const char *parameter_show(const Parameter *parameter, const Settings *settings,
                                           Arena *arena);
bool parameter_is_default(const Parameter *parameter, const Settings *settings);
