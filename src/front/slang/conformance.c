/* Whether a type is what an interface or a generic's constraint asks for. */
#include <string.h>

#include "front/lower/calls.h"
#include "front/lower/operands.h"
#include "front/sema/definitions.h"
#include "front/sema/scopes.h"
#include "front/sema/templates.h"
#include "front/sema/types.h"
#include "front/slang/slang.h"
#include "front/syntax/skip.h"

#define DIFFERENTIABLE_INTERFACES "IDifferentiable IFloat __BuiltinFloatingPointType"
/* A generic is typed anew for each instance, so these need no members. */
#define OTHER_INTERFACES                                                                                               \
    "IArithmetic IComparable IInteger ILogical IDefaultInitializable __BuiltinArithmeticType __BuiltinIntegerType "    \
    "__BuiltinRealType __BuiltinSignedArithmeticType __BuiltinType"

static bool is_slangs_own(const Front *front, uint32_t at)
{
    return is_listed(text_at(front, at), DIFFERENTIABLE_INTERFACES " " OTHER_INTERFACES);
}

bool names_interface(Front *front, const Scope *scope, uint32_t at)
{
    const Decl *decl = head_decl(front, scope, at);
    return decl ? decl->form == FORM_INTERFACE : is_slangs_own(front, at);
}

/* Whether its bases lead to `interface`; or, where that is NULL, to IDifferentiable. */
static bool lists(Front *front, const Decl *decl, const Decl *interface)
{
    bool found = false;
    TokenList bases = bases_of(front, decl);
    descend(front);
    for (size_t i = 0; i < bases.count && !found; i++) {
        const Decl *base = head_decl(front, decl->scope, bases.items[i]);
        found = base ? base == interface || lists(front, base, interface)
                     : !interface && is_listed(text_at(front, bases.items[i]), DIFFERENTIABLE_INTERFACES);
    }
    ascend(front);
    return found;
}

bool may_conform(Front *front, const Decl *decl, const Decl *interface)
{
    interface = interface->pattern ? interface->pattern : interface;
    for (size_t i = 0; i < front->slang.extensions.count && decl->form == FORM_PLAIN; i++) {
        const Decl *extension = front->slang.extensions.items[i];
        if (extended_struct(front, extension) == decl && lists(front, extension, interface))
            return true;
    }
    return lists(front, decl, interface);
}

Decl *parse_interface(Front *front, bool *differentiable)
{
    uint32_t at = front->now.at;
    Decl *decl = head_decl(front, front->now.scope, at);
    if (!decl && is_slangs_own(front, at)) {
        *differentiable = *differentiable || is_listed(text_at(front, at), DIFFERENTIABLE_INTERFACES);
        return NULL;
    }
    Path path = parse_path(front);
    front->now.half_closed = false;
    if (!path.decl)
        fail_undeclared(front, &path, "interface");
    if (!decl || decl->form != FORM_INTERFACE)
        fail(front, at, "expected an interface, found '%s'", path.name);
    *differentiable = *differentiable || lists(front, decl, NULL);
    if (!decl->template_at)
        return decl;
    if (path.decl->kind == DECL_TYPEDEF)
        return holder_of(front, decl_type(front, path.decl));
    return path.decl->template_at ? instantiate(front, path.decl, path.arguments, at) : path.decl;
}

bool conforms(Front *front, const Type *type, const Decl *interface)
{
    const Decl *holder = holder_of(front, type);
    for (size_t i = 0; holder && i < holder->slang.interfaces.count; i++)
        if (holder->slang.interfaces.items[i] == interface)
            return true;
    return false;
}

/* After the parameter's name at `at`. */
static void add_constraints(const Front *front, uint32_t at, bool in_where, TokenList *constraints)
{
    if (word_at(front, ++at) != W_COLON)
        return;
    do {
        PUSH(front->arena, *constraints, at + 1);
        at = skip_type_name(front, at + 1);
    } while (word_at(front, at) == W_AMPERSAND || (in_where && word_at(front, at) == W_COMMA));
}

