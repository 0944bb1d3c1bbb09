#include "coordinator/shell/options.h"

#include "common/text.h"
#include "config.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_WORKERS = 4096 };

enum {
    OPTION_FORMAT = 256,
    OPTION_KEEP_GOING,
    OPTION_LISTEN,
    OPTION_PORT,
    OPTION_PROGRESS,
    OPTION_READ_ONLY,
    OPTION_REPORT,
    OPTION_SET,
    OPTION_SOCKET_DIRECTORY,
    OPTION_TIMING,
    OPTION_VERSION,
    OPTION_WORKERS
};

static const struct option long_options[] = {
    {"format", required_argument, NULL, OPTION_FORMAT},
    {"help", no_argument, NULL, 'h'},
    {"keep-going", no_argument, NULL, OPTION_KEEP_GOING},
    {"listen", required_argument, NULL, OPTION_LISTEN},
    {"port", required_argument, NULL, OPTION_PORT},
    {"progress", required_argument, NULL, OPTION_PROGRESS},
    {"read-only", no_argument, NULL, OPTION_READ_ONLY},
    {"report", required_argument, NULL, OPTION_REPORT},
    {"set", required_argument, NULL, OPTION_SET},
    {"socket-dir", required_argument, NULL, OPTION_SOCKET_DIRECTORY},
    {"timing", no_argument, NULL, OPTION_TIMING},
    {"version", no_argument, NULL, OPTION_VERSION},
    {"workers", required_argument, NULL, OPTION_WORKERS},
    {0},
};

static const char usage[] =
    "pxq is a parallel SQL database that runs as one process or as an MPI job.\n"
    "\n"
    "Usage: pxq [OPTION]...\n"
    "       pxq serve [OPTION]...\n"
    "       pxq check -d DIR [OPTION]...\n"
    "       mpirun -np RANKS --bind-to none pxq [serve | check] [OPTION]...\n"
    "       pxq launch {mpirun | srun} [LAUNCHER'S OPTION]... pxq [serve | check] [OPTION]...\n"
    "\n"
    "  -d DIR            the database, created if absent; without it, a temporary one\n"
    "  -c SQL            run these statements\n"
    "  -f FILE           run the statements in FILE, or in standard input if it is -\n"
    "  -v NAME=VALUE     set a variable, which statements use as :NAME, :'NAME' or :\"NAME\"\n"
    "  --format FORMAT   print results as table (the default), csv or json\n"
    "  --progress WHEN   show the progress of a statement after WHEN seconds, or off\n"
    "  --read-only       open a snapshot of a database that another job may be writing\n"
    "  --report FILE     keep a SQL monitor report of the statements in FILE, named *.html\n"
    "  --set NAME=VALUE  set a parameter\n"
    "  --timing          print how long each statement took\n"
    "  --keep-going      go on after a statement fails\n"
    "  --workers N       start a coordinator and N workers with mpirun\n"
    "  -h, --help        print this help\n"
    "  --version         print the version\n"
    "\n"
    "-c and -f may be repeated, and run in order. With neither, pxq prompts on a terminal and\n"
    "otherwise reads standard input. Results go to standard output, and all else to standard\n"
    "error. The exit status is 0 for success, 1 for a failed statement and 2 for a wrong call.\n"
    "\n"
    "serve takes statements from PostgreSQL clients, until SIGTERM or SHUTDOWN. It accepts -d,\n"
    "--read-only, --set, --workers and:\n"
    "\n"
    "  --socket-dir DIR  a private directory for the Unix socket; without it, a new one\n"
    "  --port N          the port: by default 5432, or the system's choice with --listen\n"
    "  --listen ADDRESS  also listen on TCP, with TLS and a generated password\n"
    "\n"
    "check verifies every checksum of a database on all workers, also beside its writer. It names\n"
    "each damaged or missing file, and then exits with 1. It accepts --set and --workers.\n"
    "\n"
    "launch runs a launcher so that the job outlives a worker, and exits with pxq's own status.\n"
    "\n"
    "Parameters:\n";

#define wrong_call(err, ...) error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, __VA_ARGS__)

Status options_parse_format(const char *option, const char *name, OutputFormat *out, Error *err)
{
    static const char *const names[] = {
        [OUTPUT_TABLE] = "table", [OUTPUT_CSV] = "csv", [OUTPUT_JSON] = "json"};
    for (OutputFormat format = 0; format < COUNT_OF(names); format++) {
        if (strcmp(name, names[format]) == 0) {
            *out = format;
            return STATUS_OK;
        }
    }
    return wrong_call(err, "%s takes table, csv or json, not \"%s\"", option, name);
}

