/* file_options.h: the options of COPY, and the named arguments of read_csv and its like.
 *
 * A format takes those that it knows, and whatever is left is refused. `names` is an option's
 * spellings with bars between, such as "delimiter|delim|sep". A getter leaves *out as it is if the
 * option is absent. */
#pragma once
#include "coordinator/bind/binding.h"

typedef struct FileOptions {
    Binder *binder;
    AstOptionList left; /* not yet taken */
    NameList known;     /* the first spelling of each that was asked for */
} FileOptions;

FileOptions file_options_of_copy(Binder *binder, const AstOptionList *options);
/* Each argument is `name => value` or `name = value`, with a constant or a list of them. */
MUST_CHECK Status file_options_of_arguments(Binder *binder, const AstExpr *const *arguments,
                                            size_t count, FileOptions *out);

/* Fills in the value, or the items and keys, from a constant, a list or a map. */
MUST_CHECK Status bind_option_value(Binder *binder, const AstExpr *tree, AstOption *out);

/* *out is NULL if it is absent. */
MUST_CHECK Status file_option_take(FileOptions *options, const char *names, const AstOption **out);
MUST_CHECK Status file_option_text(FileOptions *options, const char *names, const char **out);
/* One that stands alone is true. */
MUST_CHECK Status file_option_boolean(FileOptions *options, const char *names, bool *out);
MUST_CHECK Status file_option_integer(FileOptions *options, const char *names, int64_t least,
                                      int64_t most, int64_t *out);
/* A single value counts as a list of one. */
MUST_CHECK Status file_option_list(FileOptions *options, const char *names, NameList *out);

/* Refuses any that is left, and says which `format` has. */
MUST_CHECK Status file_options_finish(const FileOptions *options, const char *format);
