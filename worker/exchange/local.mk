libworker_a_SOURCES += worker/exchange/all_gather.c worker/exchange/all_gather.h
libworker_a_SOURCES += worker/exchange/all_reduce.c worker/exchange/all_reduce.h
libworker_a_SOURCES += worker/exchange/compressor.c worker/exchange/compressor.h
libworker_a_SOURCES += worker/exchange/exchange.c worker/exchange/exchange.h
libworker_a_SOURCES += worker/exchange/key_sample.c worker/exchange/key_sample.h
libworker_a_SOURCES += worker/exchange/lending.c worker/exchange/lending.h
libworker_a_SOURCES += worker/exchange/pairing.c worker/exchange/pairing.h
libworker_a_SOURCES += worker/exchange/parts.c worker/exchange/parts.h
libworker_a_SOURCES += worker/exchange/peer_link.c worker/exchange/peer_link.h
libworker_a_SOURCES += worker/exchange/producer.c worker/exchange/producer.h
libworker_a_SOURCES += worker/exchange/ranger.c worker/exchange/ranger.h
libworker_a_SOURCES += worker/exchange/receive.c worker/exchange/receive.h
libworker_a_SOURCES += worker/exchange/result.c
libworker_a_SOURCES += worker/exchange/routing.c worker/exchange/routing.h
libworker_a_SOURCES += worker/exchange/send.c
libworker_a_SOURCES += worker/exchange/table_queue.c worker/exchange/table_queue.h

EXTRA_DIST += worker/exchange/README.md
