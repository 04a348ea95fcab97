/* Built-in functions: the table of their names, and those that are one operation. */
#include <ctype.h>
#include <string.h>

#include "base/key.h"
#include "front/lower/lower.h"

void add_built_in(Front *front, Map *table, const char *names, BuiltIn built_in)
{
    for (Name name; (name = next_name(front, &names));) {
        BuiltIn *copy = NEW(front->arena, BuiltIn);
        *copy = built_in;
        copy->other = map_get(table, name);
        map_put(table, name, copy);
        if (table == &front->built_ins)
            PUSH(front->arena, front->built_in_names, name);
    }
}

void declare_built_ins(Front *front)
{
    for (Op op = 0; op < OP_COUNT; op++) {
        const OpInfo *info = op_info(op);
        const char *name = info->function[front->dialect.language];
        if (name)
            add_built_in(front, &front->built_ins, name, (BuiltIn){.modes = &"iii"[3 - info->arity], .op = op});
    }
    if (front->hlsl)
        add_built_in(front, &front->built_ins, "fma", (BuiltIn){.modes = "iii", .op = OP_MAD});
    declare_expansions(front);
    declare_externals(front);
}

const BuiltIn *find_built_in(const Map *table, Name name, size_t count)
{
    const BuiltIn *built_in = map_get(table, name);
    while (built_in && (count < strspn(built_in->modes, "ioep") ||
                        (count > strlen(built_in->modes) && !strchr(built_in->modes, '*'))))
        built_in = built_in->other;
    return built_in;
}

static char mode_of(const BuiltIn *built_in, size_t index)
{
    size_t letters = strcspn(built_in->modes, "*");
    return (char)tolower((unsigned char)built_in->modes[index < letters ? index : letters - 1]);
}

/* What the operands of `op` are converted to; not the last of refract. */
static const Type *type_for(Front *front, Op op, const Operand *arguments)
{
    const OpInfo *info = op_info(op);
    const Type *type = common_type(front, arguments, op == OP_REFRACT ? 2 : (size_t)info->arity);
    Scalar scalar = type->scalar;
    if (op == OP_ANY || op == OP_ALL || op == OP_NOT)
        scalar = SCALAR_BOOL;
    else if ((info->flags & FLOATS) && !scalar_is_float(scalar))
        scalar = SCALAR_FLOAT;
    else if (scalar == SCALAR_BOOL && info->shape != SHAPE_TEST)
        scalar = SCALAR_INT;
    return op == OP_CROSS ? type_vector(front->types, scalar, 3) : type_with_scalar(front->types, type, scalar);
}

static bool takes_shape(Op op, const Type *type)
{
    Shape shape = op_info(op)->shape;
    if (op == OP_DETERMINANT || op == OP_INVERSE)
        return type->kind == TYPE_MATRIX && type->count == type->element->count;
    if (op == OP_TRANSPOSE)
        return type->kind == TYPE_MATRIX;
    return (shape != SHAPE_VECTOR && shape != SHAPE_REDUCE) || type->kind != TYPE_MATRIX;
}

Operand apply_op(Front *front, Op op, const Operand *arguments, uint32_t token)
{
    const OpInfo *info = op_info(op);
    const Type *type = type_for(front, op, arguments);
    if (!takes_shape(op, type))
        fail(front, token, "'%s' cannot take '%s'", text_at(front, token), spell(front, type));
    Builder *builder = builder_on(front, token);
    bool spreads = info->shape == SHAPE_LANEWISE || info->shape == SHAPE_TEST, is_literal = true;
    Value *x[3] = {0};
    for (int i = 0; i < info->arity; i++) {
        const Type *wanted = op == OP_REFRACT && i == 2 ? type_scalar(front->types, type->scalar) : type;
        x[i] = spreads ? convert_lanes(front, arguments[i], wanted) : convert(front, arguments[i], wanted);
        is_literal = is_literal && arguments[i].is_literal;
    }
    Operand result = of_value(info->arity == 1   ? build1(builder, op, x[0])
                              : info->arity == 2 ? build2(builder, op, x[0], x[1])
                                                 : build3(builder, op, x[0], x[1], x[2]),
                              token);
    result.is_literal = is_literal && !type_is_bool(result.type);
    return result;
}

static Param param_for(Front *front, const BuiltIn *built_in, size_t index, Operands arguments)
{
    Operand argument = arguments.items[index];
    char mode = mode_of(built_in, index);
    Param param = {intern_format(front->context, "%c", "xyzw"[index % 4]), argument.type, .direction = DIRECTION_IN};
    if (index >= 4)
        param.name = intern_format(front->context, "x%zu", index);
    if (mode == 'o' || (mode == 'e' && is_assignable(argument)))
        param.direction = mode == 'o' ? DIRECTION_OUT : DIRECTION_INOUT;
    param.is_place = mode == 'p';
    if (*built_in->modes == 'p' && mode == 'i' && index == 1)
        param.type = arguments.items[0].type;
    return param;
}

