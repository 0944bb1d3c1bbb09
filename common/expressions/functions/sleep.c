#include "common/clock.h"
#include "common/expressions/call.h"
#include "common/expressions/interruption.h"

#include <time.h>

enum { CHECK_INTERVAL_NS = 5000000 };

static Status sleep_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    (void)call;
    /* The planner must not sleep when it folds constants or samples a condition. */
    if (!interruption_is_set())
        return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED, "pg_sleep is not supported here");
    out->text = text_of("");
    const uint64_t start_ns = clock_now_ns();
    for (;;) {
        TRY(interruption_check(err));
        const double left_ns = arguments[0].real * 1e9 - (double)(clock_now_ns() - start_ns);
        if (!(left_ns > 0))
            return STATUS_OK;
        nanosleep(&(struct timespec){.tv_nsec = (long)MIN(left_ns, CHECK_INTERVAL_NS)}, NULL);
    }
}

static const Function rows[] = {
    {"pg_sleep", .parameters = {PARAMETER_DOUBLE}, TYPE_TEXT, .run_row = sleep_row,
     .can_fail = call_always_can_fail, .is_volatile = true,
     .summary = "Waits that many seconds for each row, and gives an empty text."},
};

const FunctionFamily sleep_functions = {rows, COUNT_OF(rows)};
