/* queries.h: the messages that carry statements. Each function answers one, short of an error and
 * of ReadyForQuery. */
#pragma once
#include "coordinator/pgwire/frontend.h"

MUST_CHECK Status simple_query(Frontend *client, PgMessage *message, Error *err);

MUST_CHECK Status extended_parse(Frontend *client, PgMessage *message, Error *err);
MUST_CHECK Status extended_bind(Frontend *client, PgMessage *message, Error *err);
MUST_CHECK Status extended_describe(Frontend *client, PgMessage *message, Error *err);
MUST_CHECK Status extended_execute(Frontend *client, PgMessage *message, Error *err);
MUST_CHECK Status extended_close(Frontend *client, PgMessage *message, Error *err);
