/* listing.h: the files that a name, a folder or a pattern stands for. */
#pragma once
#include "common/error.h"
#include "proto/source_files.h"

/* Appends, sorted by name:
 * - the file of that very name, which may be a pipe or a device;
 * - for a folder, the files at any depth in it;
 * - else the files that match it as a glob, in which a part `**` is any number of folders.
 * Hidden files, and markers such as _SUCCESS, are found only where they are named. It is an error
 * if there is no file. */
MUST_CHECK Status list_source_files(Arena *arena, const char *pattern, SourceFileList *files,
                                    Error *err);

bool path_is_folder(const char *path);
