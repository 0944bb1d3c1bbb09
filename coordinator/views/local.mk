libcoordinator_a_SOURCES += coordinator/views/catalog_view.c coordinator/views/catalog_view.h
libcoordinator_a_SOURCES += coordinator/views/constraints.c coordinator/views/constraints.h
libcoordinator_a_SOURCES += coordinator/views/owners.c coordinator/views/owners.h
libcoordinator_a_SOURCES += coordinator/views/relations.c coordinator/views/relations.h
libcoordinator_a_SOURCES += coordinator/views/view.c coordinator/views/view.h
libcoordinator_a_SOURCES += coordinator/views/views.c coordinator/views/views.h

libcoordinator_a_SOURCES += coordinator/views/dictionary/constraint_views.c
libcoordinator_a_SOURCES += coordinator/views/dictionary/dictionary_views.c
libcoordinator_a_SOURCES += coordinator/views/dictionary/function_views.c
libcoordinator_a_SOURCES += coordinator/views/dictionary/listing_views.c
libcoordinator_a_SOURCES += coordinator/views/dictionary/object_views.c
libcoordinator_a_SOURCES += coordinator/views/dictionary/partition_views.c coordinator/views/dictionary/partition_views.h
libcoordinator_a_SOURCES += coordinator/views/dictionary/space_views.c coordinator/views/dictionary/space_views.h

libcoordinator_a_SOURCES += coordinator/views/dynamic/counter_views.c
libcoordinator_a_SOURCES += coordinator/views/dynamic/process_views.c
libcoordinator_a_SOURCES += coordinator/views/dynamic/progress_views.c
libcoordinator_a_SOURCES += coordinator/views/dynamic/session_views.c
libcoordinator_a_SOURCES += coordinator/views/dynamic/statement_views.c

libcoordinator_a_SOURCES += coordinator/views/postgres/information_schema.c
libcoordinator_a_SOURCES += coordinator/views/postgres/pg_constraints.c
libcoordinator_a_SOURCES += coordinator/views/postgres/pg_empty.c
libcoordinator_a_SOURCES += coordinator/views/postgres/pg_relations.c
libcoordinator_a_SOURCES += coordinator/views/postgres/pg_server.c
libcoordinator_a_SOURCES += coordinator/views/postgres/pg_type_views.c
