/* calibration.h: what DBMS_RESOURCE_MANAGER.CALIBRATE_IO has found out about the storage. */
#pragma once
#include "coordinator/px/parallel_request.h"
#include "storage/transactions/transaction.h"

IoRates calibration_rates(Transaction *transaction);
