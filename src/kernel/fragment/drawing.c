/* The function around a fragment shader, which decides whether the frame shows this fragment. */
#include "kernel/fragment/fragment.h"

#include "ir/signature.h"
#include "kernel/inlining.h"

/* `given` are the inputs or the outputs of an HLSL entry point. */
static Value *read_value(Builder *builder, const StageValue *value, Values given)
{
    if (value->global)
        return build_load(builder, build_place(builder, (Access){value->global, value->path}));
    Value *whole = given.items[value->index];
    return value->path.count ? build_extract(builder, whole, value->path) : whole;
}

/* As the frame keeps it. */
static Value *read_output(Builder *builder, const StageValue *output, Values given)
{
    Value *value = read_value(builder, output, given);
    if (output->role != STAGE_VALUE_DEPTH)
        return value;
    return build3(builder, OP_CLAMP, value, zero(builder->module, value->type),
                  constant(builder->module, value->type, 1));
}

static Value *read_system_value(Kernels *kernels, Builder *builder, StageRole role, BuiltIn built_in, const Type *type)
{
    const Region *body = builder->region;
    while (body->owner)
        body = body->owner->parent;
    FOR_EACH (i, kernels->module->kernels) {
        const Kernel *kernel = kernels->module->kernels.items[i];
        if (kernels->is_hlsl && kernel->entry->body == body)
            return read_value(builder, stage_value_with(kernel->fragment, role, false), body->params);
    }
    return build_built_in(builder, built_in, type, NO_VALUES);
}

static Value *build_position(Kernels *kernels, Builder *builder)
{
    return read_system_value(kernels, builder, STAGE_VALUE_POSITION, BUILT_IN_FRAG_COORD,
                             type_vector(kernels->module->types, SCALAR_FLOAT, 4));
}

Value *build_pixel(Kernels *kernels, Builder *builder)
{
    Value *centre = build_swizzle(builder, build_position(kernels, builder), (Lanes){2, {0, 1}});
    return name_value(as_scalar(builder, SCALAR_INT, centre), intern(kernels->module->context, "pixel"), true);
}

static void move_inputs(Kernels *kernels, Builder *builder, const Kernel *kernel, Values inputs)
{
    FOR_EACH (i, kernel->fragment->values) {
        const StageValue *input = &kernel->fragment->values.items[i];
        if (input->is_output || !input->twin)
            continue;
        if (input->global) {
            input->global->storage = STORAGE_PRIVATE;
            input->global->is_stored_again = true;
        }
        Value *moved = build_moved_input(kernels, builder, kernel, i, read_value(builder, input, inputs));
        moved->name = intern(kernels->module->context, input->name);
        if (input->global)
            build_store(builder, build_place(builder, (Access){input->global, input->path}), moved);
        else
            inputs.items[input->index] =
                input->path.count ? build_insert(builder, inputs.items[input->index], input->path, moved) : moved;
    }
}

static bool may_pass_between_lanes(const Inst *inst, const void *unused)
{
    (void)unused;
    if (inst->op == OP_GLOBAL)
        return inst->global->memory && inst->global->memory->mode.filter == FILTER_TRILINEAR;
    return built_in_rule(inst) == RULE_DERIVATIVE || (inst->op == OP_CALL && inst->callee->uses_wave);
}

/* Whether what the lane has stored so far has had an effect. The hardware sees to that in a forward derivative. It also
 * drops what a helper lane adds, so such a lane matters only where it could pass a gradient on to another. */
static Value *build_is_alive(Kernels *kernels, Builder *builder, const Kernel *kernel)
{
    Module *module = kernels->module;
    const Function *shader = kernel->fragment->shader;
    Value *is_alive = constant_bool(module, true);
    if (!kind_is_backward(kernel->replacement->kind))
        return is_alive;
    if (effects_of(kernels->arena, shader, EDGES_DIFFERENTIATED).discard)
        is_alive = build1(builder, OP_NOT, build_load(builder, build_global(builder, module->discarded)));
    if (find_inst(module, shader, EDGES_DIFFERENTIATED, may_pass_between_lanes, NULL))
        is_alive = build2(builder, OP_AND, is_alive, build1(builder, OP_NOT, build_is_helper_lane(builder)));
    return is_alive;
}

