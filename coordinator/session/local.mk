libcoordinator_a_SOURCES += coordinator/session/bind_catalog.c coordinator/session/bind_catalog.h
libcoordinator_a_SOURCES += coordinator/session/command.c coordinator/session/command.h
libcoordinator_a_SOURCES += coordinator/session/command_load.c
libcoordinator_a_SOURCES += coordinator/session/constant_insert.c coordinator/session/constant_insert.h
libcoordinator_a_SOURCES += coordinator/session/instance.c coordinator/session/instance.h
libcoordinator_a_SOURCES += coordinator/session/rerun.c coordinator/session/rerun.h
libcoordinator_a_SOURCES += coordinator/session/rewrite.c coordinator/session/rewrite.h
libcoordinator_a_SOURCES += coordinator/session/run.c coordinator/session/run.h
libcoordinator_a_SOURCES += coordinator/session/session.c coordinator/session/session.h
libcoordinator_a_SOURCES += coordinator/session/session_settings.c coordinator/session/session_settings.h
libcoordinator_a_SOURCES += coordinator/session/session_state.h
libcoordinator_a_SOURCES += coordinator/session/temporary.c coordinator/session/temporary.h
libcoordinator_a_SOURCES += coordinator/session/timeouts.c coordinator/session/timeouts.h
libcoordinator_a_SOURCES += coordinator/session/transactions.c coordinator/session/transactions.h
libcoordinator_a_SOURCES += coordinator/session/upkeep.c coordinator/session/upkeep.h
libcoordinator_a_SOURCES += coordinator/session/verification.c coordinator/session/verification.h

libcoordinator_a_SOURCES += coordinator/session/copy/client_copy.c coordinator/session/copy/client_copy.h
libcoordinator_a_SOURCES += coordinator/session/copy/copy_out.c coordinator/session/copy/copy_out.h
libcoordinator_a_SOURCES += coordinator/session/copy/csv_guesses.c coordinator/session/copy/csv_guesses.h
libcoordinator_a_SOURCES += coordinator/session/copy/csv_outcome.c coordinator/session/copy/csv_outcome.h
libcoordinator_a_SOURCES += coordinator/session/copy/saved_pipes.c coordinator/session/copy/saved_pipes.h

libcoordinator_a_SOURCES += coordinator/session/procedures/function_procedures.c
libcoordinator_a_SOURCES += coordinator/session/procedures/procedure.c coordinator/session/procedures/procedure.h
libcoordinator_a_SOURCES += coordinator/session/procedures/schema_procedures.c
libcoordinator_a_SOURCES += coordinator/session/procedures/setting_procedures.c
libcoordinator_a_SOURCES += coordinator/session/procedures/statistics_procedures.c
libcoordinator_a_SOURCES += coordinator/session/procedures/system_procedures.c
libcoordinator_a_SOURCES += coordinator/session/procedures/transaction_procedures.c

EXTRA_DIST += coordinator/session/README.md
