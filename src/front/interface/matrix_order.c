/* -Zpr and -Zpc, which the output holds as a #pragma so that its compiler needs no flag. DXIL ignores that pragma, and
 * any mark, on a matrix that comes through a template's argument: only DXC's own -Zpr makes one row_major. */
#include <string.h>

#include "front/interface/qualifiers.h"
#include "front/sema/templates.h"
#include "front/sema/types.h"
#include "front/syntax/skip.h"

typedef struct MatrixSearch {
    Front *front;
    Map matrices; /* a set: the name of each typedef of a matrix */
} MatrixSearch;

static bool names_matrix(const MatrixSearch *search, uint32_t at)
{
    const Front *front = search->front;
    const Type *type = map_get(&front->language.types, text_at(front, at));
    return (type && type->kind == TYPE_MATRIX && type->count > 1 && type->element->count > 1) ||
           word_at(front, at) == W_MATRIX || map_number(&search->matrices, text_at(front, at));
}

static uint32_t find_matrix(const MatrixSearch *search, uint32_t first, uint32_t end)
{
    for (uint32_t at = first; at < end; at++)
        if (names_matrix(search, at))
            return at;
    return NO_TOKEN;
}

/* Marks every name that a `typedef` or a `using` at `at` may declare, if it mentions a matrix. */
static void note_alias(MatrixSearch *search, uint32_t at)
{
    Front *front = search->front;
    uint32_t end = at;
    while (end < front->end && word_at(front, end) != W_SEMICOLON && word_at(front, end) != W_BRACE)
        end++;
    if (word_at(front, end) != W_SEMICOLON || find_matrix(search, at, end) == NO_TOKEN)
        return;
    for (; at < end; at++)
        if (word_at(front, at) == W_NAME && !map_get(&front->language.types, text_at(front, at)) &&
            is_listed(text_at(front, at + 1), "; , = ["))
            map_put_number(&search->matrices, text_at(front, at), 1);
}

static bool is_buffer(const Front *front, uint32_t at)
{
    return names_buffer(front, text_at(front, at));
}

/* Whether the template at `at` may put its arguments into a buffer. A function can where some buffer's element is a
 * parameter. */
static bool may_store(const Front *front, uint32_t at, bool has_open_buffer)
{
    return is_buffer(front, at) || map_number(&front->slang.struct_templates, text_at(front, at)) ||
           (has_open_buffer && map_get(&front->namesakes, text_at(front, at)));
}

/* Whether a function template has `SomeBuffer<T>`. */
static bool has_open_buffer(const Front *front)
{
    FOR_EACH (i, front->functions) {
        const Decl *function = front->functions.items[i];
        for (uint32_t at = function->first; function->template_at && at < function->end; at++)
            if (is_buffer(front, at) && word_at(front, at + 1) == W_LESS &&
                has_template_parameter(front, function, text_at(front, at + 2)))
                return true;
    }
    return false;
}

/* The first matrix that may reach a buffer through a template, or NO_TOKEN. */
static uint32_t find_matrix_in_template(Front *front)
{
    MatrixSearch search = {front, .matrices = {.arena = front->arena}};
    bool is_open = has_open_buffer(front);
    uint32_t found = NO_TOKEN;
    for (uint32_t at = 0; at < front->end && found == NO_TOKEN; at++) {
        if (is_listed(text_at(front, at), "typedef using typealias"))
            note_alias(&search, at);
        else if (word_at(front, at + 1) == W_LESS && may_store(front, at, is_open))
            found = find_matrix(&search, at + 1, skip_angles(front, at + 1));
    }
    FOR_EACH (i, front->structs) {
        const Decl *record = front->structs.items[i];
        if (found == NO_TOKEN && record->template_at)
            found = find_word(front, (TokenRange){record->body_at, record->end}, "matrix");
    }
    return found;
}

void pin_matrix_order(Front *front)
{
    MatrixOrder order = front->options->matrix_order;
    if (!front->hlsl || !order)
        return;
    PUSH(front->arena, front->map->edits,
         (Edit){EDIT_PROLOGUE, .text = format_string(front->arena, "#pragma pack_matrix(%s_major)\n",
                                                     order == ORDER_ROWS ? "row" : "column")});
    uint32_t matrix = order == ORDER_ROWS && !front->options->for_spirv ? find_matrix_in_template(front) : NO_TOKEN;
    if (matrix != NO_TOKEN)
        unsupported(front, matrix, "-Zpr, for a matrix that goes through a template, whose order no output can pin,",
                    "make it a field of a plain struct; or give -Zpr to DXC alone, and mark the matrices in twins "
                    "row_major");
}
