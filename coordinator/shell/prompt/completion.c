#include "coordinator/shell/prompt/completion.h"

#include "common/spelling.h"
#include "common/types/scanner.h"
#include "common/types/utf8.h"
#include "coordinator/shell/backslash.h"
#include "coordinator/shell/prompt/vocabulary.h"
#include "coordinator/sql/identifiers.h"
#include "coordinator/sql/parser.h"

#include <stdlib.h>

static const char before_relations[] = "from|join|into|update|table|view|copy|truncate|describe|"
                                       "references|vacuum";
static const char before_parameters[] = "set|show|reset";

typedef struct Completer {
    Arena *arena;
    const CompletionRequest *request;
    Text before;    /* all of the input up to the typed word */
    NameList words; /* the rest of the input's names, as the catalog has them */
    size_t words_before;
    Completion found;
} Completer;

static bool is_word_byte(char byte)
{
    return scan_is_letter(byte) || scan_is_digit(byte) || (byte & 0x80) != 0 || byte == '_' ||
           byte == '$' || byte == '#';
}

static bool is_not_space(char byte)
{
    return !scan_is_space(byte);
}

static bool is_not_quote(char byte)
{
    return byte != '\'' && byte != '"';
}

static bool ends_with(Text text, const char *end)
{
    return text.length >= strlen(end) &&
           text_equal(text_after(text, text.length - strlen(end)), text_of(end));
}

/* The typed word is the run of such bytes before the cursor, and `extra` more. */
static void take_typed(Completer *completer, bool (*belongs)(char), size_t extra)
{
    const CompletionRequest *request = completer->request;
    size_t start = request->cursor;
    while (start > 0 && belongs(request->input.bytes[start - 1]))
        start--;
    start -= MIN(extra, start);
    completer->before = (Text){request->input.bytes, start};
    completer->found.typed = (Text){request->input.bytes + start, request->cursor - start};
}

static void add_words(Completer *completer, Text text)
{
    while (text.length > 0) {
        const char *quote =
            text.bytes[0] == '"' ? memchr(text.bytes + 1, '"', text.length - 1) : NULL;
        size_t length = quote != NULL ? (size_t)(quote - text.bytes) + 1 : 0;
        while (quote == NULL && length < text.length && is_word_byte(text.bytes[length]))
            length++;
        if (length > 0)
            LIST_APPEND(completer->arena, &completer->words,
                        identifier_split(completer->arena, (Text){text.bytes, length}).items[0]);
        text = text_after(text, MAX(length, (size_t)1));
    }
}

/* That many words before the typed one; empty if there is none. */
static const char *word_back(const Completer *completer, size_t distance)
{
    return distance <= completer->words_before
               ? completer->words.items[completer->words_before - distance]
               : "";
}

static bool starts_in_any_case(const char *name, Text start)
{
    return strncasecmp(name, start.bytes, start.length) == 0;
}

/* A name that needs no quotes is written in capitals if the typed word is. */
static void offer(Completer *completer, NameList names)
{
    Arena *arena = completer->arena;
    const Text typed = completer->found.typed;
    const bool is_upper =
        text_equal(utf8_upper(arena, typed), typed) && !text_equal(utf8_lower(arena, typed), typed);
    FOR_EACH (name, &names) {
        const bool is_quoted = **name == '"';
        if (!starts_in_any_case(*name, typed) &&
            !(is_quoted && starts_in_any_case(*name + 1, typed)))
            continue;
        const Text shown =
            is_upper && !is_quoted ? utf8_upper(arena, text_of(*name)) : text_of(*name);
        LIST_APPEND(arena, &completer->found.candidates,
                    arena_string(arena, shown.bytes, shown.length));
    }
}

static void offer_exactly(Completer *completer, NameList names)
{
    FOR_EACH (name, &names)
        if (text_starts_with(text_of(*name), completer->found.typed))
            LIST_APPEND(completer->arena, &completer->found.candidates, *name);
}

static void offer_files(Completer *completer)
{
    const Text typed = completer->found.typed;
    offer_exactly(completer,
                  vocabulary_files(completer->arena,
                                   arena_string(completer->arena, typed.bytes, typed.length)));
}

static void offer_variables(Completer *completer)
{
    NameList names = {0};
    FOR_EACH (variable, completer->request->variables)
        LIST_APPEND(completer->arena, &names, variable->name);
    offer_exactly(completer, names);
}

/* The system's many views are offered only where none of the user's relations fits. */
static void offer_relations(Completer *completer)
{
    Session *session = completer->request->session;
    const char *schema = ends_with(completer->before, ".") ? word_back(completer, 1) : NULL;
    offer(completer, vocabulary_relations(session, completer->arena, schema, false));
    if (completer->found.candidates.count == 0 && completer->found.typed.length > 0)
        offer(completer, vocabulary_relations(session, completer->arena, schema, true));
}

/* After a dot. The name before it is a relation's, or else an alias that follows one's somewhere.
 */