static Status parse_setting(Arena *arena, const char *assignment, Settings *settings, Error *err)
{
    const size_t name_length = strcspn(assignment, "=");
    if (assignment[name_length] == '\0')
        return wrong_call(err, "--set takes NAME=VALUE, not \"%s\"", assignment);
    const Parameter *parameter = NULL;
    TRY(parameter_find(arena_string(arena, assignment, name_length), &parameter, err));
    return parameter_set(parameter, settings, assignment + name_length + 1, err);
}

static Status parse_variable(Arena *arena, const char *assignment, VariableList *variables,
                             Error *err)
{
    const char *equals = strchr(assignment, '=');
    if (equals == NULL)
        return wrong_call(err, "-v takes NAME=VALUE, not \"%s\"", assignment);
    return variables_set(arena, variables, (Text){assignment, (size_t)(equals - assignment)},
                         text_of(equals + 1), err);
}

static Status parse_progress(const char *text, ShellOptions *out, Error *err)
{
    static const double least_seconds = 0.01;
    static const double most_seconds = 86400;
    out->hides_progress = strcmp(text, "off") == 0;
    if (out->hides_progress)
        return STATUS_OK;
    char *end = NULL;
    const double seconds = strtod(text, &end);
    if (*end != '\0' || !(seconds >= least_seconds && seconds <= most_seconds))
        return wrong_call(err, "--progress takes off, or seconds from %g to %g, not \"%s\"",
                          least_seconds, most_seconds, text);
    out->progress_delay_ns = (uint64_t)(seconds * 1e9);
    return STATUS_OK;
}

static Status parse_worker_count(const char *text, uint32_t *out, Error *err)
{
    char *end = NULL;
    const long count = strtol(text, &end, 10);
    if (*end != '\0' || count < 1 || count > MAX_WORKERS)
        return wrong_call(err, "--workers takes a number from 1 to %d, not \"%s\"", MAX_WORKERS,
                          text);
    *out = (uint32_t)count;
    return STATUS_OK;
}

static Status parse_port(const char *text, uint16_t *out, Error *err)
{
    char *end = NULL;
    const long port = strtol(text, &end, 10);
    if (end == text || *end != '\0' || port < 0 || port > UINT16_MAX)
        return wrong_call(err, "--port takes a number from 0 to %d, not \"%s\"", UINT16_MAX, text);
    *out = (uint16_t)port;
    return STATUS_OK;
}

static Status take_name(const char *option, const char **out, Error *err)
{
    if (*out != NULL || *optarg == '\0')
        return wrong_call(err, "%s takes one name", option);
    *out = optarg;
    return STATUS_OK;
}

/* The ending keeps a script that is named here by mistake from being replaced. */
static Status take_report_path(ShellOptions *out, Error *err)
{
    const char *ending = strrchr(optarg, '.');
    if (ending == NULL || strcmp(ending, ".html") != 0)
        return wrong_call(err, "--report takes a name that ends in .html, not \"%s\"", optarg);
    return take_name("--report", &out->report_path, err);
}

/* `word` is the argument in which getopt found the option. */
static Status apply_option(Arena *arena, int option, const char *word, ShellOptions *out,
                           Error *err)
{
    switch (option) {
    case 'c':
    case 'f':
        LIST_APPEND(arena, &out->sources, (ScriptSource){option == 'f', optarg});
        return STATUS_OK;
    case 'd':
        if (out->database_directory != NULL || *optarg == '\0')
            return wrong_call(err, "-d takes the name of one directory");
        out->database_directory = optarg;
        return STATUS_OK;
    case 'v':
        return parse_variable(arena, optarg, &out->variables, err);
    case 'h':
    case OPTION_VERSION:
        out->action = option == 'h' ? ACTION_HELP : ACTION_VERSION;
        return STATUS_OK;
    case OPTION_FORMAT:
        return options_parse_format("--format", optarg, &out->format, err);
    case OPTION_KEEP_GOING:
        out->keeps_going = true;
        return STATUS_OK;
    case OPTION_LISTEN:
        return take_name("--listen", &out->listen.address, err);
    case OPTION_PORT:
        return parse_port(optarg, &out->listen.port, err);
    case OPTION_PROGRESS:
        return parse_progress(optarg, out, err);
    case OPTION_SOCKET_DIRECTORY:
        return take_name("--socket-dir", &out->listen.socket_directory, err);
    case OPTION_READ_ONLY:
        out->is_read_only = true;
        return STATUS_OK;
    case OPTION_REPORT:
        return take_report_path(out, err);
    case OPTION_SET:
        return parse_setting(arena, optarg, &out->settings, err);
    case OPTION_TIMING:
        out->is_timing = true;
        return STATUS_OK;
    case OPTION_WORKERS:
        return parse_worker_count(optarg, &out->worker_count, err);
    case ':':
        return wrong_call(err, "option \"%s\" needs a value", word);
    default:
        return wrong_call(err, "there is no option \"%s\"", word);
    }
}