/* The depth is computed again here, and the buffer may have only 24 bits, so the two need not be equal. */
static Value *build_depth_test(Kernels *kernels, Builder *builder, const Fragment *fragment, Values outputs)
{
    Module *module = kernels->module;
    const Type *real = scalar_type(kernels, SCALAR_FLOAT);
    const StageValue *given = stage_value_with(fragment, STAGE_VALUE_DEPTH, true);
    Value *depth = given ? as_scalar(builder, SCALAR_FLOAT, read_output(builder, given, outputs))
                         : build_part(builder, build_position(kernels, builder), 2);
    Global *texture = fragment->depth_left->global;
    fragment->depth_left->is_used = true;
    Value *left =
        build_built_in(builder, BUILT_IN_FETCH, texture->type->resource.texel,
                       VALUES(build_handle(builder, texture), build_pixel(kernels, builder), constant_int(module, 0)));
    left = name_value(build_part(builder, left, 0), intern(module->context, "nearest"), true);
    Value *slack = build2(builder, OP_ADD, build2(builder, OP_MUL, constant(module, real, 1e-6), left),
                          constant(module, real, 6e-8));
    Value *is_same =
        build2(builder, OP_LESS_EQUAL, build1(builder, OP_ABS, build2(builder, OP_SUB, depth, left)), slack);
    return build2(builder, OP_OR, build2(builder, OP_LESS, left, zero(module, real)), is_same);
}

static Value *build_is_shown(Kernels *kernels, Builder *builder, const Kernel *kernel, Values outputs)
{
    const Fragment *fragment = kernel->fragment;
    const StageValue *coverage = stage_value_with(fragment, STAGE_VALUE_COVERAGE, true);
    Value *is_shown = build_is_alive(kernels, builder, kernel);
    if (coverage) {
        Value *mask = as_scalar(builder, SCALAR_UINT, read_value(builder, coverage, outputs));
        Value *first = build2(builder, OP_BIT_AND, mask, constant(kernels->module, mask->type, 1));
        is_shown = build2(builder, OP_AND, is_shown, as_scalar(builder, SCALAR_BOOL, first));
    }
    if (fragment->depth_left)
        is_shown = build2(builder, OP_AND, is_shown, build_depth_test(kernels, builder, fragment, outputs));
    return name_value(is_shown, intern(kernels->module->context, "is_shown"), true);
}

static void give_outputs(Kernels *kernels, Builder *builder, const Kernel *kernel, Values outputs)
{
    const Fragment *fragment = kernel->fragment;
    Values twinned = {0};
    FOR_EACH (i, fragment->values)
        if (fragment->values.items[i].is_output && fragment->values.items[i].twin)
            PUSH(kernels->arena, twinned, read_output(builder, &fragment->values.items[i], outputs));
    if (!twinned.count)
        return;
    Value *primitive = fragment->owners ? read_system_value(kernels, builder, STAGE_VALUE_PRIMITIVE,
                                                            BUILT_IN_PRIMITIVE_INDEX, scalar_type(kernels, SCALAR_INT))
                                        : NULL;
    Value *is_shown = build_is_shown(kernels, builder, kernel, outputs);
    builder_enter(builder, build_inst(builder, OP_IF, VALUES(is_shown))->regions[0]);
    build_outputs(kernels, builder, kernel, primitive, twinned);
    builder_leave(builder);
}

void surround_shader(Kernels *kernels, Kernel *kernel)
{
    Function *drawing = kernel->entry = kernel->replacement->primal;
    const Region *body = kernel->fragment->shader->body;
    Builder builder = builder_for(kernels->module, drawing);
    builder.span = drawing->span;
    Values inputs = values_copy(kernels->arena, drawing->body->params);
    move_inputs(kernels, &builder, kernel, inputs);
    inline_initializers(&builder, kernel);
    inputs.count = body->params.count;
    Values outputs = inline_region(&builder, body, inputs);
    give_outputs(kernels, &builder, kernel, outputs);
    if (!kind_is_backward(kernel->replacement->kind))
        drawing->body->yields = values_copy(drawing->body->arena, outputs);
}

typedef struct StoreGuard {
    Cloner cloner;
    Kernels *kernels;
    const Kernel *kernel;
} StoreGuard;

static void guard_store(Cloner *cloner, Inst *inst)
{
    StoreGuard *guard = (StoreGuard *)cloner;
    Builder *builder = cloner->builder;
    if (!twin_of(written_global(guard->kernels->arena, inst))) {
        clone_inst(cloner, inst);
        return;
    }
    Inst *branch = build_inst(builder, OP_IF, VALUES(build_is_alive(guard->kernels, builder, guard->kernel)));
    builder_enter(builder, branch->regions[0]);
    clone_inst(cloner, inst);
    builder_leave(builder);
    FOR_EACH (i, inst->results) {
        Value *result = inst->results.items[i];
        bind_value(cloner, result,
                   add_if_result(builder->module, branch, cloned(cloner, result), zero(builder->module, result->type)));
    }
}

void guard_stores(Kernels *kernels, const Kernel *kernel)
{
    rewrite_body(kernels->module, kernel->entry, &(StoreGuard){{.visit = guard_store}, kernels, kernel}.cloner);
}
