/* error.h: errors are returned, never thrown. Each thread owns one fixed-size Error, so reporting
 * needs no allocation and an error crosses ranks intact. */
#pragma once
#include "common/compiler.h"

#define SQLSTATES(X)                             \
    X(CONNECTION_FAILURE, "08006")               \
    X(PROTOCOL_VIOLATION, "08P01")               \
    X(FEATURE_NOT_SUPPORTED, "0A000")            \
    X(CARDINALITY_VIOLATION, "21000")            \
    X(STRING_TOO_LONG, "22001")                  \
    X(NUMERIC_OUT_OF_RANGE, "22003")             \
    X(INVALID_DATETIME_FORMAT, "22007")          \
    X(DATETIME_OUT_OF_RANGE, "22008")            \
    X(DIVISION_BY_ZERO, "22012")                 \
    X(INVALID_FRAME_OFFSET, "22013")             \
    X(INVALID_NTILE_ARGUMENT, "22014")           \
    X(INVALID_NTH_VALUE_ARGUMENT, "22016")       \
    X(INVALID_REGULAR_EXPRESSION, "2201B")       \
    X(INVALID_ENCODING, "22021")                 \
    X(INVALID_PARAMETER_VALUE, "22023")          \
    X(INVALID_TEXT_REPRESENTATION, "22P02")      \
    X(INVALID_BINARY, "22P03")                   \
    X(BAD_COPY_FILE_FORMAT, "22P04")             \
    X(NOT_NULL_VIOLATION, "23502")               \
    X(FOREIGN_KEY_VIOLATION, "23503")            \
    X(UNIQUE_VIOLATION, "23505")                 \
    X(CHECK_VIOLATION, "23514")                  \
    X(ACTIVE_TRANSACTION, "25001")               \
    X(INVALID_AUTHORIZATION, "28000")            \
    X(INVALID_PASSWORD, "28P01")                 \
    X(DEPENDENT_OBJECTS_STILL_EXIST, "2BP01")    \
    X(SERIALIZATION_FAILURE, "40001")            \
    X(READ_ONLY_TRANSACTION, "25006")            \
    X(NO_ACTIVE_TRANSACTION, "25P01")            \
    X(IN_FAILED_TRANSACTION, "25P02")            \
    X(UNDEFINED_STATEMENT, "26000")              \
    X(UNDEFINED_CURSOR, "34000")                 \
    X(INVALID_SAVEPOINT, "3B001")                \
    X(INVALID_CATALOG_NAME, "3D000")             \
    X(INVALID_SCHEMA_NAME, "3F000")              \
    X(DUPLICATE_SCHEMA, "42P06")                 \
    X(RESERVED_NAME, "42939")                    \
    X(INSUFFICIENT_PRIVILEGE, "42501")           \
    X(SYNTAX_ERROR, "42601")                     \
    X(DUPLICATE_COLUMN, "42701")                 \
    X(AMBIGUOUS_COLUMN, "42702")                 \
    X(UNDEFINED_COLUMN, "42703")                 \
    X(UNDEFINED_OBJECT, "42704")                 \
    X(DUPLICATE_OBJECT, "42710")                 \
    X(DUPLICATE_ALIAS, "42712")                  \
    X(GROUPING_ERROR, "42803")                   \
    X(DATATYPE_MISMATCH, "42804")                \
    X(WRONG_OBJECT_TYPE, "42809")                \
    X(INVALID_FOREIGN_KEY, "42830")              \
    X(CANNOT_COERCE, "42846")                    \
    X(UNDEFINED_FUNCTION, "42883")               \
    X(UNDEFINED_TABLE, "42P01")                  \
    X(DUPLICATE_FUNCTION, "42723")               \
    X(DUPLICATE_CURSOR, "42P03")                 \
    X(DUPLICATE_STATEMENT, "42P05")              \
    X(UNDEFINED_PARAMETER, "42P02")              \
    X(DUPLICATE_TABLE, "42P07")                  \
    X(INVALID_COLUMN_REFERENCE, "42P10")         \
    X(INVALID_FUNCTION_DEFINITION, "42P13")      \
    X(INVALID_TABLE_DEFINITION, "42P16")         \
    X(INVALID_OBJECT_DEFINITION, "42P17")        \
    X(INVALID_RECURSION, "42P19")                \
    X(WINDOWING_ERROR, "42P20")                  \
    X(INSUFFICIENT_RESOURCES, "53000")           \
    X(DISK_FULL, "53100")                        \
    X(OUT_OF_MEMORY, "53200")                    \
    X(TOO_MANY_CONNECTIONS, "53300")             \
    X(PROGRAM_LIMIT_EXCEEDED, "54000")           \
    X(STATEMENT_TOO_COMPLEX, "54001")            \
    X(OBJECT_NOT_IN_PREREQUISITE_STATE, "55000") \
    X(OBJECT_IN_USE, "55006")                    \
    X(CANT_CHANGE_PARAMETER, "55P02")            \
    X(QUERY_CANCELED, "57014")                   \
    X(ADMIN_SHUTDOWN, "57P01")                   \
    X(IO_ERROR, "58030")                         \
    X(UNDEFINED_FILE, "58P01")                   \
    X(INTERNAL_ERROR, "XX000")                   \
    X(DATA_CORRUPTED, "XX001")

#define SQLSTATE_ENUMERATOR(name, code) SQLSTATE_##name,
typedef enum { SQLSTATES(SQLSTATE_ENUMERATOR) SQLSTATE_COUNT } SqlState;

typedef enum { STATUS_OK, STATUS_FAILED } Status;

typedef struct Error {
    SqlState sqlstate;
    int32_t position; /* 1-based byte in the statement's text; 0 if none */
    char message[512], detail[512], hint[256];
} Error;

#define TRY(call)                 \
    do {                          \
        if ((call) != STATUS_OK)  \
            return STATUS_FAILED; \
    } while (0)

/* These three replace whatever *err held, and yield STATUS_FAILED. They are macros so that
 * static analysis sees the failure. error_system appends the text of errno. */
#define error_at(err, position, ...) (error_fill(err, position, __VA_ARGS__), STATUS_FAILED)
#define error_set(err, ...) error_at(err, 0, __VA_ARGS__)
#define error_system(err, ...) (error_fill_system(err, __VA_ARGS__), STATUS_FAILED)
/* These two add a sentence to an error that is already set, and yield STATUS_FAILED. */
#define error_detail(err, ...) (error_fill_detail(err, __VA_ARGS__), STATUS_FAILED)
#define error_hint(err, ...) (error_fill_hint(err, __VA_ARGS__), STATUS_FAILED)

PRINTF_LIKE(4, 5)
void error_fill(Error *err, int32_t position, SqlState sqlstate, const char *format, ...);
PRINTF_LIKE(2, 3) void error_fill_system(Error *err, const char *format, ...);
PRINTF_LIKE(2, 3) void error_fill_detail(Error *err, const char *format, ...);
PRINTF_LIKE(2, 3) void error_fill_hint(Error *err, const char *format, ...);

/* The five-character code. */
const char *sqlstate_code(SqlState sqlstate);
