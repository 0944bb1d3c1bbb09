/* unit.h: CUnit tests that register themselves. `unit_tests SUITE` runs one suite. */
#pragma once
#include <CUnit/CUnit.h>

void unit_register(const char *suite, const char *name, CU_TestFunc test);

#define UNIT_TEST(suite, name)                                               \
    static void suite##_##name(void);                                        \
    __attribute__((constructor)) static void register_##suite##_##name(void) \
    {                                                                        \
        unit_register(#suite, #name, suite##_##name);                        \
    }                                                                        \
    static void suite##_##name(void)
