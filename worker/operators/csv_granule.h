/* csv_granule.h: one server's reading of CSV granules, and what it emits for them. */
#pragma once
#include "storage/csv/csv_blocks.h"
#include "storage/csv/csv_reader.h"
#include "worker/operator.h"

#include <pthread.h>

#define CSV_NO_PLACE UINT64_MAX

/* What a worker's servers share. A place orders the input: it is a granule's number, and below that
 * the number of a block of a shared file. It serves as Batch.sequence too. */
typedef struct CsvReading {
    const CsvInput *input;
    const size_t *positions;
    bool *is_wanted; /* by column of the input */
    unsigned block_bits;
    size_t block_bytes;
    _Atomic uint64_t failed_place; /* the first; nothing after it is wanted */
    atomic_bool is_done;           /* no more rows are wanted at all */
} CsvReading;

/* A streamed file. Servers take turns to decode a block, and parse it while the others do. */
typedef struct CsvSharedFile {
    pthread_mutex_t lock;
    CsvBlocks blocks;
    uint64_t block_count;
} CsvSharedFile;

/* A failure in the data is kept here and not returned, since an earlier one may yet be found. */
typedef struct CsvServer {
    CsvReader *reader;
    Buffer block;
    CsvFacts *facts; /* by column, for CSV_GIVES_FACTS */
    uint64_t failed_place;
    Error error;
} CsvServer;

/* These need operator_local to be a CsvServer. */
void csv_server_begin(Operator *op, Server *server, const CsvReading *reading);
/* Emits what has been held back, and counts the rows left out. */
MUST_CHECK Status csv_server_finish(Operator *op, Server *server, const CsvReading *reading,
                                    Error *err);
void csv_server_destroy(CsvServer *own);

MUST_CHECK Status csv_read_granule(Operator *op, Server *server, CsvReading *reading, size_t number,
                                   CsvGranule granule, CsvState state, Error *err);
/* Reads blocks until the file has no more. Any number of servers may do so at once. */
MUST_CHECK Status csv_read_shared(Operator *op, Server *server, CsvReading *reading, size_t number,
                                  CsvSharedFile *file, Error *err);
