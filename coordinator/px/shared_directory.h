/* shared_directory.h: whether every host sees the database's directory. */
#pragma once
#include "coordinator/px/dispatch.h"
#include "storage/database.h"

/* Fails, naming a host, if one sees no such directory or another of the same name. */
MUST_CHECK Status shared_directory_check(Cluster *cluster, const Database *database, Error *err);
