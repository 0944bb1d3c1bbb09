/* json_writer.h: rows as JSON objects. What JSON lacks, such as dates and NaN, is a string. */
#pragma once
#include "storage/export/line_writer.h"

typedef struct JsonLayout {
    const char *opening, *comma, *colon, *closing;
} JsonLayout;

/* An object on each line, with no blanks. */
extern const JsonLayout json_lines_layout;

/* The style lives in the arena, and refers to `types`. */
LineStyle json_line_style(Arena *arena, const JsonLayout *layout, const char *const *names,
                          const Type *types, size_t count);

/* In quotes, in the arena. The text must have the padding that an arena gives. */
Text json_string(Arena *arena, Text text);
