/* client_copy.h: COPY FROM STDIN and COPY TO STDOUT.
 *
 * Inbound data is saved as CSV before the load is planned, so that it is loaded in parallel and a
 * slow client holds no servers. The file takes the id of a data file that no table will own, so
 * every worker can read it and recovery deletes it after a crash. */
#pragma once
#include "coordinator/bind/binder.h"
#include "coordinator/printing/result_text.h"
#include "coordinator/session/session.h"

/* Zeroed, it holds nothing. */
typedef struct CopyUpload {
    FileRange id;
} CopyUpload;

/* Takes all the client's data, which the COPY reads once it is bound again. Discard *out even after
 * a failure. */
MUST_CHECK Status copy_upload_receive(Session *session, Arena *arena, const CopyChannel *channel,
                                      const BoundStatement *bound, CopyUpload *out, Error *err);
void copy_upload_discard(const CopyUpload *upload, Database *database);

/* The caller sets the first group of fields and zeroes the rest. */
typedef struct CopyDownload {
    const CopyChannel *channel;
    CsvOptions options;
    uint64_t cpu_count;

    ResultText lines;
} CopyDownload;

ResultSink copy_download_sink(CopyDownload *download);
void copy_download_destroy(CopyDownload *download);
