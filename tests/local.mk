
check_PROGRAMS = unit_tests
unit_tests_SOURCES = tests/unit/main.c tests/unit/unit.h
# configure does not look for CUnit, which tests/run.sh may install after the demo has configured.
unit_tests_LDADD = $(LDADD) -lcunit

check-local: unit_tests
	./unit_tests

include tests/unit/local.mk
include tests/lint/local.mk
include tests/libfuzzer/local.mk
