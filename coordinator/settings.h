/* settings.h: the parameters of a session, and the registry that SET, SHOW, --set and V$PARAMETER
 * all read. */
#pragma once
#include "common/arena.h"
#include "common/error.h"
#include "common/types/time_zone.h"
#include "proto/plan.h"

typedef enum {
    JOIN_DISTRIBUTION_AUTO,
    JOIN_DISTRIBUTION_HASH,
    JOIN_DISTRIBUTION_BROADCAST,
    JOIN_DISTRIBUTION_BROADCAST_PROBE,
    JOIN_DISTRIBUTION_HYBRID
} JoinDistribution;

typedef enum { POLICY_AUTO, POLICY_LIMITED, POLICY_MANUAL } DegreePolicy;
typedef enum { MESSAGES_NOTICE, MESSAGES_WARNING, MESSAGES_ERROR } MessageLevel;
typedef enum { TIMEOUT_CANCELS, TIMEOUT_RUNS } TimeoutAction;

/* ALTER SESSION ENABLE, DISABLE or FORCE PARALLEL, for one kind of operation. */
typedef enum { OPERATION_QUERY, OPERATION_DML, OPERATION_DDL, OPERATION_COUNT } Operation;
typedef enum { PARALLEL_UNSAID, PARALLEL_ENABLED, PARALLEL_DISABLED, PARALLEL_FORCED } ParallelMode;
typedef struct ParallelSetting {
    ParallelMode mode;
    uint64_t degree; /* if forced; 0 for the default DOP */
} ParallelSetting;

enum { SETTING_NAME_BYTES = 129, SETTING_PATH_BYTES = 1024 };

/* The value of AUTO where 0 means something else, and that of a parameter's `other_keyword`. */
#define SETTING_AUTO UINT64_MAX
#define SETTING_OTHER (UINT64_MAX - 1)

/* It owns no memory, so assignment copies it. */
typedef struct Settings {
    uint64_t cpu_count;             /* 0: those of the worker's binding */
    uint64_t memory_limit_bytes;    /* 0: the worker's share of its host */
    uint64_t work_area_limit_bytes; /* 0: none */
    uint64_t message_bytes;
    uint64_t message_compression; /* a MessageCompression */
    uint64_t lends_granules;
    uint64_t statement_timeout_ns;
    uint64_t node_timeout_ns;
    uint64_t auto_compaction, file_cache;

    ParallelSetting parallel[OPERATION_COUNT];
    uint64_t degree_policy; /* a DegreePolicy */
    uint64_t min_time_threshold_ns;
    uint64_t degree_limit; /* 0: the default DOP; SETTING_OTHER: by calibrated I/O */
    uint64_t min_degree, threads_per_cpu, ignores_parallel_hints;

    uint64_t servers_target, max_servers; /* per node, or SETTING_AUTO */
    uint64_t min_servers, server_idle_ns, min_percent, is_adaptive_multi_user;
    uint64_t queue_timeout_ns;
    uint64_t timeout_action; /* a TimeoutAction */
    uint64_t forces_local;
    char instance_group[SETTING_NAME_BYTES];

    /* For tests. */
    uint64_t default_dop; /* 0: automatic */
    uint64_t batch_rows, extent_rows, optimizer_rewrites;
    uint64_t join_distribution; /* a JoinDistribution */

    /* What PostgreSQL's clients set or ask for. Each choice of one means the same to pxq. */
    uint64_t client_encoding, client_min_messages, date_style, extra_float_digits,
        integer_datetimes, interval_style, isolation, server_encoding, server_version,
        access_method, standard_strings;
    char application_name[SETTING_NAME_BYTES], time_zone[SETTING_NAME_BYTES];

    char search_path[SETTING_PATH_BYTES];
    char temp_directory[SETTING_PATH_BYTES]; /* empty: the system's */
    char dump_directory[SETTING_PATH_BYTES];

    uint64_t given; /* a bit for each row of the registry that parameter_set has set */
} Settings;

typedef enum {
    UNIT_COUNT,
    UNIT_BYTES,
    UNIT_SECONDS,      /* held as nanoseconds */
    UNIT_MILLISECONDS, /* likewise */
    UNIT_CHOICE,
    UNIT_TEXT
} ParameterUnit;

/* Which of ALTER SESSION and ALTER SYSTEM may change it. --set always may. */
typedef enum { SCOPE_BOTH, SCOPE_SESSION, SCOPE_SYSTEM, SCOPE_START } ParameterScope;

typedef struct Parameter {
    const char *name;
    size_t offset, bytes; /* in Settings */
    ParameterUnit unit;
    ParameterScope scope;
    uint64_t initial, min, max;
    const char *initial_text;
    const char *keyword, *synonym; /* words that stand for `initial`, or NULL */
    const char *other_keyword;
    const char *const *choices; /* UNIT_CHOICE: the names of 0 and up, then NULL */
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
bool parameter_was_given(const Parameter *parameter, const Settings *settings);
void parameter_copy(const Parameter *parameter, Settings *target, const Settings *source);

RETURNS_NONNULL const char *settings_temporary_directory(const Settings *settings);
RunOptions settings_run_options(const Settings *settings);
ZoneId settings_zone(const Settings *settings);
