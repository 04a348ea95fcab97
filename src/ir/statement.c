#include "ir/statement.h"

#include <string.h>

#include "base/text.h"

Statement *reversed_statement(Arena *arena, Statement *statement)
{
    if (!statement || statement->reversed)
        return statement ? statement->reversed : NULL;
    Statement *reversed = NEW(arena, Statement);
    *reversed = *statement;
    reversed->is_reversed = true;
    if (statement->is_reversed && statement->text)
        reversed->text = format_string(arena, "the backward step of: %s", statement->text);
    return statement->reversed = reversed;
}

static void add_literal(Map *literals, Literal literal)
{
    Literal *known = map_get(literals, literal.value);
    if (!known) {
        known = NEW(literals->arena, Literal);
        *known = literal;
        map_put(literals, literal.value, known);
    } else if (known->text && (!literal.text || strcmp(known->text, literal.text) != 0)) {
        known->text = NULL;
    }
}

void note_literal(Arena *arena, Statement *statement, Literal literal)
{
    if (!statement->literals) {
        statement->literals = NEW(arena, Map);
        statement->literals->arena = arena;
    }
    add_literal(statement->literals, literal);
    add_literal(statement->of_function, literal);
}

const Literal *literal_for(const Map *literals, const struct Value *constant)
{
    return map_get(literals, constant);
}
