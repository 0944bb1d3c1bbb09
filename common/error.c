#include "common/error.h"

#include "common/object_name.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define SQLSTATE_CODE(name, code) code,

static void show_schema_separators(char *text)
{
    while ((text = strchr(text, SCHEMA_SEPARATOR)) != NULL)
        *text = '.';
}

/* Formats the variable arguments that follow `format` into a field of the error. */
#define FORMAT_INTO(field, format)                                \
    do {                                                          \
        va_list arguments;                                        \
        va_start(arguments, format);                              \
        (void)vsnprintf(field, sizeof(field), format, arguments); \
        va_end(arguments);                                        \
        show_schema_separators(field);                            \
    } while (0)

void error_fill(Error *err, int32_t position, SqlState sqlstate, const char *format, ...)
{
    /* Built apart, since an argument may be the message being replaced. */
    Error filled = {.sqlstate = sqlstate, .position = position};
    FORMAT_INTO(filled.message, format);
    *err = filled;
}

static SqlState sqlstate_for_errno(int number)
{
    switch (number) {
    case ENOENT:
        return SQLSTATE_UNDEFINED_FILE;
    case EACCES:
    case EPERM:
        return SQLSTATE_INSUFFICIENT_PRIVILEGE;
    case ENOSPC:
    case EDQUOT:
        return SQLSTATE_DISK_FULL;
    default:
        return SQLSTATE_IO_ERROR;
    }
}

void error_fill_system(Error *err, const char *format, ...)
{
    const int number = errno;
    char action[sizeof err->message];
    char reason[128];
    FORMAT_INTO(action, format);
    error_fill(err, 0, sqlstate_for_errno(number), "%s: %s", action,
               strerror_r(number, reason, sizeof reason));
}

void error_fill_detail(Error *err, const char *format, ...)
{
    FORMAT_INTO(err->detail, format);
}

void error_fill_hint(Error *err, const char *format, ...)
{
    FORMAT_INTO(err->hint, format);
}

const char *sqlstate_code(SqlState sqlstate)
{
    static const char *const codes[] = {SQLSTATES(SQLSTATE_CODE)};
    return codes[sqlstate];
}
