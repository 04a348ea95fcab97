/* Calls of the language's own functions, and other small things to build with. */
#include "kernel/state.h"

const Type *scalar_type(const Kernels *kernels, Scalar scalar)
{
    return type_scalar(kernels->module->types, scalar);
}

Value *as_scalar(Builder *builder, Scalar scalar, Value *value)
{
    return build_convert(builder, type_with_scalar(builder->module->types, value->type, scalar), value);
}

void refuse_use(Kernels *kernels, const Span *span, const char *cause, const char *way_out)
{
    report_error(kernels->module->context, span, "%s", cause);
    report_note(kernels->module->context, NULL, "%s", way_out);
}

static void add_inputs(Module *module, Function *function, Values inputs)
{
    FOR_EACH (i, inputs) {
        Name name = inputs.items[i]->name ? inputs.items[i]->name : intern(module->context, "value");
        PUSH(module->arena, function->params,
             (Param){.name = name, .type = inputs.items[i]->type, .direction = DIRECTION_IN});
    }
}

Function *open_function(Kernels *kernels, Builder *builder, const char *stem, const Type *result, Values inputs)
{
    Module *module = kernels->module;
    Function *function =
        function_create(module, intern(module->context, stem), result ? result : type_void(module->types));
    function->generated = true;
    add_inputs(module, function, inputs);
    *builder = builder_for(module, function);
    return function;
}

void build_barrier(Builder *builder)
{
    build_built_in(builder, BUILT_IN_GROUP_BARRIER, NULL, NO_VALUES);
}

Value *build_wave_sum(Builder *builder, Value *value)
{
    return build_built_in(builder, BUILT_IN_WAVE_SUM, value->type, VALUES(value));
}

Value *build_active_count(Builder *builder)
{
    return build_wave_sum(builder, constant(builder->module, type_scalar(builder->module->types, SCALAR_UINT), 1));
}

Value *build_wave_is_full(Builder *builder)
{
    Value *active = build_active_count(builder);
    return build2(builder, OP_EQUAL, active, build_lane_count(builder));
}

Value *build_is_first_lane(Builder *builder)
{
    return build_built_in(builder, BUILT_IN_IS_FIRST_LANE, type_scalar(builder->module->types, SCALAR_BOOL), NO_VALUES);
}

Value *build_system_number(Builder *builder, BuiltIn built_in)
{
    return build_built_in(builder, built_in, type_scalar(builder->module->types, SCALAR_UINT), NO_VALUES);
}

Value *build_lane_index(Builder *builder)
{
    return name_value(build_system_number(builder, BUILT_IN_LANE_INDEX), intern(builder->module->context, "lane"),
                      false);
}

Value *build_lane_count(Builder *builder)
{
    return build_system_number(builder, BUILT_IN_LANE_COUNT);
}

Value *build_shuffle(Builder *builder, Value *value, Value *lane)
{
    return build_built_in(builder, BUILT_IN_READ_LANE, value->type, VALUES(value, lane));
}

Value *build_zeroed_variable(Builder *builder, const Type *type, const char *name)
{
    Value *variable = build_variable(builder, type, intern(builder->module->context, name));
    build_store(builder, variable, zero(builder->module, type));
    return variable;
}