void check_constraints(Front *front, const Decl *pattern, Decl *parameter, uint32_t name_at, uint32_t token)
{
    const Type *type = parameter->type;
    TokenList constraints = {0};
    add_constraints(front, name_at, false, &constraints);
    for (uint32_t at = pattern->name_at; at < (pattern->body_at ? pattern->body_at : pattern->end); at++)
        if (word_at(front, at) == W_WHERE && text_at(front, at + 1) == parameter->name)
            add_constraints(front, at + 1, true, &constraints);
    bool differentiable = false;
    FOR_EACH (i, constraints) {
        State saved = visit(front, parameter, constraints.items[i]);
        const Decl *interface = parse_interface(front, &differentiable);
        front->now = saved;
        if (interface ? conforms(front, type, interface)
                      : !differentiable || type->marked || type_is_paired(front->types, type))
            continue;
        report_error(front->context, span_at(front, token), "'%s' does not implement '%s'", spell(front, type),
                     interface ? qualified_name(front, interface) : text_at(front, constraints.items[i]));
        report_note(front->context, span_at(front, constraints.items[i]), "'%s' asks that of its parameter '%s'",
                    pattern->name, parameter->name);
        give_up(front);
    }
    parameter->slang.unpaired = pattern->kind == DECL_FUNCTION && pattern->form != FORM_RULE && constraints.count &&
                                !differentiable && type->kind == TYPE_STRUCT;
}

bool is_unpaired(Front *front, uint32_t at)
{
    const Decl *decl = lookup(front, text_at(front, at), at);
    return decl && decl->slang.unpaired && word_at(front, at + 1) != W_DOT && word_at(front, at + 1) != W_SCOPE;
}

size_t value_size_limit(Front *front, const Decl *interface)
{
    uint32_t at = find_attribute(front, interface->first, interface->name_at, W_ANY_VALUE_SIZE);
    if (!at)
        return SIZE_MAX;
    State saved = visit(front, interface, at + 1);
    expect(front, W_PAREN, "'(' and a number of bytes");
    size_t limit = (size_t)parse_constant(front, "a size")->number.integer;
    front->now = saved;
    return limit;
}

typedef struct Requirement {
    const Decl *holder, *interface;
    Decl *decl; /* in the holder's view of the interface */
} Requirement;

static void report_missing(Front *front, const Requirement *requirement)
{
    const Decl *holder = requirement->holder, *decl = requirement->decl;
    report_error(front->context, span_at(front, holder->body_at ? holder->name_at : decl->name_at),
                 "'%s' lacks '%s', which '%s' requires", spell(front, holder->type), decl->name,
                 qualified_name(front, requirement->interface));
    report_note(front->context, span_at(front, decl->name_at), "it is required here");
}

/* Why a method that takes the required arguments will not do, or NULL. */
static const char *mismatch(Front *front, Decl *required, const Function *function)
{
    const Signature *wanted = required->signature;
    const Decl *found = map_get(&front->decl_of, function);
    FOR_EACH (i, wanted->params) {
        const Param *a = &wanted->params.items[i], *b = &found->signature->params.items[i];
        if (a->direction != b->direction || type_scalar_count(a->type) != type_scalar_count(b->type) ||
            type_is_float(a->type) != type_is_float(b->type))
            return format_string(front->arena, "its parameter '%s' differs", b->name);
    }
    if (function->result != wanted->result && !converts_by_interface(front, function->result, wanted->result, false))
        return format_string(front->arena, "it returns '%s', not '%s'", spell(front, function->result),
                             spell(front, wanted->result));
    if (takes_object(found) && is_qualified(required, W_STATIC))
        return "it is not static";
    if (found->writes_object && !find_attribute(front, required->first, required->name_at, W_MUTATING))
        return "it changes its object, and the interface does not say [mutating]";
    return NULL;
}

