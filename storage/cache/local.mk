libstorage_a_SOURCES += storage/cache/cache_policy.c storage/cache/cache_policy.h
libstorage_a_SOURCES += storage/cache/extent_cache.c storage/cache/extent_cache.h