static void offer_members(Completer *completer)
{
    const char *owner = word_back(completer, 1);
    const NameList *words = &completer->words;
    NameList relations = {0};
    LIST_APPEND(completer->arena, &relations, owner);
    for (size_t index = 1; index < words->count; index++) {
        const bool follows_as = index > 1 && strcmp(words->items[index - 1], "as") == 0;
        if (strcmp(words->items[index], owner) == 0 && index + 1 != completer->words_before)
            LIST_APPEND(completer->arena, &relations, words->items[index - (follows_as ? 2 : 1)]);
    }
    offer_relations(completer);
    offer(completer, vocabulary_columns(completer->request->session, completer->arena, &relations));
}

/* The columns are those of the relations that the statement names, if it has come so far. */
static void offer_expression(Completer *completer)
{
    Session *session = completer->request->session;
    Arena *arena = completer->arena;
    const NameList columns = vocabulary_columns(session, arena, &completer->words);
    offer(completer, columns.count > 0 ? columns : vocabulary_all_columns(session, arena));
    if (completer->found.typed.length == 0)
        return;
    offer(completer, vocabulary_relations(session, arena, NULL, false));
    offer(completer, vocabulary_keywords(arena));
    offer(completer, vocabulary_functions(session, arena));
}

static void take_words(Completer *completer)
{
    add_words(completer, completer->before);
    completer->words_before = completer->words.count;
    add_words(completer, text_after(completer->request->input, completer->request->cursor));
}

static void complete_word(Completer *completer)
{
    take_words(completer);
    const char *previous = word_back(completer, 1);
    const Text earlier = scan_trim(completer->before);
    const bool follows_word = earlier.length > 0 && is_word_byte(earlier.bytes[earlier.length - 1]);
    const bool sets_columns = names_have(&completer->words, "update");
    if (ends_with(completer->before, ":") && !ends_with(completer->before, "::"))
        offer_variables(completer);
    else if (ends_with(completer->before, "."))
        offer_members(completer);
    else if (completer->words_before == 0)
        offer(completer, vocabulary_keywords(completer->arena));
    else if (follows_word && spellings_have(before_relations, previous))
        offer_relations(completer);
    else if (follows_word && spellings_have(before_parameters, previous) && !sets_columns)
        offer(completer, vocabulary_parameters(completer->arena));
    else
        offer_expression(completer);
}

static void complete_statement(Completer *completer)
{
    const CompletionRequest *request = completer->request;
    ScriptSplitter splitter = {0};
    (void)script_next_statement(&splitter, (Text){request->input.bytes, request->cursor});
    if (splitter.closer == '\'' || splitter.closer == '"') {
        take_typed(completer, is_not_quote, 0);
        const char opening[] = {':', splitter.closer, '\0'};
        if (ends_with(completer->before, opening)) {
            offer_variables(completer);
        } else if (splitter.closer == '\'') {
            offer_files(completer);
        } else {
            take_typed(completer, is_not_quote, 1);
            complete_word(completer);
        }
    } else if (splitter.closer == 0 && splitter.comment_depth == 0) {
        take_typed(completer, is_word_byte, 0);
        complete_word(completer);
    }
}

static void complete_command(Completer *completer)
{
    take_typed(completer, is_not_space, 0);
    const Text name = scan_trim(completer->before);
    const ArgumentKind kind = backslash_argument_kind(name);
    if (name.length == 0) {
        offer_exactly(completer, backslash_names(completer->arena));
    } else if (kind == ARGUMENT_FILE) {
        offer_files(completer);
    } else if (kind == ARGUMENT_FUNCTION) {
        offer(completer, vocabulary_functions(completer->request->session, completer->arena));
    } else if (kind == ARGUMENT_RELATION) {
        if (!text_starts_with(completer->found.typed, text_of("\"")))
            take_typed(completer, is_word_byte, 0);
        take_words(completer);
        offer_relations(completer);
    }
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static void sort_and_drop_repeats(NameList *names)
{
    if (names->count == 0)
        return;
    qsort(names->items, names->count, sizeof *names->items, compare_names);
    size_t kept = 1;
    FOR_EACH (name, names)
        if (strcmp(*name, names->items[kept - 1]) != 0)
            names->items[kept++] = *name;
    names->count = kept;
}

/* Leaves out the statements that end before the cursor. */
static CompletionRequest narrow_to_statement(CompletionRequest request)
{
    for (;;) {
        const size_t length = script_next_statement(&(ScriptSplitter){0},
                                                    (Text){request.input.bytes, request.cursor});
        if (length == 0)
            return request;
        request.input = text_after(request.input, length);
        request.cursor -= length;
    }
}

Completion completion_find(Arena *arena, const CompletionRequest *request)
{
    const CompletionRequest own = narrow_to_statement(*request);
    Completer completer = {.arena = arena, .request = &own, .found.typed = text_of("")};
    if (text_starts_with(scan_trim(own.input), text_of("\\")))
        complete_command(&completer);
    else
        complete_statement(&completer);
    sort_and_drop_repeats(&completer.found.candidates);
    return completer.found;
}
