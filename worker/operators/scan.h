/* scan.h: what the step above a scan may ask of it. */
#pragma once
#include "worker/operator.h"

/* The Parquet file that this server's last batch came from, or NULL if the scan reads a table. */
const char *scan_file_name(const Operator *op, const Server *server);
