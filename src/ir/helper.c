#include "ir/helper.h"

#include <string.h>

#include "base/key.h"

const Helper *helper_of(const Inst *inst)
{
    return inst->op == OP_CALL ? inst->callee->helper : NULL;
}

/* To some compilers a half is a float, so overloads cannot tell the two apart. */
static Name stem_for(Module *module, const Helper *helper, const Type *type)
{
    if (!type_is_numeric(type) || type->scalar == SCALAR_FLOAT || type->scalar == SCALAR_INT ||
        type->scalar == SCALAR_BOOL)
        return intern(module->context, helper->stem);
    return intern_format(module->context, "%s_%s", helper->stem,
                         type_spelling(module->arena, type_scalar(module->types, type->scalar), LANGUAGE_HLSL));
}

static Function *define_helper(Module *module, const Helper *helper, Values arguments)
{
    Function *function = function_create(module, stem_for(module, helper, LAST(arguments)->type), NULL);
    Helper *kept = NEW(module->arena, Helper);
    *kept = *helper;
    function->helper = kept;
    function->generated = function->summarized = function->is_derived = true;
    function->output.comment = helper->comment;
    const char *names = helper->params;
    FOR_EACH (i, arguments) {
        size_t length = strcspn(names, " ");
        PUSH(module->arena, function->params,
             (Param){.name = intern_bytes(module->context, names, length),
                     .type = arguments.items[i]->type,
                     .direction = DIRECTION_IN});
        names += length + (names[length] == ' ');
    }
    Builder builder = builder_for(module, function);
    Value *result = helper->build(&builder, helper, function->body->params.items);
    PUSH(function->body->arena, function->body->yields, result);
    function->result = result->type;
    return function;
}

Value *build_helper_call(Builder *builder, const Helper *helper, Values arguments)
{
    Module *module = builder->module;
    Key key = intern(module->context, helper->stem);
    FOR_EACH (i, arguments)
        key = KEY(module->context, key, arguments.items[i]->type);
    if (!map_get(&module->helpers, key))
        map_put(&module->helpers, key, define_helper(module, helper, arguments));
    Function *function = map_get(&module->helpers, key);
    if (helper->transposed && is_number(LAST(arguments), 0))
        return zero(module, function->result);
    return build_call(builder, function, arguments).items[0];
}