static bool is_for_scripts(int option)
{
    return option == 'c' || option == 'f' || option == 'v' || option == OPTION_FORMAT ||
           option == OPTION_PROGRESS || option == OPTION_KEEP_GOING || option == OPTION_REPORT ||
           option == OPTION_TIMING;
}

static bool is_for_serving(int option)
{
    return option == OPTION_LISTEN || option == OPTION_PORT || option == OPTION_SOCKET_DIRECTORY;
}

static const char *const command_names[] = {[COMMAND_SERVE] = "serve", [COMMAND_CHECK] = "check"};

static bool take_command(const char *word, ShellOptions *out)
{
    if (out->command != COMMAND_SCRIPT)
        return false;
    for (ShellCommand command = COMMAND_SERVE; command < COUNT_OF(command_names); command++)
        if (strcmp(word, command_names[command]) == 0)
            out->command = command;
    return out->command != COMMAND_SCRIPT;
}

/* The two options are NULL if none of their kind was given. */
static Status check_combination(const ShellOptions *options, const char *script_option,
                                const char *serving_option, Error *err)
{
    if (script_option != NULL && options->command != COMMAND_SCRIPT)
        return wrong_call(err, "option \"%s\" does not go with %s", script_option,
                          command_names[options->command]);
    if (serving_option != NULL && options->command != COMMAND_SERVE)
        return wrong_call(err, "option \"%s\" goes only with serve", serving_option);
    const bool needs_database = options->is_read_only || options->command == COMMAND_CHECK;
    if (needs_database && options->database_directory == NULL && options->action == ACTION_RUN)
        return wrong_call(err, "%s needs a database, given with -d",
                          options->is_read_only ? "--read-only" : "check");
    return STATUS_OK;
}

static Status parse_launch(Arena *arena, int count, char **words, ShellOptions *out, Error *err)
{
    const char *launcher = count > 0 ? basename(words[0]) : "";
    out->launches_srun = strcmp(launcher, "srun") == 0;
    /* Distributions add suffixes, as in mpirun.openmpi. */
    if (!out->launches_srun && !text_starts_with(text_of(launcher), text_of("mpirun")) &&
        !text_starts_with(text_of(launcher), text_of("mpiexec")))
        return wrong_call(err, "launch takes a command that starts with mpirun or srun");
    for (int index = 0; index < count; index++)
        LIST_APPEND(arena, &out->launch_words, words[index]);
    return STATUS_OK;
}

Status options_parse(Arena *arena, int count, char **arguments, ShellOptions *out, Error *err)
{
    *out = (ShellOptions){.settings = settings_defaults()};
    if (count > 1 && strcmp(arguments[1], "launch") == 0)
        return parse_launch(arena, count - 2, arguments + 2, out, err);
    optind = 1;
    const char *script_option = NULL;
    const char *serving_option = NULL;
    for (;;) {
        const int first = optind;
        /* "+" keeps the arguments in order, and ":" leaves reporting to the caller. */
        const int option = getopt_long(count, arguments, "+:c:d:f:hv:", long_options, NULL);
        if (option != -1) {
            TRY(apply_option(arena, option, arguments[first], out, err));
        } else if (optind < count && take_command(arguments[optind], out)) {
            optind++;
        } else {
            break;
        }
        if (is_for_scripts(option))
            script_option = arguments[first];
        if (is_for_serving(option))
            serving_option = arguments[first];
        for (int index = first; index < optind && option != OPTION_WORKERS; index++)
            LIST_APPEND(arena, &out->rank_arguments, arguments[index]);
    }
    if (optind < count) {
        (void)wrong_call(err, "unexpected argument \"%s\"", arguments[optind]);
        return error_hint(err, "Give a database with -d, SQL with -c and a script with -f.");
    }
    return check_combination(out, script_option, serving_option, err);
}

void options_print_information(ShellAction action)
{
    if (action == ACTION_VERSION) {
        (void)puts(PACKAGE_STRING);
        return;
    }
    (void)fputs(usage, stdout);
    for (size_t index = 0; index < parameter_count; index++)
        (void)printf("  %s\n      %s\n", parameters[index].name, parameters[index].summary);
}

void options_report_wrong_call(const Error *err)
{
    (void)fprintf(stderr, "pxq: %s\n%s\n", err->message,
                  *err->hint != '\0' ? err->hint : "See pxq --help.");
}
