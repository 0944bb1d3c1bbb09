/* alterations.h: what follows the name in ALTER TABLE and ALTER INDEX. */
#pragma once
#include "coordinator/sql/token_reader.h"

void read_table_alterations(TokenReader *reader);
void read_index_alteration(TokenReader *reader);
/* CASCADE [CONSTRAINTS] or RESTRICT. Returns whether it was the first. */
bool accept_cascade(TokenReader *reader);
/* DROP STORAGE or REUSE STORAGE. Files are never written again, so both free them. */
void accept_storage_fate(TokenReader *reader);
