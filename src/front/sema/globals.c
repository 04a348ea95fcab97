/* Variables outside functions, and the values of constants. */
#include "front/interface/qualifiers.h"
#include "front/lower/limits.h"
#include "front/lower/operands.h"
#include "front/sema/definitions.h"
#include "front/sema/scopes.h"
#include "front/sema/types.h"
#include "front/slang/slang.h"
#include "front/syntax/skip.h"
#include "ir/formula.h"

bool is_qualified(const Decl *decl, Word qualifier)
{
    return decl->qualifiers & QUALIFIER(qualifier);
}

/* Whether the host supplies it, so that an initializer is only a default. */
static bool comes_from_host(const Front *front, const Decl *decl)
{
    if (decl->kind == DECL_LOCAL)
        return false;
    return front->hlsl ? !is_qualified(decl, W_STATIC) : is_qualified(decl, W_UNIFORM);
}

bool is_specialization_constant(const Front *front, const Decl *decl)
{
    return find_attribute(front, decl->first, decl->type_at, W_CONSTANT_ID);
}

Storage storage_of(const Front *front, const Decl *decl)
{
    if (is_qualified(decl, W_SHARED) || (is_qualified(decl, W_BUFFER) && !is_qualified(decl, W_READONLY)))
        return STORAGE_MEMORY;
    bool read_only = is_qualified(decl, W_CONST) || is_qualified(decl, W_IN) || is_qualified(decl, W_BUFFER) ||
                     comes_from_host(front, decl);
    return read_only ? STORAGE_READ_ONLY : STORAGE_PRIVATE;
}

/* NULL for a `let` that has not been typed yet. */
static const Type *declared_type(Front *front, Decl *decl)
{
    return decl->type || !decl->is_inferred ? decl_type(front, decl) : NULL;
}

Value *first_value(Front *front, Decl *decl, bool wants_constant)
{
    const Type *type = declared_type(front, decl);
    State saved = visit(front, decl, find_initializer(front, decl->name_at) + 1);
    front->now.wants_constant = wants_constant;
    Value *value = lower_initializer(front, type, parse_initializer(front));
    front->now = saved;
    return value;
}

static Value *scratch_value(Front *front, Decl *decl, bool wants_constant)
{
    State saved = front->now;
    begin_scratch(front);
    Value *value = first_value(front, decl, wants_constant);
    front->now = saved;
    return value;
}

const Type *variable_type(Front *front, Decl *decl)
{
    const Type *type = declared_type(front, decl);
    if (!type || (type->kind == TYPE_ARRAY && !type->count && find_initializer(front, decl->name_at)))
        decl->type = scratch_value(front, decl, false)->type;
    return decl->type;
}

static void find_type(Front *front, void *decl)
{
    variable_type(front, decl);
}

const Type *try_variable_type(Front *front, Decl *decl)
{
    return quietly(front, find_type, decl) ? decl->type : NULL;
}

Value *constant_value(Front *front, Decl *decl)
{
    if (!decl->constant && is_qualified(decl, W_CONST) && decl->type_at && !is_qualified(decl, W_UNIFORM) &&
        !is_specialization_constant(front, decl) && find_initializer(front, decl->name_at))
        decl->constant = scratch_value(front, decl, true);
    return decl->constant;
}

static void find_constant(Front *front, void *decl)
{
    constant_value(front, decl);
}

static void find_formula(Front *front, void *data)
{
    Decl *decl = data;
    bool is_given = is_specialization_constant(front, decl) && find_initializer(front, decl->name_at);
    const Value *value = is_given ? scratch_value(front, decl, true) : decl->constant;
    const Formula *formula = value ? formula_in_file(front, value) : NULL;
    if (formula && is_given && formula->kind == FORMULA_NUMBER) {
        visit(front, decl, 0);
        int64_t id = find_number(front, head_of(decl), "constant_id", 0);
        decl->global->formula =
            formula_create(front->module, (Formula){FORMULA_GIVEN, formula->type, formula->usual, .id = (uint32_t)id});
    } else if (formula && !is_given && formula->kind != FORMULA_NUMBER) {
        decl->global->formula = formula;
    }
}

Global *global_of(Front *front, Decl *decl)
{
    if (decl->global)
        return decl->global;
    const Type *type = variable_type(front, decl);
    if (comes_from_host(front, decl) && !is_qualified(decl, W_SHARED))
        refuse_interface_in(front, type, decl->name_at);
    Global *global = NEW(front->arena, Global);
    *global = (Global){.name = qualified_name(front, decl),
                       .stem = decl->name,
                       .type = type,
                       .storage = storage_of(front, decl),
                       .site = decl->site,
                       .span = span_at(front, decl->name_at)};
    if (type->kind == TYPE_SCALAR && !comes_from_host(front, decl) && quietly(front, find_constant, decl) &&
        decl->constant && decl->constant->kind == VALUE_CONSTANT)
        global->constant = decl->constant;
    map_put(&front->decl_of, global, decl);
    decl->global = global;
    split_uniform(front, decl);
    if (type->kind == TYPE_SCALAR && !global->constant)
        quietly(front, find_formula, decl);
    return global;
}

void lower_global_initializer(Front *front, Decl *decl)
{
    bool given = find_initializer(front, decl->name_at);
    bool starts_at_zero =
        front->hlsl && is_qualified(decl, W_STATIC) && !type_contains(decl->global->type, TYPE_RESOURCE);
    if ((!given && !starts_at_zero) || (comes_from_host(front, decl) && !is_specialization_constant(front, decl)))
        return;
    Function *function = function_create(front->module, decl->name, decl->global->type);
    function->generated = decl->slang.reprinted;
    function->span = decl->global->span;
    function->output.site = decl->site;
    Builder builder = builder_for(front->module, function);
    builder.span = function->span;
    front->now.builder = &builder;
    front->now.body = &(Body){.function = function};
    Value *value = given ? first_value(front, decl, false) : zero(front->module, function->result);
    PUSH(front->arena, function->body->yields, value);
    const Inst *too_deep = finish_source_form(front->module, function);
    if (too_deep)
        fail_too_deep(front, too_deep);
    decl->global->initializer = function;
    front->now.builder = NULL;
    front->now.body = NULL;
}
