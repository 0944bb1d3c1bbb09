#include "storage/cache/cache_policy.h"

#include "tests/unit/unit.h"

enum { ROWS = 100 };

/* A table of 10-byte rows in one file, of which a scan reads 2 bytes a row. */
typedef struct Subject {
    ExtentRef extents[2];
    ScanNode node;
    ReadHistory history;
} Subject;

static void set_up(Subject *subject)
{
    *subject = (Subject){
        .extents = {{.file_id = 1, .row_count = ROWS}},
        .node = {.extents = {subject->extents, 1, 2}, .table_row_bytes = 10, .read_row_bytes = 2}};
}

static CacheVerdict judge(Subject *subject, uint64_t statement_id, size_t capacity_bytes,
                          bool prefers_direct)
{
    const ScanProfile scan = {&subject->node, statement_id, ROWS, .prefers_direct = prefers_direct};
    return cache_policy_judge(&scan, capacity_bytes, &subject->history);
}

UNIT_TEST(cache_policy, a_table_displaces_only_what_is_older_than_its_last_read)
{
    Subject subject;
    set_up(&subject);
    const CacheVerdict first = judge(&subject, 5, 1000, false);
    CU_ASSERT(first.may_cache && first.horizon == 0);
    CU_ASSERT_EQUAL(judge(&subject, 5, 1000, false).horizon, 0);
    CU_ASSERT_EQUAL(judge(&subject, 9, 1000, false).horizon, 5);
    CU_ASSERT_EQUAL(subject.history.statement_count, 2);
}

UNIT_TEST(cache_policy, a_table_that_does_not_fit_displaces_nothing)
{
    Subject subject;
    set_up(&subject);
    CU_ASSERT_FALSE(judge(&subject, 1, 199, false).may_cache);
    const CacheVerdict columns_fit = judge(&subject, 2, 999, false);
    CU_ASSERT(columns_fit.may_cache && columns_fit.horizon == 0);
}

UNIT_TEST(cache_policy, a_table_that_is_mostly_new_counts_as_never_read)
{
    Subject subject;
    set_up(&subject);
    judge(&subject, 1, 1000, false);
    subject.node.extents.count = 2;
    subject.extents[1] = (ExtentRef){.file_id = 2, .row_count = ROWS / 2};
    CU_ASSERT_EQUAL(judge(&subject, 2, 1000, false).horizon, 1);
    subject.extents[1] = (ExtentRef){.file_id = 3, .row_count = 2 * ROWS};
    CU_ASSERT_EQUAL(judge(&subject, 3, 1000, false).horizon, 0);
    CU_ASSERT_EQUAL(judge(&subject, 4, 1000, false).horizon, 3);
}

UNIT_TEST(cache_policy, a_direct_scan_caches_only_a_very_small_table)
{
    Subject subject;
    set_up(&subject);
    CU_ASSERT_FALSE(judge(&subject, 1, 49000, true).may_cache);
    CU_ASSERT(judge(&subject, 2, 50000, true).may_cache);
}
