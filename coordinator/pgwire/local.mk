libcoordinator_a_SOURCES += coordinator/pgwire/connection.h
libcoordinator_a_SOURCES += coordinator/pgwire/message.h
