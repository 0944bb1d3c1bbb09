/* drop_view.h: DROP VIEW ... CASCADE. */
#pragma once
#include "coordinator/session/command.h"

/* Drops the bound view, and every view that reads it, however indirectly. */
void drop_view_and_readers(const Command *command);
