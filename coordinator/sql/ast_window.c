#include "coordinator/sql/ast_window.h"

#include "coordinator/sql/ast_build.h"

static bool is_word(const AstExpr *operand, const char *word)
{
    return operand->kind == AST_COLUMN && operand->qualifier.text == NULL &&
           !operand->name.is_quoted && strcmp(operand->name.text, word) == 0;
}

AstFrame ast_frame_start(Parser *parser, AstExpr *operand, AstName word)
{
    AstFrame frame = {.is_present = true, .shape.edges = {EDGE_CURRENT_ROW, EDGE_CURRENT_ROW}};
    if (is_word(operand, "current") && strcmp(word.text, "row") == 0)
        return frame;
    const bool is_preceding = strcmp(word.text, "preceding") == 0;
    require_word(parser, word, is_preceding ? "preceding" : "following");
    EdgeKind *start = &frame.shape.edges[FRAME_START];
    if (is_word(operand, "unbounded")) {
        *start = is_preceding ? EDGE_UNBOUNDED_PRECEDING : EDGE_UNBOUNDED_FOLLOWING;
        return frame;
    }
    *start = is_preceding ? EDGE_PRECEDING : EDGE_FOLLOWING;
    frame.offsets[FRAME_START] = operand;
    return frame;
}

AstFrame ast_frame_between(AstFrame start, AstFrame end)
{
    start.shape.edges[FRAME_END] = end.shape.edges[FRAME_START];
    start.offsets[FRAME_END] = end.offsets[FRAME_START];
    return start;
}

static Exclusion find_exclusion(Parser *parser, AstName words)
{
    static const char *const spellings[EXCLUSION_COUNT] = {
        [EXCLUDE_NO_OTHERS] = "exclude no others",
        [EXCLUDE_CURRENT_ROW] = "exclude current row",
        [EXCLUDE_GROUP] = "exclude group",
        [EXCLUDE_TIES] = "exclude ties"};
    for (Exclusion exclusion = 0; exclusion < EXCLUSION_COUNT; exclusion++)
        if (strcmp(words.text, spellings[exclusion]) == 0)
            return exclusion;
    parser_fail(parser, words.position, SQLSTATE_SYNTAX_ERROR, "syntax error at or near \"%s\"",
                words.text);
    return EXCLUDE_NO_OTHERS;
}

AstFrame ast_frame(Parser *parser, AstName unit, AstFrame edges, AstName exclusion)
{
    FrameShape *shape = &edges.shape;
    if (strcmp(unit.text, "range") == 0)
        shape->unit = FRAME_RANGE;
    else
        shape->unit = strcmp(unit.text, "groups") == 0 ? FRAME_GROUPS : FRAME_ROWS;
    if (exclusion.text != NULL)
        shape->exclusion = find_exclusion(parser, exclusion);
    if (shape->edges[FRAME_START] > shape->edges[FRAME_END] ||
        shape->edges[FRAME_START] == EDGE_UNBOUNDED_FOLLOWING ||
        shape->edges[FRAME_END] == EDGE_UNBOUNDED_PRECEDING)
        parser_fail(parser, unit.position, SQLSTATE_WINDOWING_ERROR,
                    "a frame cannot end before it starts");
    return edges;
}

AstExpr *ast_treat_nulls(AstExpr *call, AstName treatment)
{
    call->call.ignores_nulls = strcmp(treatment.text, "ignore") == 0;
    return call;
}

AstExprList ast_window_exprs(Arena *arena, const AstWindow *window)
{
    AstExprList exprs = {0};
    LIST_EXTEND(arena, &exprs, &window->partition);
    FOR_EACH (item, &window->order)
        LIST_APPEND(arena, &exprs, item->expr);
    for (size_t edge = 0; edge < FRAME_EDGE_COUNT; edge++)
        if (window->frame.offsets[edge] != NULL)
            LIST_APPEND(arena, &exprs, window->frame.offsets[edge]);
    return exprs;
}

AstExpr *ast_over(Parser *parser, AstExpr *call, AstWindow window)
{
    window.argument_count = call->arguments.count;
    AstExprList operands = call->arguments;
    const AstExprList written = ast_window_exprs(parser->arena, &window);
    LIST_EXTEND(parser->arena, &operands, &written);
    AstExpr *windowed = ast_function(parser, call->name.text, call->position, operands);
    windowed->depth = MAX(windowed->depth, call->depth);
    windowed->call = call->call;
    windowed->call.window = arena_copy(parser->arena, &window, sizeof window);
    return windowed;
}
