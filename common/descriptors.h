/* descriptors.h: paths such as /dev/stdout and /dev/fd/63, which name what the caller has opened
 * for this process. A launcher passes on only the standard streams, and MPI reuses other numbers.
 */
#pragma once
#include "common/error.h"

/* Call it once, before anything is opened and any thread started. */
void descriptors_note_given(void);

/* -1 if the path names none. */
int descriptor_named_by(const char *path);
/* Fails if the path names a descriptor that the process was not started with. */
MUST_CHECK Status descriptor_check_path(const char *path, Error *err);

/* Whether the path means something else in another process. */
bool path_is_process_local(const char *path);
/* Whether output must be added to it as it stands: a pipe, a device, or a descriptor's file. */
bool path_is_stream(const char *path);
