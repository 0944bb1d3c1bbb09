/* temporary_objects.h: the objects of one session's temporary schema. They are in no shared catalog
 * and no log. A transaction adds them to its snapshot, and takes them out again as it commits.
 * Their files are the database's, so after a crash they are removed like any that no log names. */
#pragma once
#include "storage/catalog/catalog.h"

/* A copy of `shared` with the temporary objects, which may be NULL. The caller releases it. */
RETURNS_NONNULL Catalog *catalog_with_temporary(const Catalog *shared, const Catalog *temporary);
/* Moves them from a catalog with one reference to a new one. NULL if there are none. */
Catalog *catalog_take_temporary(Catalog *catalog);
