/* target.h: what libFuzzer calls, and the engine that some targets run their inputs through. */
#pragma once
#include "coordinator/session/session.h"

/* NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name. It returns 0. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline Text fuzz_text(const uint8_t *data, size_t size)
{
    return size > 0 ? (Text){(const char *)data, size} : text_of("");
}

/* Aborts on a failure. */
void fuzz_require(Status status, const Error *err);

/* A session of one process's temporary database, which the first call opens and runs `setup` in. */
RETURNS_NONNULL Session *fuzz_open_session(const char *setup);

/* Runs the statements, with the path of a file that holds the bytes in place of each $FILE. Every
 * value of a result is read. A statement may fail, but not with an internal error. */
void fuzz_run_on_file(Session *session, Text bytes, const char *const *statements, size_t count);
