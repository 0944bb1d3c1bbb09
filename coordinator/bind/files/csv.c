#include "coordinator/bind/files/csv.h"

#include "common/descriptors.h"
#include "common/hash.h"
#include "common/types/type_rules.h"
#include "coordinator/bind/files/csv_options.h"

#include <sys/stat.h>

static uint64_t mix_string(uint64_t key, const char *string)
{
    return hash_combine(key, string != NULL ? hash_bytes(string, strlen(string)) : 0);
}

static uint64_t mix_names(uint64_t key, const NameList *names)
{
    FOR_EACH (name, names)
        key = mix_string(key, *name);
    return hash_combine(key, names->count);
}

static uint64_t key_of(const AstOptionList *options, const CsvColumnList *targets,
                       const SourceFileList *files)
{
    uint64_t key = 0;
    FOR_EACH (file, files)
        key = hash_combine(mix_string(key, file->name), file->version);
    FOR_EACH (option, options) {
        key = mix_string(mix_string(key, option->name.text), option->value);
        key = mix_names(mix_names(key, &option->keys), &option->items);
    }
    FOR_EACH (target, targets)
        key = mix_string(mix_string(key, target->name), type_name(target->type).text);
    return key;
}

/* Makes it a file that every worker can read, and more than once. */
static Status make_shareable(Binder *binder, CsvSources *sources, SourceFile *file)
{
    struct stat facts;
    const bool is_pipe =
        file->bytes == 0 && stat(file->path, &facts) == 0 && S_ISFIFO(facts.st_mode);
    if (!is_pipe && !path_is_process_local(file->path))
        return STATUS_OK;
    return sources->save_pipe(sources->context, file, binder->err);
}

static Status gather_files(Binder *binder, CsvSources *sources, const FileRead *read,
                           SourceFileList *out)
{
    if (read->files.count == 0 && sources->upload.path != NULL)
        LIST_APPEND(binder->arena, out, sources->upload);
    LIST_EXTEND(binder->arena, out, &read->files);
    FOR_EACH (file, out)
        TRY(make_shareable(binder, sources, file));
    return STATUS_OK;
}

static const char *keep(Arena *arena, const char *string)
{
    return string != NULL ? arena_string(arena, string, strlen(string)) : NULL;
}

/* What the table will refer to must outlast this binding. */
static void move_to_arena(Arena *arena, CsvRequest *request, SourceFileList *files)
{
    CsvRules *rules = &request->rules;
    const NameList markers = rules->null_texts;
    rules->null_texts = (NameList){0};
    FOR_EACH (marker, &markers)
        LIST_APPEND(arena, &rules->null_texts, keep(arena, *marker));
    rules->encoding = keep(arena, rules->encoding);
    rules->date_format = keep(arena, rules->date_format);
    rules->timestamp_format = keep(arena, rules->timestamp_format);
    FOR_EACH (target, &request->targets)
        target->name = keep(arena, target->name);
    FOR_EACH (file, files) {
        file->path = keep(arena, file->path);
        file->name = keep(arena, file->name);
    }
}

static Status take_request(Binder *binder, CsvSources *sources, const FileRead *read,
                           CsvRequest *request, CsvSource *source)
{
    for (size_t index = 0; read->targets != NULL && index < read->targets->count; index++) {
        const TableColumn *target = &read->targets->items[index];
        LIST_APPEND(binder->arena, &request->targets,
                    (CsvColumn){target->name, target->type, .is_required = target->is_required});
    }
    if (read->files.count > 0)
        TRY(bind_csv_options(read, request, source));
    else
        TRY(bind_client_csv_options(read, request, source, &sources->client_dialect));
    /* A mistyped option is the likely cause of whatever the files would then be refused for. */
    return file_options_finish(read->options, read->is_text_format ? "text" : "csv");
}

static Status find_source(Binder *binder, CsvSources *sources, const FileRead *read,
                          CsvSource **out)
{
    AstOptionList all = {0};
    LIST_EXTEND(binder->arena, &all, &read->options->left);
    CsvRequest request = {0};
    CsvSource source = {0};
    SourceFileList files = {0};
    TRY(take_request(binder, sources, read, &request, &source));
    TRY(gather_files(binder, sources, read, &files));
    source.key = key_of(&all, &request.targets, &files);
    *out = csv_sources_find(sources, source.key);
    if (*out != NULL)
        return STATUS_OK;
    move_to_arena(&sources->arena, &request, &files);
    source.rejects_table = keep(&sources->arena, source.rejects_table);
    *out = arena_copy(&sources->arena, &source, sizeof source);
    TRY(csv_table_open(&sources->arena, &request, &files, &(*out)->table, binder->err));
    csv_sources_add(sources, *out);
    return STATUS_OK;
}

PlanNode *make_csv_node(Binder *binder, CsvSource *source, CsvPurpose purpose)
{
    PlanNode *node = plan_node_new(binder->plan, PLAN_CSV, NULL, NULL);
    node->csv = (CsvNode){.input = &source->table.input, .purpose = purpose, .source = source};
    return node;
}

static bool some_file_lacks(const CsvInput *input, size_t ordinal)
{
    FOR_EACH (layout, &input->layouts)
        if (layout->fields.items[ordinal] == CSV_NO_FIELD)
            return true;
    return false;
}

Status bind_csv_read(Binder *binder, const FileRead *read, FileRows *out)
{
    CsvSource *source;
    TRY(find_source(binder, binder->catalog->csv_sources, read, &source));
    PlanNode *node = make_csv_node(binder, source, CSV_GIVES_ROWS);
    out->relation.node = node;
    const CsvColumnList *columns = &source->table.input.columns;
    TRY(limit_columns(binder, columns->count, read->position));
    for (size_t ordinal = 0; ordinal < columns->count; ordinal++) {
        const char *name = keep(binder->arena, columns->items[ordinal].name);
        const ColumnId column = plan_add_column(binder->plan, name, columns->items[ordinal].type);
        LIST_APPEND(binder->arena, &node->csv.columns, column);
        if (csv_table_has_column(&source->table, ordinal))
            LIST_APPEND(binder->arena, &out->relation.columns,
                        (NamedColumn){.name = name, .column = column});
        else
            columns->items[ordinal].is_required = false; /* it gets its default */
        if (some_file_lacks(&source->table.input, ordinal))
            LIST_APPEND(binder->arena, &out->partial_columns, column);
    }
    out->file_name = plan_add_column(binder->plan, "filename", type_of(TYPE_TEXT));
    LIST_APPEND(binder->arena, &node->csv.columns, out->file_name);
    return STATUS_OK;
}
