/* Small steps in writing the functions of edges/. */
#include <string.h>

#include "edges/state.h"

Param param_of(Edger *edger, const char *name, const Type *type, Direction direction)
{
    return (Param){intern(edger->module->context, name), type, .direction = direction};
}

Field field_of(Edger *edger, const char *name, const Type *type)
{
    return (Field){intern(edger->module->context, name), type, false};
}

Function *open_helper(Edger *edger, Builder *builder, const char *suffix, const Type *result, const Param *more,
                      size_t more_count)
{
    Module *module = edger->module;
    const Function *source = edger->function;
    Function *function = function_create(module, intern_format(module->context, "%s_%s", source->stem, suffix), result);
    function->generated = function->no_diff = true;
    function->span = source->span;
    function->output.site = source->output.site;
    FOR_EACH (i, source->params) {
        const Param *param = &source->params.items[i];
        if (param->direction & DIRECTION_IN)
            PUSH(edger->arena, function->params, param_of(edger, param->name, param->type, DIRECTION_IN));
    }
    for (size_t i = 0; i < more_count; i++)
        PUSH(edger->arena, function->params, more[i]);
    *builder = builder_for(module, function);
    builder->span = source->span;
    return function;
}

const Type *generated_type(Edger *edger, const char *suffix, const Field *fields, size_t count)
{
    Field *copies = memcpy(NEW_ARRAY(edger->arena, Field, count), fields, count * sizeof *fields);
    Name name = unused_name(edger->module, format_string(edger->arena, "%s_%s", edger->function->stem, suffix));
    Type *type = type_struct(edger->module->types, name, copies, (uint32_t)count);
    type->generated = type->exact_name = true;
    return type;
}

Value *named(Edger *edger, Value *value, const char *name)
{
    return name_value(value, intern(edger->module->context, name), true);
}

const Type *scalar_of(Edger *edger, Scalar scalar)
{
    return type_scalar(edger->module->types, scalar);
}

Value *real_of(Edger *edger, double number)
{
    return constant(edger->module, scalar_of(edger, SCALAR_FLOAT), number);
}

void add_note(Builder *builder, const char *text)
{
    build_inst(builder, OP_NOTE, NO_VALUES)->note = text;
}

Value *with_part(Builder *builder, Value *whole, uint32_t index, Value *part)
{
    return build_insert(builder, whole, VALUES(constant_int(builder->module, index)), part);
}

Value *total_of(Builder *builder, Value *value)
{
    return value->type->kind == TYPE_VECTOR ? build1(builder, OP_SUM, value) : value;
}

Inst *enter_loop(Builder *builder, Value *trips)
{
    static const LoopHints rolled = {.unrolling = UNROLL_NEVER}; /* each trip has a copy of the whole function */
    Value *first = constant_int(builder->module, 0);
    Inst *loop = build_loop(builder, first, (Counter){trips ? OP_LESS : OP_LOOP, 1}, trips ? trips : first);
    loop->hints = &rolled;
    builder_enter(builder, loop->regions[0]);
    return loop;
}

Value *trip_of(const Inst *loop)
{
    return loop->regions[0]->params.items[0];
}

void go_on_while(Builder *builder, Inst *loop, Value *condition)
{
    loop->regions[0]->yields.items[0] = condition;
    builder_leave(builder);
}

Inst *enter_if(Builder *builder, Value *condition)
{
    Inst *branch = build_inst(builder, OP_IF, VALUES(condition));
    builder_enter(builder, branch->regions[0]);
    return branch;
}

void yield_all(Builder *builder, Values values)
{
    builder->region->yields = values_copy(builder->region->arena, values);
}

Values inputs_at(Edger *edger, Builder *builder, Value *position, Values more)
{
    const Region *body = builder->region;
    while (body->owner)
        body = body->owner->parent;
    Values inputs = values_copy(edger->arena, (Values){body->params.items, edger->function->body->params.count, 0});
    inputs.items[edger->pixel] = position;
    FOR_EACH (i, more)
        PUSH(edger->arena, inputs, more.items[i]);
    return inputs;
}

Values load_written(Edger *edger, Builder *builder)
{
    Values values = {0};
    FOR_EACH (i, edger->written)
        PUSH(edger->arena, values, build_load(builder, build_global(builder, edger->written.items[i])));
    return values;
}

void store_written(Edger *edger, Builder *builder, Values values)
{
    FOR_EACH (i, edger->written)
        build_store(builder, build_global(builder, edger->written.items[i]), values.items[i]);
}
