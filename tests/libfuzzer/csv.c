/* csv.c: the input is a file, whose dialect and types are inferred, and which is then loaded. */
#include "tests/libfuzzer/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const statements[] = {"SELECT * FROM read_csv('$FILE')", "BEGIN",
                                             "COPY t FROM '$FILE' (FORMAT csv)", "ROLLBACK"};
    Session *session = fuzz_open_session(
        "CREATE TABLE t (a INT, b VARCHAR(20), c DATE, d DECIMAL(12, 2), e DOUBLE, f TIMESTAMP)");
    fuzz_run_on_file(session, fuzz_text(data, size), statements, COUNT_OF(statements));
    session_close(session);
    return 0;
}
