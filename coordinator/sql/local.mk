libcoordinator_a_SOURCES += coordinator/sql/ast.h
libcoordinator_a_SOURCES += coordinator/sql/ast_build.c coordinator/sql/ast_build.h
libcoordinator_a_SOURCES += coordinator/sql/ast_changes.c coordinator/sql/ast_changes.h
libcoordinator_a_SOURCES += coordinator/sql/ast_ddl.h
libcoordinator_a_SOURCES += coordinator/sql/ast_dml.h
libcoordinator_a_SOURCES += coordinator/sql/ast_names.h
libcoordinator_a_SOURCES += coordinator/sql/ast_shorthands.c coordinator/sql/ast_shorthands.h
libcoordinator_a_SOURCES += coordinator/sql/ast_window.c coordinator/sql/ast_window.h
libcoordinator_a_SOURCES += coordinator/sql/commands.c coordinator/sql/commands.h
libcoordinator_a_SOURCES += coordinator/sql/escapes.c
libcoordinator_a_SOURCES += coordinator/sql/hints.c coordinator/sql/hints.h
libcoordinator_a_SOURCES += coordinator/sql/identifiers.c coordinator/sql/identifiers.h
libcoordinator_a_SOURCES += coordinator/sql/parse_errors.c
libcoordinator_a_SOURCES += coordinator/sql/parse_state.h
libcoordinator_a_SOURCES += coordinator/sql/parser.c coordinator/sql/parser.h
libcoordinator_a_SOURCES += coordinator/sql/qualified_names.c coordinator/sql/qualified_names.h
libcoordinator_a_SOURCES += coordinator/sql/query_build.c coordinator/sql/query_build.h
libcoordinator_a_SOURCES += coordinator/sql/script.c
libcoordinator_a_SOURCES += coordinator/sql/token_reader.c coordinator/sql/token_reader.h
libcoordinator_a_SOURCES += coordinator/sql/tokens.c coordinator/sql/tokens.h
libcoordinator_a_SOURCES += coordinator/sql/user_function.c coordinator/sql/user_function.h

libcoordinator_a_SOURCES += coordinator/sql/ddl/alterations.c coordinator/sql/ddl/alterations.h
libcoordinator_a_SOURCES += coordinator/sql/ddl/attributes.c coordinator/sql/ddl/attributes.h
libcoordinator_a_SOURCES += coordinator/sql/ddl/columns.c coordinator/sql/ddl/columns.h
libcoordinator_a_SOURCES += coordinator/sql/ddl/definitions.c coordinator/sql/ddl/definitions.h
libcoordinator_a_SOURCES += coordinator/sql/ddl/phrases.c coordinator/sql/ddl/phrases.h

SQL_GENERATED = coordinator/sql/grammar.c coordinator/sql/grammar.h
SQL_GENERATED += coordinator/sql/scanner.c coordinator/sql/scanner.h
nodist_libcoordinator_a_SOURCES += $(SQL_GENERATED)
BUILT_SOURCES += $(SQL_GENERATED)
EXTRA_DIST += coordinator/sql/grammar.y coordinator/sql/scanner.l

coordinator/sql/grammar.c: coordinator/sql/grammar.y
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(BISON) -Wall -Werror --defines -o $@ $<

coordinator/sql/scanner.c: coordinator/sql/scanner.l
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(FLEX) --header-file=$(@:.c=.h) -o $@ $<

# Each header is written along with its source file.
coordinator/sql/grammar.h: coordinator/sql/grammar.c
	@touch $@
coordinator/sql/scanner.h: coordinator/sql/scanner.c
	@touch $@
