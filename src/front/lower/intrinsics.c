/* Built-in functions: the table of their names, and those that are one operation. */
#include <string.h>

#include "base/key.h"
#include "front/lower/calls.h"
#include "front/lower/intrinsics.h"
#include "front/lower/operands.h"
#include "front/sema/definitions.h"
#include "front/sema/scopes.h"

void add_intrinsic(Front *front, Intrinsic intrinsic)
{
    Name name = intern(front->context, intrinsic.form->name);
    Map *table = intrinsic.form->syntax == SYNTAX_METHOD ? &front->language.methods : &front->language.functions;
    Intrinsic *kept = NEW(front->arena, Intrinsic);
    *kept = intrinsic;
    kept->other = map_get(table, name);
    map_put(table, name, kept);
    if (table == &front->language.functions)
        PUSH(front->arena, front->language.names, name);
}

void add_lowered(Front *front, const char *name, const char *letters, Intrinsic intrinsic)
{
    BuiltInForm *form = NEW(front->arena, BuiltInForm);
    *form = (BuiltInForm){front->dialect.language, .name = name, .letters = letters};
    intrinsic.form = form;
    add_intrinsic(front, intrinsic);
}

void declare_built_ins(Front *front)
{
    for (Op op = 0; op < OP_COUNT; op++) {
        const OpInfo *info = op_info(op);
        const char *name = info->function[front->dialect.language];
        if (name)
            add_lowered(
                front, name, &"iii" [3 - info->arity], (Intrinsic) { .op = op });
    }
    if (front->hlsl)
        add_lowered(front, "fma", "iii", (Intrinsic){.op = OP_MAD});
    declare_externals(front);
    declare_expansions(front); /* last, since the later of two with one name is found first */
}

const Intrinsic *find_built_in(const Front *front, Name name, size_t count)
{
    const Intrinsic *intrinsic = map_get(&front->language.functions, name);
    while (intrinsic && !form_takes_count(intrinsic->form, count))
        intrinsic = intrinsic->other;
    return intrinsic;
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

static Param param_for(Front *front, const BuiltInForm *form, size_t index, Operands arguments)
{
    Operand argument = arguments.items[index];
    Letter letter = letter_of(form, arguments.items[0].type, index);
    Param param = {intern_format(front->context, "%c", "xyzw"[index % 4]), argument.type, .direction = DIRECTION_IN};
    if (index >= 4)
        param.name = intern_format(front->context, "x%zu", index);
    if (letter == LETTER_OUTPUT || (letter == LETTER_EITHER && is_assignable(argument)))
        param.direction = letter == LETTER_OUTPUT ? DIRECTION_OUT : DIRECTION_INOUT;
    param.is_place = letter == LETTER_PLACE;
    if (*form->letters == LETTER_PLACE && letter == LETTER_VALUE)
        param.type = arguments.items[0].type;
    if (letter == LETTER_LANE && (param.type->kind != TYPE_SCALAR || type_is_float(param.type)))
        param.type = type_scalar(front->types, SCALAR_UINT);
    return param;
}

Function *declare_built_in(Front *front, const BuiltInForm *form, Name name, Operands arguments)
{
    Function *function = function_create(front->module, name, NULL);
    Key signature = KEY(front->context, name, form);
    FOR_EACH (i, arguments) {
        Param param = param_for(front, form, i, arguments);
        PUSH(front->arena, function->params, param);
        signature = key_with_number(front->context, KEY(front->context, signature, param.type), param.direction);
    }
    function->is_built_in = true;
    function->stem = intern_bytes(front->context, name, strcspn(name, "<"));
    if (!map_get(&front->made, signature))
        map_put(&front->made, signature, function);
    return map_get(&front->made, signature);
}

static Operand apply_built_in(Front *front, Intrinsic intrinsic, const Operand *arguments, uint32_t token)
{
    builder_on(front, token);
    return intrinsic.expand ? intrinsic.expand(front, arguments, token)
                            : apply_op(front, intrinsic.op, arguments, token);
}

static void give_body(Front *front, Intrinsic intrinsic, Function *function, uint32_t token)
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
    Operand result = apply_built_in(front, intrinsic, arguments.items, token);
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

/* A name that is no function's is that of a resource's type. */
static Intrinsic intrinsic_for(Front *front, const Path *path, size_t count)
{
    const Intrinsic *intrinsic = find_built_in(front, path->name, count);
    return intrinsic ? *intrinsic
                     : (Intrinsic){find_form(BUILT_IN_COMBINE, LANGUAGE_GLSL, NULL), .built_in = BUILT_IN_COMBINE};
}

Function *built_in_function(Front *front, const Path *path, Operands arguments)
{
    Intrinsic intrinsic = intrinsic_for(front, path, arguments.count);
    if (intrinsic.built_in)
        return external_function(front, intrinsic, path, arguments);
    Operands converted = {NEW_ARRAY(front->arena, Operand, arguments.count), 0, arguments.count};
    const Type *common = intrinsic.expand ? NULL : type_for(front, intrinsic.op, arguments.items);
    FOR_EACH (i, arguments) {
        const Type *type = common ? common : arguments.items[i].type;
        if (common && intrinsic.op == OP_REFRACT && i == 2)
            type = type_scalar(front->types, common->scalar);
        PUSH(front->arena, converted, (Operand){.type = type});
    }
    Function *function = declare_built_in(front, intrinsic.form, path->name, converted);
    if (!function->result)
        give_body(front, intrinsic, function, path->token);
    return function;
}

Operand call_built_in(Front *front, const Path *path, Operands arguments, bool no_diff)
{
    Intrinsic intrinsic = intrinsic_for(front, path, arguments.count);
    no_diff = no_diff || map_number(&front->language.no_diff, path->name);
    if (*intrinsic.form->letters == LETTER_PLACE) {
        note_write(front, arguments.items[0]);
        if (defined_by(place_root(arguments.items[0].place), OP_VARIABLE) || arguments.items[0].lanes.count > 1)
            unsupported(front, arguments.items[0].token, "an atomic operation on a variable or a parameter",
                        "name the buffer or the group memory here");
        Operand *target = &arguments.items[0];
        if (target->lanes.count)
            target->place =
                build_element(front->now.builder, target->place, constant_int(front->module, target->lanes.at[0]));
    }
    /* The back ends mark each descriptor that needs it. */
    if (intrinsic.built_in == BUILT_IN_NONUNIFORM && arguments.count == 1 &&
        arguments.items[0].type->kind == TYPE_RESOURCE)
        return arguments.items[0];
    if (intrinsic.built_in || no_diff || map_get(&front->rules_of, path->name)) {
        Function *function = built_in_function(front, path, arguments);
        link_rules(front, function);
        if (intrinsic.built_in || no_diff || has_rule(function))
            return call_function(front, function, arguments, path->token, no_diff);
    }
    return apply_built_in(front, intrinsic, arguments.items, path->token);
}
