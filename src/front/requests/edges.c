/* [Edges(p)], [Edges(p, side)] and --edges. */
#include "front/lower/operands.h"
#include "front/requests/requests.h"
#include "front/sema/definitions.h"

/* The number of that parameter among the inputs. */
static size_t find_pixel(Front *front, const Function *function, Name name, uint32_t token)
{
    for (size_t i = 0; function_input(function, i); i++) {
        const Param *param = function_input(function, i);
        const Type *type = param->type;
        if (param->name != name)
            continue;
        if (param->direction != DIRECTION_IN || !type_is_float(type) || type->scalar != SCALAR_FLOAT ||
            type->kind == TYPE_MATRIX || type->count > 3)
            fail(front, token, "the pixel '%s' must be an 'in' parameter of one, two or three floats, but it is %s'%s'",
                 name, param->direction == DIRECTION_IN ? "a " : "an 'inout' ", spell(front, type));
        return i;
    }
    fail(front, token, "edges: '%s' has no input '%s' to be its pixel", function->name, name);
}

/* GLSL by itself would not widen a scalar. */
static Value *read_side(Front *front, const Type *point)
{
    Operand side = lower(front, parse_assignment(front));
    if (side.type->kind != TYPE_SCALAR)
        return cast(front, side, point);
    return build_splat(front->now.builder, point, cast(front, side, type_scalar(front->types, SCALAR_FLOAT)));
}

/* The expression at `at` sees the function's parameters. With no `at`, the side is 1. */
static Function *lower_side(Front *front, const Decl *definition, const Type *point, uint32_t at)
{
    const Function *source = definition->function;
    Function *function = function_create(front->module, source->name, point);
    for (size_t i = 0; function_input(source, i); i++) {
        const Param *param = function_input(source, i);
        PUSH(front->arena, function->params, (Param){param->name, param->type, .direction = DIRECTION_IN});
    }
    visit(front, definition, at);
    Builder builder = builder_for(front->module, function);
    front->now.builder = &builder;
    front->now.body = &(Body){.function = function};
    front->now.scope = scope_create(front, SCOPE_LOCAL, definition->scope);
    FOR_EACH (i, function->params) {
        const Param *param = &function->params.items[i];
        Decl *decl = declare(front, front->now.scope, DECL_LOCAL, param->name, 0);
        decl->type = param->type;
        decl->place = build_variable(&builder, param->type, param->name);
        build_store(&builder, decl->place, function->body->params.items[i]);
    }
    Value *side = at ? read_side(front, point) : constant(front->module, point, 1);
    if (at)
        expect(front, W_CLOSE_PAREN, "')' after the pixel's side");
    if (constant_of(side) && !(constant_real(constant_of(side)) > 0))
        fail(front, at, "the side of a pixel must be above 0");
    PUSH(front->arena, function->body->yields, side);
    finish_source_form(front->module, function);
    front->now.builder = NULL;
    front->now.body = NULL;
    return function;
}

void read_edges(Front *front, void *data)
{
    const Decl *definition = data;
    Function *function = definition->function;
    uint32_t attribute = function_attribute(front, definition, W_EDGES);
    Name name = NULL;
    FOR_EACH (i, definition->declarations) {
        const Decl *decl = definition->declarations.items[i];
        name = decl->pixel ? decl->pixel : decl->pattern && decl->pattern->pixel ? decl->pattern->pixel : name;
    }
    if (!attribute && !name)
        return;
    uint32_t token = name ? definition->name_at : attribute + 2;
    if (!name && (word_at(front, attribute + 1) != W_PAREN || !is_name(front, token) ||
                  (word_at(front, token + 1) != W_COMMA && word_at(front, token + 1) != W_CLOSE_PAREN)))
        fail(front, attribute, "expected the name of a parameter, as in [Edges(pixel)] or [Edges(pixel, side)]");
    if (has_rule(function))
        fail(front, token, "'%s' has a rule of its own, which leaves no place for edges; drop one of the two",
             function->name);
    size_t pixel = find_pixel(front, function, name ? name : text_at(front, token), token);
    uint32_t side = !name && word_at(front, token + 1) == W_COMMA ? token + 2 : 0;
    PUSH(front->arena, front->module->edges,
         (Edges){function, pixel, lower_side(front, definition, function_input(function, pixel)->type, side), NULL});
}
