
check_PROGRAMS = unit_tests
unit_tests_SOURCES = tests/unit/main.c tests/unit/unit.h
unit_tests_LDADD = $(LDADD) $(CUNIT_LIBS)

check-local: unit_tests
	./unit_tests

include tests/unit/local.mk
include tests/lint/local.mk
include tests/libfuzzer/local.mk
