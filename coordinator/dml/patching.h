/* patching.h: when an update may keep its rows' ids, and rewrite only the columns that it sets. */
#pragma once
#include "storage/transactions/transaction.h"

/* Sets change->may_patch, and claims the table if it does. */
void change_allow_patches(Transaction *transaction, ChangeNode *change, double estimated_rows);
