/* parquet.c: the input is a file, which is read whole, and then by way of its statistics. */
#include "tests/libfuzzer/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const statements[] = {
        "SELECT * FROM read_parquet('$FILE')",
        /* A small file may rightly hold so many rows that filtering them takes too long. */
        "SET statement_timeout = 500",
        "SELECT * FROM read_parquet('$FILE') AS f(a) WHERE a >= '2'",
    };
    Session *session = fuzz_open_session("SELECT 1");
    fuzz_run_on_file(session, fuzz_text(data, size), statements, COUNT_OF(statements));
    session_close(session);
    return 0;
}
