/* prepared.h: statements that a client has had parsed. Each is planned anew whenever it runs. */
#pragma once
#include "coordinator/pgwire/frontend.h"

enum { FRONTEND_MAX_STATEMENTS = 4096 };

struct Prepared {
    Arena arena; /* holds this too */
    Prepared *next;
    size_t references; /* from the client's list and from portals */
    const char *name;
    Text sql;
    const AstStatement *tree;
    size_t parameter_count;
    Type *declared_types; /* TYPE_NULL where the client named none */
    uint32_t *oids;       /* as declared, or else as inferred */
    ResultColumns columns;
};

typedef struct ParseRequest {
    const char *name;
    Text sql;
    size_t oid_count;
    const uint32_t *oids;
} ParseRequest;

/* The statement with the empty name is replaced; any other name must be new. */
MUST_CHECK Status prepared_create(Frontend *client, const ParseRequest *request, Error *err);
MUST_CHECK Status prepared_find(Frontend *client, const char *name, Prepared **out, Error *err);
/* These free the name, if it is in use. Portals keep their statements. */
void prepared_close(Frontend *client, const char *name);
void prepared_close_all(Frontend *client);
void prepared_release(Prepared *statement);

/* A copy in the arena that refers to nothing else. */
ResultColumns result_columns_copy(Arena *arena, ResultColumns columns);
