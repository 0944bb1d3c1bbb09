libcoordinator_a_SOURCES += coordinator/views/views.c coordinator/views/views.h
libcoordinator_a_SOURCES += coordinator/views/session_views.c coordinator/views/view.h
libcoordinator_a_SOURCES += coordinator/views/dictionary_views.c
libcoordinator_a_SOURCES += coordinator/views/catalog_view.c coordinator/views/catalog_view.h
libcoordinator_a_SOURCES += coordinator/views/relations.c coordinator/views/relations.h
libcoordinator_a_SOURCES += coordinator/views/information_schema.c coordinator/views/pg_empty.c
libcoordinator_a_SOURCES += coordinator/views/pg_relations.c coordinator/views/pg_server.c
libcoordinator_a_SOURCES += coordinator/views/pg_type_views.c
