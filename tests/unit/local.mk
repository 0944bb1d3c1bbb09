unit_tests_SOURCES += tests/unit/containers_test.c
unit_tests_SOURCES += tests/unit/vector_test.c
unit_tests_SOURCES += tests/unit/csv_test.c
unit_tests_SOURCES += tests/unit/sort_test.c
unit_tests_SOURCES += tests/unit/parallelize_test.c
unit_tests_SOURCES += tests/unit/shell_test.c
unit_tests_SOURCES += tests/unit/types_test.c tests/unit/expression_test.c
unit_tests_SOURCES += tests/unit/evaluator_test.c tests/unit/random_batch.c tests/unit/random_batch.h