static void check_method(Front *front, const Requirement *requirement, Decl *member)
{
    Decl *required = requirement->decl;
    const Signature *signature = try_signature(front, required);
    if (!signature)
        return; /* a call of it is an error */
    Call call = {.path = {member, member->name, member->name_at, .within = member->scope}};
    FOR_EACH (i, signature->params)
        PUSH(front->arena, call.arguments,
             (Operand){.type = signature->params.items[i].type, .token = member->name_at});
    Candidate best = choose_overload(front, &call);
    const char *cause = best.cost == NO_CONVERSION
                            ? format_string(front->arena, "it does not take %s", spell_arguments(front, call.arguments))
                            : mismatch(front, required, chosen_function(front, best));
    if (!cause)
        return;
    report_error(front->context, span_at(front, best.decl ? best.decl->name_at : member->name_at),
                 "'%s' does not match the method of '%s': %s", member->name,
                 qualified_name(front, requirement->interface), cause);
    report_note(front->context, span_at(front, required->name_at), "it is required here");
}

static void check_requirement(Front *front, void *data)
{
    const Requirement *requirement = data;
    const Decl *decl = requirement->decl;
    const Type *type = requirement->holder->type;
    bool is_accessor = decl->form == FORM_GETTER || decl->form == FORM_SETTER;
    if (decl->body_at || decl->kind == DECL_PROPERTY)
        return;
    Decl *member = find_member(front, type, decl->name);
    /* A field will do for a property, and a struct has a constructor of its fields. */
    const Decl *field =
        is_accessor ? find_member(front, type, intern(front->context, strchr(decl->name, ' ') + 1)) : NULL;
    bool is_built_in = is_accessor && type->kind != TYPE_STRUCT && strstr(decl->name, "[]");
    if (!member && !is_built_in && !(field && field->kind == DECL_FIELD) && decl->form != FORM_CONSTRUCTOR)
        report_missing(front, requirement);
    else if (member && decl->kind == DECL_FUNCTION && decl->form == FORM_PLAIN && !decl->template_at)
        check_method(front, requirement, member);
}

static void check_conformance(Front *front, const Type *type)
{
    Decl *holder = holder_of(front, type);
    if (holder->slang.is_checked)
        return;
    holder->slang.is_checked = true;
    FOR_EACH (i, holder->slang.views) {
        const Decl *interface = holder->slang.interfaces.items[i];
        size_t limit = value_size_limit(front, interface);
        if (type_bytes(type) > limit) {
            report_error(front->context, span_at(front, holder->name_at),
                         "'%s' has %zu bytes, more than the anyValueSize(%zu) of '%s'", spell(front, type),
                         type_bytes(type), limit, interface->name);
            report_note(front->context, span_at(front, interface->name_at), "raise the size here, or remove it");
        }
        Decls required = holder->slang.views.items[i]->members->decls;
        FOR_EACH (j, required)
            attempt(front, check_requirement, &(Requirement){holder, interface, required.items[j]});
    }
}

static void check_struct(Front *front, void *data)
{
    Decl *decl = data;
    TokenList bases = bases_of(front, decl);
    bool has_interface = false;
    FOR_EACH (i, bases)
        has_interface = has_interface || head_decl(front, decl->scope, bases.items[i]);
    if (has_interface)
        check_conformance(front, decl_type(front, decl));
}

void check_conformances(Front *front)
{
    bool was_sound = !has_errors(front->context);
    FOR_EACH (i, front->structs) {
        Decl *decl = front->structs.items[i];
        if (!is_rewritten(decl) || decl->form == FORM_INTERFACE)
            continue;
        if (!is_pattern(decl) && (!is_imported(front, decl) || (decl->type && decl->form == FORM_PLAIN)))
            attempt(front, check_struct, decl);
        for (size_t j = 0; j < decl->instances.count; j++)
            if (decl->instances.items[j]->type)
                attempt(front, check_struct, decl->instances.items[j]);
    }
    if (was_sound && has_errors(front->context))
        give_up(front);
}
