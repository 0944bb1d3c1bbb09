/* wire_statements.h: the only SQL that the wire target runs. Its seeds are made of these lines. */
#pragma once

static const char *const wire_statements[] = {
    "",
    "SELECT 1",
    "SELECT $1",
    "SELECT $1, $2 + 1",
    "SELECT * FROM generate_series(1, 5)",
    "SELECT 1.5, 'a', now(), ARRAY[1], true",
    "SELECT 1 / 0",
    "BEGIN",
    "COMMIT",
    "ROLLBACK",
    "SAVEPOINT a",
    "ROLLBACK TO a",
    "PREPARE p AS SELECT $1",
    "EXECUTE p(1)",
    "DEALLOCATE ALL",
    "DECLARE c CURSOR FOR SELECT 1",
    "FETCH 2 FROM c",
    "CLOSE c",
    "DISCARD ALL",
    "COPY t FROM STDIN",
    "COPY t FROM STDIN csv",
    "COPY (SELECT 1, 'a') TO STDOUT",
};
