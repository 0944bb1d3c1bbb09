
check_PROGRAMS = unit_tests
unit_tests_SOURCES = tests/unit/main.c tests/unit/unit.h
unit_tests_LDADD = $(LDADD) $(CUNIT_LIBS)

check-local: unit_tests
	./unit_tests

include tests/unit/local.mk
include tests/lint/local.mk
include tests/libfuzzer/local.mk

EXTRA_DIST += .clang-format .clang-tidy pyproject.toml bench deploy docs
EXTRA_DIST += tests/__init__.py tests/conftest.py tests/requirements.txt tests/run.sh
EXTRA_DIST += tests/end_to_end tests/fuzz tests/harness tests/lint tests/sql tests/soak tests/sqllogic
EXTRA_DIST += tests/durability tests/format
EXTRA_DIST += tests/browser
EXTRA_DIST += tests/end_to_end tests/harness tests/lint tests/sql tests/soak tests/sqllogic

dist-hook:
	find $(distdir) -name __pycache__ -prune -exec rm -r {} +
