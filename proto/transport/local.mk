libproto_a_SOURCES += proto/transport/doorbell.c proto/transport/doorbell.h
libproto_a_SOURCES += proto/transport/launcher.c proto/transport/launcher.h
libproto_a_SOURCES += proto/transport/message.c proto/transport/message.h
libproto_a_SOURCES += proto/transport/mpi_link.c proto/transport/mpi_link.h
libproto_a_SOURCES += proto/transport/transport.c proto/transport/transport.h
