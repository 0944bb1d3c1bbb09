#include "coordinator/bind/files/csv_sources.h"

CsvSource *csv_sources_find(const CsvSources *sources, uint64_t key)
{
    FOR_EACH (source, &sources->list)
        if ((*source)->key == key)
            return *source;
    return NULL;
}

static size_t facts_bytes(const CsvSource *source)
{
    return source->table.input.columns.count * sizeof(CsvFacts);
}

void csv_sources_add(CsvSources *sources, CsvSource *source)
{
    LIST_APPEND(&sources->arena, &sources->list, source);
    for (size_t index = 0; index < CSV_REMEMBERED_TABLES && !source->table.is_settled; index++) {
        const CsvRemembered *known = &sources->remembered[index];
        if (known->key == source->key && known->facts.length == facts_bytes(source))
            (void)csv_table_settle(&source->table, (const CsvFacts *)known->facts.bytes);
    }
}

void csv_sources_distrust_guesses(CsvSources *sources)
{
    FOR_EACH (source, &sources->list)
        (*source)->settles_first = true;
}

bool csv_sources_settle(CsvSources *sources, CsvSource *source, const CsvFacts *facts)
{
    CsvRemembered *oldest = &sources->remembered[sources->settled_count++ % CSV_REMEMBERED_TABLES];
    oldest->key = source->key;
    oldest->facts.length = 0;
    buffer_append(&oldest->facts, facts, facts_bytes(source));
    return csv_table_settle(&source->table, facts);
}

void csv_sources_end_statement(CsvSources *sources)
{
    arena_destroy(&sources->arena);
    memset(&sources->list, 0, sizeof sources->list);
    sources->upload = (SourceFile){0};
}

void csv_sources_destroy(CsvSources *sources)
{
    csv_sources_end_statement(sources);
    for (size_t index = 0; index < CSV_REMEMBERED_TABLES; index++)
        buffer_destroy(&sources->remembered[index].facts);
}
