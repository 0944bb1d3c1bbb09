#include "coordinator/sql/ddl/alterations.h"

#include "coordinator/sql/ddl/attributes.h"
#include "coordinator/sql/ddl/columns.h"

/* `read` takes what follows the words, and may be NULL. The first form that fits wins. */
typedef struct Form {
    const char *words;
    AstAlterationKind kind;
    void (*read)(TokenReader *reader, AstAlteration *alteration);
} Form;

bool accept_cascade(TokenReader *reader)
{
    return !reader_accept(reader, "restrict") &&
           (reader_accept(reader, "cascade constraints") || reader_accept(reader, "cascade"));
}

void accept_storage_fate(TokenReader *reader)
{
    reader_accept(reader, "drop|reuse storage");
}

static void read_subject(TokenReader *reader, AstAlteration *alteration)
{
    LIST_APPEND(reader->parser->arena, &alteration->names, read_name(reader));
}

static void read_subjects(TokenReader *reader, AstAlteration *alteration)
{
    alteration->names = read_names(reader);
}

static void read_truncated(TokenReader *reader, AstAlteration *alteration)
{
    read_subjects(reader, alteration);
    accept_storage_fate(reader);
}

static void read_additions(TokenReader *reader, AstAlteration *alteration)
{
    reader_accept(reader, "column");
    alteration->is_conditional = reader_accept(reader, "if not exists");
    const bool is_list = reader_accept(reader, "(");
    do
        read_table_element(reader, &alteration->columns, &alteration->constraints);
    while (is_list && reader_accept(reader, ","));
    if (is_list)
        reader_expect(reader, ")");
}

static void read_modifications(TokenReader *reader, AstAlteration *alteration)
{
    const bool is_list = reader_accept(reader, "(");
    do {
        AstColumnDefinition column = {.name = read_name(reader)};
        const size_t start = reader->next;
        if (sees_type(reader))
            column.type = read_type(reader);
        read_column_clauses(reader, &column, &alteration->constraints);
        if (reader->next == start)
            reader_fail(reader);
        LIST_APPEND(reader->parser->arena, &alteration->columns, column);
    } while (is_list && reader_accept(reader, ","));
    if (is_list)
        reader_expect(reader, ")");
}

static void read_column_change(TokenReader *reader, AstAlteration *alteration)
{
    reader_accept(reader, "column");
    AstColumnDefinition column = {.name = read_name(reader)};
    if (reader_accept(reader, "set default")) {
        column.default_value = read_expr(reader);
    } else if (reader_accept(reader, "drop default")) {
        column.drops_default = true;
    } else if (reader_accept(reader, "set not null")) {
        column.is_required = true;
    } else if (reader_accept(reader, "drop not null")) {
        column.is_nullable = true;
    } else {
        reader_accept(reader, "set data");
        reader_expect(reader, "type");
        column.type = read_type(reader);
        if (reader_accept(reader, "using"))
            column.conversion = read_expr(reader).expr;
    }
    LIST_APPEND(reader->parser->arena, &alteration->columns, column);
}

static void read_cascade(TokenReader *reader, AstAlteration *alteration)
{
    alteration->cascades = accept_cascade(reader);
}

static void read_dropped(TokenReader *reader, AstAlteration *alteration)
{
    alteration->is_conditional = reader_accept(reader, "if exists");
    if (alteration->kind == AST_ALTER_DROP_COLUMNS && reader_sees(reader, "("))
        alteration->names = read_names_in_parentheses(reader);
    else
        read_subject(reader, alteration);
    read_cascade(reader, alteration);
}

static void read_new_name(TokenReader *reader, AstAlteration *alteration)
{
    alteration->new_name = read_name(reader);
}

static void read_renaming(TokenReader *reader, AstAlteration *alteration)
{
    read_subject(reader, alteration);
    reader_expect(reader, "to");
    read_new_name(reader, alteration);
}

static void read_new_partition(TokenReader *reader, AstAlteration *alteration)
{
    LIST_APPEND(reader->parser->arena, &alteration->partitions, read_partition(reader));
}

/* The word PARTITION, which chose the form, begins the partition too. */
static void read_added_partition(TokenReader *reader, AstAlteration *alteration)
{
    reader->next--;
    read_new_partition(reader, alteration);
}

static void read_split(TokenReader *reader, AstAlteration *alteration)
{
    read_subject(reader, alteration);
    AstPartition lower = {0};
    const bool is_range = reader_accept(reader, "at");
    if (!is_range)
        reader_expect(reader, "values");
    read_partition_values(reader, is_range ? AST_BOUND_LESS_THAN : AST_BOUND_LIST, &lower);
    reader_expect(reader, "into");
    alteration->partitions = read_partitions(reader);
    AstPartition *halves = alteration->partitions.items;
    if (alteration->partitions.count != 2 || halves[0].bound != AST_BOUND_NONE ||
        halves[1].bound != AST_BOUND_NONE)
        parser_fail(reader->parser, halves[0].position, SQLSTATE_SYNTAX_ERROR,
                    "a partition is split into two, which have no VALUES of their own");
    halves[0].bound = lower.bound;
    halves[0].values = lower.values;
}

static void read_merge(TokenReader *reader, AstAlteration *alteration)
{
    read_subjects(reader, alteration);
    reader_expect(reader, "into");
    read_new_partition(reader, alteration);
}

static void read_exchange(TokenReader *reader, AstAlteration *alteration)
{
    read_subject(reader, alteration);
    reader_expect(reader, "with table");
    alteration->other_table = read_object_name(reader);
    /* Indexes are kept usable either way. */
    if (!reader_accept(reader, "excluding indexes"))
        reader_accept(reader, "including indexes");
    alteration->skips_validation =
        !reader_accept(reader, "with validation") && reader_accept(reader, "without validation");
}

