#include "ir/built_in_call.h"

#include "base/key.h"

BuiltIn built_in_of(const Inst *inst)
{
    return inst->op == OP_CALL ? inst->callee->built_in : BUILT_IN_NONE;
}

BuiltInRule built_in_rule(const Inst *inst)
{
    return built_in_info(built_in_of(inst))->rule;
}

void mark_built_in(Function *function, BuiltIn built_in, const BuiltInForm *form)
{
    bool fetches = has_trait(built_in, TRAIT_FETCHES) && function->params.items[0].type->writable;
    function->is_built_in = true;
    function->built_in = built_in;
    function->form = form;
    function->is_method = form && form->syntax == SYNTAX_METHOD;
    function->effects = (fetches || has_trait(built_in, TRAIT_READS) ? EFFECT_READS : 0) |
                        (has_trait(built_in, TRAIT_WRITES) ? EFFECT_WRITES : 0);
    function->uses_wave = function->effects == EFFECT_READS && is_wave_operation(built_in, form);
}

/* The row's name in small letters, which the names of values may come from. */
static Name plain_name(Module *module, BuiltIn built_in)
{
    Text name = {.arena = module->arena};
    for (const char *at = built_in_info(built_in)->name; *at; at++)
        text_format(&name, "%c", *at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at);
    return intern(module->context, text_string(&name));
}

static bool takes_place(BuiltIn built_in, const Type *first)
{
    FOR_FORMS (form, built_in)
        if (*form->letters == LETTER_PLACE && form_takes_first(form, first))
            return true;
    return false;
}

Values build_form(Builder *builder, BuiltIn built_in, const BuiltInForm *form, const Type *result, Values operands,
                  const Param *outputs, size_t output_count)
{
    Module *module = builder->module;
    Context *context = module->context;
    Key key = key_with_number(context, KEY(context, built_in_info(built_in), form, result), output_count);
    FOR_EACH (i, operands)
        key = KEY(context, key, operands.items[i]->type);
    Function *function = map_get(&module->built_ins, key);
    if (function)
        return build_call(builder, function, operands);
    function = function_create(module, form ? intern(context, form->name) : plain_name(module, built_in),
                               result ? result : type_void(module->types));
    FOR_EACH (i, operands) {
        const Type *type = operands.items[i]->type;
        PUSH(module->arena, function->params,
             (Param){intern(context, "value"), type, DIRECTION_IN, .is_place = !i && takes_place(built_in, type)});
    }
    for (size_t i = 0; i < output_count; i++)
        PUSH(module->arena, function->params, outputs[i]);
    mark_built_in(function, built_in, form);
    map_put(&module->built_ins, key, function);
    return build_call(builder, function, operands);
}

Value *build_built_in(Builder *builder, BuiltIn built_in, const Type *result, Values operands)
{
    Values outputs = build_form(builder, built_in, NULL, result, operands, NULL, 0);
    return outputs.count ? outputs.items[0] : NULL;
}
