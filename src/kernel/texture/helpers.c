/* The functions that a model is made of. A texture's twin is known only by the texture's name, so a helper names its
 * texture, and takes as parameters only what varies in the handle: an index, or a handle that has no name. */
#include "base/key.h"
#include "kernel/texture/texture.h"
#include "opt/simplify.h"

Access texture_access(Kernels *kernels, Value *handle)
{
    Access access = access_of(kernels->arena, bare_texture(handle));
    return access.global && access.global->memory ? access : (Access){0};
}

Twin *twin_of_texture(Texture texture)
{
    return twin_of(texture_access(texture.kernels, texture.handle).global);
}

Value *as_variable(Texture texture, Value *value, const char *name)
{
    return name_value(value, intern(texture.kernels->module->context, name), true);
}

Value *number_like(Texture texture, const Value *like, double number)
{
    return constant(texture.kernels->module, like->type, number);
}

Value *build_vector(Texture texture, Values parts)
{
    Values given = {0};
    uint32_t lanes = 0;
    FOR_EACH (i, parts)
        if (parts.items[i]) {
            PUSH(texture.kernels->arena, given, parts.items[i]);
            lanes += parts.items[i]->type->count;
        }
    const Type *type = type_vector(texture.kernels->module->types, given.items[0]->type->scalar, lanes);
    return given.count == 1 ? given.items[0] : build_construct(texture.builder, type, given);
}

Value *first_lanes(Texture texture, Value *vector, uint32_t count)
{
    return build_swizzle(texture.builder, vector, (Lanes){(uint8_t)count, {0, 1, 2, 3}});
}

/* What tells one function of a Helper from the others, and what a call gives it. */
typedef struct HelperCall {
    Kernels *kernels;
    Key key;
    Values arguments;
    VEC(const char *) names;
} HelperCall;

static void add_argument(HelperCall *call, Value *argument, const char *name)
{
    call->key = KEY(call->kernels->module->context, call->key, argument ? argument->type : NULL);
    if (!argument)
        return;
    PUSH(call->kernels->arena, call->arguments, argument);
    PUSH(call->kernels->arena, call->names, name);
}

/* Whether the helper repeats the instruction that gives this part of a handle. */
static bool is_repeated(const Value *value)
{
    if (defined_by(value, OP_LOAD) || defined_by(value, OP_ELEMENT))
        return type_contains(value->type, TYPE_RESOURCE) && is_repeated(value->inst->operands.items[0]);
    return defined_by(value, OP_GLOBAL) || (defined_by(value, OP_CALL) && built_in_of(value->inst) == BUILT_IN_COMBINE);
}

static void add_handle(HelperCall *call, Value *value)
{
    Context *context = call->kernels->module->context;
    if (value->kind == VALUE_CONSTANT) {
        call->key = KEY(context, call->key, value);
    } else if (!is_repeated(value)) {
        bool is_sampler = value->type->resource.kind == RESOURCE_SAMPLER;
        add_argument(call, value, type_is_numeric(value->type) ? "index" : is_sampler ? "state" : "image");
    } else {
        const Inst *inst = value->inst;
        call->key = KEY(context, call->key, value->type, inst->op == OP_GLOBAL ? inst->global : NULL);
        FOR_EACH (i, inst->operands)
            add_handle(call, inst->operands.items[i]);
    }
}

/* The same handle in the helper, whose next parameters are at `*params`. */
static Value *repeat_handle(Builder *builder, Value *value, Value ***params)
{
    if (value->kind == VALUE_CONSTANT)
        return value;
    if (!is_repeated(value))
        return *(*params)++;
    const Inst *inst = value->inst;
    if (inst->op == OP_GLOBAL)
        return build_global(builder, inst->global);
    Values x = values_copy(builder_scratch(builder), inst->operands);
    FOR_EACH (i, x)
        x.items[i] = repeat_handle(builder, x.items[i], params);
    return inst->op == OP_CALL   ? build_call(builder, inst->callee, x).items[0]
           : inst->op == OP_LOAD ? build_load(builder, x.items[0])
                                 : build_element(builder, x.items[0], x.items[1]);
}

static Function *define_helper(Texture texture, const Helper *helper, const HelperCall *call, Values arguments)
{
    Kernels *kernels = texture.kernels;
    Module *module = kernels->module;
    const Global *global = helper->is_shared ? NULL : texture_access(kernels, texture.handle).global;
    const char *stem = helper->is_shared
                           ? helper->stem
                           : format_string(kernels->arena, "%s_%s", helper->stem, global ? global->stem : "texture");
    Builder builder;
    Function *function = open_function(kernels, &builder, stem, NULL, call->arguments);
    function->span = builder.span = global ? global->span : texture.builder->span;
    function->output.comment = helper->comment;
    Value **params = function->body->params.items, *inside[MOST_HELPER_ARGUMENTS] = {0};
    FOR_EACH (i, call->names)
        params[i]->name = function->params.items[i].name = intern(module->context, call->names.items[i]);
    texture.builder = &builder;
    texture.handle = helper->is_shared ? NULL : repeat_handle(&builder, texture.handle, &params);
    texture.sampler = helper->is_shared || !texture.sampler ? NULL : repeat_handle(&builder, texture.sampler, &params);
    FOR_EACH (i, arguments)
        inside[i] = arguments.items[i] ? *params++ : NULL;
    Value *result = helper->define(texture, inside);
    function->result = result->type;
    PUSH(function->body->arena, function->body->yields, result);
    simplify(module, function, "filtering");
    leave_out(&kernels->exposing, function);
    return function;
}

Value *call_helper(Texture texture, const Helper *helper, Values arguments)
{
    Kernels *kernels = texture.kernels;
    HelperCall call = {kernels, .key = helper};
    if (!helper->is_shared) {
        Context *context = kernels->module->context;
        call.key =
            key_with_number(context, key_with_number(context, helper, texture.mode.filter), texture.mode.address);
        add_handle(&call, texture.handle);
        if (texture.sampler)
            add_handle(&call, texture.sampler);
    }
    FOR_EACH (i, arguments)
        add_argument(&call, arguments.items[i], helper->names[i]);
    Function *function = map_get(&kernels->made, call.key);
    if (!function) {
        function = define_helper(texture, helper, &call, arguments);
        map_put(&kernels->made, call.key, function);
    }
    return build_call(texture.builder, function, call.arguments).items[0];
}