static void read_unusable_partition(TokenReader *reader, AstAlteration *alteration)
{
    read_subject(reader, alteration);
    reader_expect(reader, "unusable");
}

static const Form table_forms[] = {
    {"add partition", AST_ALTER_ADD_PARTITION, read_added_partition},
    {"add", AST_ALTER_ADD, read_additions},
    {"alter", AST_ALTER_MODIFY, read_column_change},
    {"drop constraint", AST_ALTER_DROP_CONSTRAINT, read_dropped},
    {"drop partition|partitions", AST_ALTER_DROP_PARTITION, read_subjects},
    {"drop primary key", AST_ALTER_DROP_CONSTRAINT, read_cascade},
    {"drop column", AST_ALTER_DROP_COLUMNS, read_dropped},
    {"drop", AST_ALTER_DROP_COLUMNS, read_dropped},
    {"enable row movement", AST_ALTER_ATTRIBUTES, NULL}, /* which is never disabled */
    {"exchange partition", AST_ALTER_EXCHANGE_PARTITION, read_exchange},
    {"merge partitions", AST_ALTER_MERGE_PARTITIONS, read_merge},
    {"modify", AST_ALTER_MODIFY, read_modifications},
    {"move partition", AST_ALTER_MOVE, read_subject},
    {"move", AST_ALTER_MOVE, NULL},
    {"rename to", AST_ALTER_RENAME, read_new_name},
    {"rename constraint", AST_ALTER_RENAME_CONSTRAINT, read_renaming},
    {"rename partition", AST_ALTER_RENAME_PARTITION, read_renaming},
    {"rename column", AST_ALTER_RENAME_COLUMN, read_renaming},
    {"rename", AST_ALTER_RENAME_COLUMN, read_renaming},
    {"split partition", AST_ALTER_SPLIT_PARTITION, read_split},
    {"truncate partition|partitions", AST_ALTER_TRUNCATE_PARTITION, read_truncated},
    {0},
};

static const Form index_forms[] = {
    {"modify partition", AST_ALTER_UNUSABLE, read_unusable_partition},
    {"rebuild partition", AST_ALTER_REBUILD, read_subject},
    {"rebuild", AST_ALTER_REBUILD, NULL},
    {"rename to", AST_ALTER_RENAME, read_new_name},
    {"unusable", AST_ALTER_UNUSABLE, NULL},
    {0},
};

static bool accept_index_upkeep(TokenReader *reader, AstAlteration *alteration)
{
    if (reader_accept(reader, "invalidate"))
        alteration->invalidates_indexes = true;
    else if (!reader_accept(reader, "update"))
        return false;
    reader_accept(reader, "global");
    reader_expect(reader, "indexes");
    return true;
}

/* Readers and writers go on during every operation, so ONLINE asks for nothing more. */
static void read_operation_clauses(TokenReader *reader, AstAlteration *alteration)
{
    while (accept_attribute(reader) || accept_index_upkeep(reader, alteration) ||
           reader_accept(reader, "online"))
        continue;
}

static AstAlterationKind read_alteration(TokenReader *reader, const Form *forms)
{
    AstAlteration alteration = {.kind = AST_ALTER_ATTRIBUTES,
                                .position = reader_peek(reader)->position};
    const Form *form = forms;
    while (form->words != NULL && !reader_accept(reader, form->words))
        form++;
    if (form->words != NULL)
        alteration.kind = form->kind;
    else if (!accept_attributes(reader))
        reader_fail(reader);
    if (form->read != NULL)
        form->read(reader, &alteration);
    if (alteration.kind >= AST_ALTER_MOVE && alteration.kind <= AST_ALTER_REBUILD)
        read_operation_clauses(reader, &alteration);
    LIST_APPEND(reader->parser->arena, &reader->parser->statement->ddl.alterations, alteration);
    return alteration.kind;
}

/* A new degree alone needs no binding. */
static void make_degree_call(Parser *parser)
{
    AstStatement *statement = parser->statement;
    const AstAttributes *others = &statement->ddl.attributes;
    if (others->tablespace.text != NULL || others->logging != AST_LOGGING_ABSENT ||
        others->storage.position != 0 || statement->is_conditional || statement->degree == NULL)
        return;
    statement->kind = AST_STATEMENT_CALL;
    LIST_APPEND(parser->arena, &statement->options,
                (AstOption){{.text = "table"}, .value = statement->name.text});
    LIST_APPEND(parser->arena, &statement->options,
                (AstOption){{.text = "degree"}, .value = statement->degree});
    LIST_APPEND(parser->arena, &statement->options,
                (AstOption){{.text = "schema"}, .value = statement->name.schema});
    statement->name.text = "alter table parallel";
}

void read_table_alterations(TokenReader *reader)
{
    if (reader_sees(reader, "set schema"))
        parser_refuse(reader->parser, reader_peek(reader)->position, "moving to another schema");
    if (reader_sees(reader, "disable row movement"))
        parser_refuse(reader->parser, reader_peek(reader)->position, "DISABLE ROW MOVEMENT");
    const AstAlterationKind first = read_alteration(reader, table_forms);
    if (first == AST_ALTER_ATTRIBUTES)
        make_degree_call(reader->parser);
    while (first <= AST_ALTER_DROP_CONSTRAINT && reader_accept(reader, ",")) {
        const int32_t position = reader_peek(reader)->position;
        if (read_alteration(reader, table_forms) > AST_ALTER_DROP_CONSTRAINT)
            parser_fail(reader->parser, position, SQLSTATE_SYNTAX_ERROR,
                        "this alteration needs a statement of its own");
    }
}

void read_index_alteration(TokenReader *reader)
{
    read_alteration(reader, index_forms);
}
