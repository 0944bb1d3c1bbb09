libproto_a_SOURCES += proto/transport/message.h proto/transport/transport.h