Function *declare_built_in(Front *front, const BuiltIn *built_in, Name name, Operands arguments)
{
    Function *function = function_create(front->module, name, NULL);
    Key signature = KEY(front->context, name, built_in);
    FOR_EACH (i, arguments) {
        Param param = param_for(front, built_in, i, arguments);
        PUSH(front->arena, function->params, param);
        signature = key_with_number(front->context, KEY(front->context, signature, param.type), param.direction);
    }
    function->is_built_in = true;
    function->stem = intern_bytes(front->context, name, strcspn(name, "<"));
    if (!map_get(&front->made, signature))
        map_put(&front->made, signature, function);
    return map_get(&front->made, signature);
}

static Operand apply_built_in(Front *front, const BuiltIn *built_in, const Operand *arguments, uint32_t token)
{
    builder_on(front, token);
    return built_in->expand ? built_in->expand(front, arguments, token)
                            : apply_op(front, built_in->op, arguments, token);
}

static void give_body(Front *front, const BuiltIn *built_in, Function *function, uint32_t token)
{
    State saved = front->now;
    Builder builder = builder_for(front->module, function);
    front->now.builder = &builder;
    front->now.body = &(Body){.function = function};
    Operands arguments = {NEW_ARRAY(front->arena, Operand, function->params.count), 0, function->params.count};
    size_t input = 0;
    FOR_EACH (i, function->params) {
        const Param *param = &function->params.items[i];
        PUSH(front->arena, arguments,
             param->direction == DIRECTION_IN
                 ? of_value(function->body->params.items[input++], token)
                 : of_place(build_variable(&builder, param->type, NULL), param->type, token));
    }
    Operand result = apply_built_in(front, built_in, arguments.items, token);
    if (result.value)
        PUSH(front->arena, function->body->yields, result.value);
    FOR_EACH (i, arguments)
        if (arguments.items[i].place)
            PUSH(front->arena, function->body->yields, load(front, arguments.items[i]));
    front->now = saved;
    function->result = result.type;
    function->span = span_at(front, token);
    finish_source_form(front->module, function);
}

static const BuiltIn *built_in_for(Front *front, const Path *path, size_t count)
{
    static const BuiltIn resource_constructor = {.modes = "iI", .result = "named"};
    const BuiltIn *built_in = find_built_in(&front->built_ins, path->name, count);
    return built_in ? built_in : &resource_constructor;
}

Function *built_in_function(Front *front, const Path *path, Operands arguments)
{
    const BuiltIn *built_in = built_in_for(front, path, arguments.count);
    if (built_in->result)
        return external_function(front, built_in, path, arguments);
    Operands converted = {NEW_ARRAY(front->arena, Operand, arguments.count), 0, arguments.count};
    const Type *common = built_in->expand ? NULL : type_for(front, built_in->op, arguments.items);
    FOR_EACH (i, arguments) {
        const Type *type = common ? common : arguments.items[i].type;
        if (common && built_in->op == OP_REFRACT && i == 2)
            type = type_scalar(front->types, common->scalar);
        PUSH(front->arena, converted, (Operand){.type = type});
    }
    Function *function = declare_built_in(front, built_in, path->name, converted);
    if (!function->result)
        give_body(front, built_in, function, path->token);
    return function;
}

Operand call_built_in(Front *front, const Path *path, Operands arguments, bool no_diff)
{
    const BuiltIn *built_in = built_in_for(front, path, arguments.count);
    no_diff = no_diff || map_number(&front->no_diff_built_ins, path->name);
    if (*built_in->modes == 'p') {
        note_write(front, arguments.items[0]);
        if (defined_by(place_root(arguments.items[0].place), OP_VARIABLE) || arguments.items[0].lanes.count > 1)
            unsupported(front, arguments.items[0].token, "an atomic operation on a variable or a parameter",
                        "name the buffer or the group memory here");
        Operand *target = &arguments.items[0];
        if (target->lanes.count)
            target->place =
                build_element(front->now.builder, target->place, constant_int(front->module, target->lanes.at[0]));
    }
    if (built_in->result || no_diff || map_get(&front->rules_of, path->name)) {
        Function *function = built_in_function(front, path, arguments);
        link_rules(front, function);
        if (built_in->result || no_diff || has_rule(function))
            return call_function(front, function, arguments, path->token, no_diff);
    }
    return apply_built_in(front, built_in, arguments.items, path->token);
}
