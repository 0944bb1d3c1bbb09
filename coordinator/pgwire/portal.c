#include "coordinator/pgwire/portal.h"

#include "common/memory.h"

/* The link that points to the portal, or the list's last. */
static Portal **find_link(Frontend *client, const char *name)
{
    Portal **link = &client->portals;
    while (*link != NULL && strcmp((*link)->name, name) != 0)
        link = &(*link)->next;
    return link;
}

Status portal_find(Frontend *client, const char *name, Portal **out, Error *err)
{
    *out = *find_link(client, name);
    if (*out == NULL)
        return error_set(err, SQLSTATE_UNDEFINED_CURSOR, "cursor \"%s\" does not exist", name);
    if ((*out)->is_running)
        return error_set(err, SQLSTATE_OBJECT_IN_USE, "cursor \"%s\" is running", name);
    return STATUS_OK;
}

static void remove_portal(Frontend *client, Portal **link)
{
    Portal *portal = *link;
    *link = portal->next;
    client->portal_count--;
    if (portal->statement != NULL)
        prepared_release(portal->statement);
    spool_clear(&portal->held.spool);
    buffer_destroy(&portal->held_buffer);
    Arena arena = portal->arena;
    arena_destroy(&arena);
}

void portal_close(Frontend *client, const char *name)
{
    Portal **link = find_link(client, name);
    if (*link != NULL && !(*link)->is_running)
        remove_portal(client, link);
}

void portals_end_transaction(Frontend *client, bool is_committed)
{
    for (Portal **link = &client->portals; *link != NULL;) {
        Portal *portal = *link;
        portal->is_committed |= is_committed && portal->is_holdable;
        if (portal->is_running || portal->is_committed)
            link = &portal->next;
        else
            remove_portal(client, link);
    }
}

void portals_close_all(Frontend *client)
{
    for (Portal *portal = client->portals; portal != NULL; portal = portal->next)
        portal->is_committed = false;
    portals_end_transaction(client, false);
}

Status portal_create(Frontend *client, const char *name, Prepared *statement, Portal **out,
                     Error *err)
{
    if (*name == '\0')
        portal_close(client, "");
    if (*find_link(client, name) != NULL)
        return error_set(err, SQLSTATE_DUPLICATE_CURSOR, "cursor \"%s\" already exists", name);
    if (*name != '\0' && client->portal_count >= FRONTEND_MAX_PORTALS)
        return error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "a connection may have at most %d cursors and portals",
                         FRONTEND_MAX_PORTALS);
    TRY(memory_admit(strlen(name), err));
    Arena arena = {0};
    Portal *portal = *out = ARENA_NEW(&arena, Portal);
    portal->name = arena_string(&arena, name, strlen(name));
    portal->arena = arena;
    portal->statement = statement;
    if (statement != NULL)
        statement->references++;
    portal->held.buffer = &portal->held_buffer;
    portal->held.spool.settings = session_settings(client->session);
    portal->next = client->portals;
    client->portals = portal;
    client->portal_count++;
    return STATUS_OK;
}

Status portal_run_job(Frontend *client, Portal *portal, Job job, Error *err)
{
    job.shape = &portal->shape;
    job.out = job.out != NULL ? job.out : &portal->held;
    portal->has_run = portal->is_running = true;
    Status status = frontend_run(client, &job, &portal->tag, err);
    if (status == STATUS_OK)
        status = outbox_push(&portal->held, err);
    buffer_destroy(&portal->held_buffer);
    portal->is_running = false;
    if (status != STATUS_OK) {
        client->sql = text_copy(&client->arena, client->sql); /* it may be the portal's */
        portal_close(client, portal->name);
    }
    return status;
}

Status portal_run(Frontend *client, Portal *portal, Outbox *out, Error *err)
{
    const Prepared *statement = portal->statement;
    const Job job = {statement->sql, statement->tree, portal->arguments, .out = out};
    return portal_run_job(client, portal, job, err);
}

/* Moves one message to the end of the buffer. A failure adds nothing. */
static Status take_row(Spool *spool, Buffer *out, Error *err)
{
    enum { LENGTH_BYTES = 4 };
    const size_t start = out->length;
    Status status = spool_take(spool, 1 + LENGTH_BYTES, out, err);
    if (status == STATUS_OK) {
        PgMessage header = {.rest = {out->bytes + start + 1, LENGTH_BYTES}};
        status = spool_take(spool, (size_t)message_read_int32(&header) - LENGTH_BYTES, out, err);
    }
    if (status != STATUS_OK)
        out->length = start;
    return status;
}

static Status take_rows(Portal *portal, Fetch *fetch, Buffer *row, Error *err)
{
    enum { HEADER_BYTES = 5 };
    Spool *spool = &portal->held.spool;
    Outbox *out = fetch->out;
    const bool is_direct = out != NULL && data_rows_have_same_formats(&portal->shape, fetch->shape);
    for (; fetch->count < fetch->limit && !spool_is_empty(spool); fetch->count++) {
        row->length = 0;
        TRY(take_row(spool, is_direct ? out->buffer : row, err));
        if (out == NULL)
            continue;
        if (!is_direct)
            TRY(data_rows_convert(out->buffer, &portal->shape, fetch->shape,
                                  text_after((Text){row->bytes, row->length}, HEADER_BYTES), err));
        TRY(outbox_offer(out, err));
    }
    return STATUS_OK;
}

Status portal_fetch(Frontend *client, Portal *portal, Fetch *fetch, Error *err)
{
    if (!portal->has_run)
        TRY(portal_run(client, portal, NULL, err));
    Buffer row = {0};
    const Status status = take_rows(portal, fetch, &row, err);
    buffer_destroy(&row);
    /* It may have stopped within a row. */
    if (status != STATUS_OK) {
        client->sql = text_of("");
        portal_close(client, portal->name);
    }
    return status;
}
