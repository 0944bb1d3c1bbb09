# Only tests/libfuzzer.sh links the programs. `make check` compiles their sources.
EXTRA_PROGRAMS = fuzz_csv fuzz_parquet fuzz_sql fuzz_wire
FUZZ_ENGINE = tests/libfuzzer/engine.c tests/libfuzzer/target.h
FUZZER_LINKING = -fsanitize=fuzzer

fuzz_csv_SOURCES = tests/libfuzzer/csv.c $(FUZZ_ENGINE)
fuzz_csv_LDFLAGS = $(FUZZER_LINKING)
fuzz_parquet_SOURCES = tests/libfuzzer/parquet.c $(FUZZ_ENGINE)
fuzz_parquet_LDFLAGS = $(FUZZER_LINKING)
fuzz_sql_SOURCES = tests/libfuzzer/sql.c
fuzz_sql_LDFLAGS = $(FUZZER_LINKING)
fuzz_wire_SOURCES = tests/libfuzzer/wire.c tests/libfuzzer/wire_statements.h $(FUZZ_ENGINE)
fuzz_wire_LDFLAGS = $(FUZZER_LINKING) -Wl,--wrap=parse_statement,--wrap=send

check_LIBRARIES = libfuzz_targets.a
libfuzz_targets_a_SOURCES = $(FUZZ_ENGINE) tests/libfuzzer/csv.c tests/libfuzzer/parquet.c
libfuzz_targets_a_SOURCES += tests/libfuzzer/sql.c tests/libfuzzer/wire.c

fuzzers: $(BUILT_SOURCES)
	$(MAKE) $(EXTRA_PROGRAMS)

.PHONY: fuzzers
