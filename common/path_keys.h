/* path_keys.h: folders named key=value, as Hive, Spark and others partition their files. */
#pragma once
#include "common/types/type.h"

#define PATH_KEY_NULL "__HIVE_DEFAULT_PARTITION__"

/* Takes the next such folder off *path, both parts as they are written. False if none is left. */
bool path_keys_next(Text *path, Text *key, Text *value);
/* The name of the folder for a text or a NULL. All but letters, digits, "-", "." and "_" is
 * escaped, so it is one visible name whatever the texts hold. */
RETURNS_NONNULL const char *path_key_folder(Arena *arena, Text key, Value value);
/* Undoes the %XX escapes of a key or value. */
Text path_key_unescape(Arena *arena, Text written);
/* The text in the deepest folder that has this key, in any case. It is NULL if there is none, or if
 * it is written as PATH_KEY_NULL or as NULL. */
Value path_key_value(Arena *arena, Text path, Text key);
