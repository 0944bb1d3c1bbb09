#include "tests/unit/unit.h"

#include <CUnit/Basic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

void unit_register(const char *suite, const char *name, CU_TestFunc test)
{
    if (!CU_registry_initialized() && CU_initialize_registry() != CUE_SUCCESS)
        abort();
    CU_pSuite found = CU_get_suite(suite);
    if (CU_add_test(found != NULL ? found : CU_add_suite(suite, NULL, NULL), name, test) == NULL)
        abort();
}

int main(int argc, char **argv)
{
    CU_pSuite only = argc > 1 ? CU_get_suite(argv[1]) : NULL;
    if (argc > 1 && only == NULL) {
        (void)fprintf(stderr, "there is no suite \"%s\"\n", argv[1]);
        return EXIT_FAILURE;
    }
    CU_basic_set_mode(CU_BRM_NORMAL);
    const CU_ErrorCode code = only != NULL ? CU_basic_run_suite(only) : CU_basic_run_tests();
    const bool has_passed = code == CUE_SUCCESS && CU_get_number_of_failures() == 0;
    CU_cleanup_registry();
    return has_passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
