libcoordinator_a_SOURCES += coordinator/pgwire/client_commands.c coordinator/pgwire/client_commands.h
libcoordinator_a_SOURCES += coordinator/pgwire/client_thread.c coordinator/pgwire/client_thread.h
libcoordinator_a_SOURCES += coordinator/pgwire/connection.c coordinator/pgwire/connection.h
libcoordinator_a_SOURCES += coordinator/pgwire/extended_query.c
libcoordinator_a_SOURCES += coordinator/pgwire/frontend.c coordinator/pgwire/frontend.h
libcoordinator_a_SOURCES += coordinator/pgwire/message.c coordinator/pgwire/message.h
libcoordinator_a_SOURCES += coordinator/pgwire/outbox.c coordinator/pgwire/outbox.h
libcoordinator_a_SOURCES += coordinator/pgwire/portal.c coordinator/pgwire/portal.h
libcoordinator_a_SOURCES += coordinator/pgwire/prepared.c coordinator/pgwire/prepared.h
libcoordinator_a_SOURCES += coordinator/pgwire/protocol.c coordinator/pgwire/protocol.h
libcoordinator_a_SOURCES += coordinator/pgwire/queries.h
libcoordinator_a_SOURCES += coordinator/pgwire/simple_query.c
libcoordinator_a_SOURCES += coordinator/pgwire/spool.c coordinator/pgwire/spool.h

libcoordinator_a_SOURCES += coordinator/pgwire/access/acceptor.c coordinator/pgwire/access/acceptor.h
libcoordinator_a_SOURCES += coordinator/pgwire/access/connection_files.c coordinator/pgwire/access/connection_files.h
libcoordinator_a_SOURCES += coordinator/pgwire/access/credentials.c coordinator/pgwire/access/credentials.h
libcoordinator_a_SOURCES += coordinator/pgwire/access/listeners.c coordinator/pgwire/access/listeners.h
libcoordinator_a_SOURCES += coordinator/pgwire/access/scram.c coordinator/pgwire/access/scram.h
libcoordinator_a_SOURCES += coordinator/pgwire/access/startup.c coordinator/pgwire/access/startup.h

libcoordinator_a_SOURCES += coordinator/pgwire/values/data_rows.c coordinator/pgwire/values/data_rows.h
libcoordinator_a_SOURCES += coordinator/pgwire/values/pg_numeric.c coordinator/pgwire/values/pg_numeric.h
libcoordinator_a_SOURCES += coordinator/pgwire/values/pg_types.c coordinator/pgwire/values/pg_types.h
libcoordinator_a_SOURCES += coordinator/pgwire/values/pg_values.c coordinator/pgwire/values/pg_values.h
