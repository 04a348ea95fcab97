/* A Differential type of the user's own. It takes the place of the one that dshade would make, so it must have the same
 * fields in the same order, under whatever names. */
#include "front/lower/reach.h"
#include "front/sema/definitions.h"
#include "front/sema/scopes.h"
#include "front/sema/types.h"
#include "front/slang/slang.h"
#include "front/syntax/skip.h"
#include "ir/interpret.h"

/* The name that a field has in the Differential. */
static Name member_name(Front *front, const Decl *holder, Name name)
{
    for (size_t i = 0; i <= holder->members->imports.count; i++) {
        const Decl *field = map_get(&(i ? holder->members->imports.items[i - 1] : holder->members)->by_name, name);
        uint32_t at = field ? find_attribute(front, field->first, field->name_at, W_DERIVATIVE_MEMBER) : 0;
        if (at)
            return text_at(front, target_of(front, at));
    }
    return name;
}

static _Noreturn void refuse(Front *front, const Decl *own, const char *cause)
{
    unsupported(front, own->name_at, format_string(front->arena, "a Differential that %s", cause),
                "give it one field for each field that carries a gradient, in the same order, named alike or by "
                "[DerivativeMember]; mark the other fields no_diff");
}

void read_own_differential(Front *front, Decl *holder, Type *type)
{
    Decl *own =
        type->marked ? lookup_in(front, holder->members, intern(front->context, "Differential"), NO_TOKEN) : NULL;
    if (!own || !names_type(own) || holder->form == FORM_INTERFACE ||
        (own->scope != holder->members && own->scope->owner->form == FORM_PLAIN))
        return;
    const Type *differential = decl_type(front, own);
    if (differential->kind != TYPE_STRUCT)
        refuse(front, own, "is no struct");
    uint32_t count = 0;
    for (uint32_t i = 0; i < type->count; i++) {
        const Field *field = &type->fields[i];
        const Type *wanted = field->no_diff ? NULL : type_differential(front->types, field->type);
        if (!wanted)
            continue;
        Name name = member_name(front, holder, field->name);
        const Field *found = count < differential->count ? &differential->fields[count++] : NULL;
        if (!found || found->name != name || found->type != wanted || found->no_diff)
            refuse(front, own, format_string(front->arena, "lacks '%s %s' in its place", spell(front, wanted), name));
    }
    if (count < differential->count)
        refuse(front, own, format_string(front->arena, "has the extra field '%s'", differential->fields[count].name));
    if (count && type_differential(front->types, differential) != differential)
        refuse(front, own, "is not its own Differential");
    if (count)
        type->differential = differential;
}

/* Whether it gives the sum of its arguments, of which there may be none. */
static bool adds_up(Front *front, Function *function)
{
    enum { STEP_LIMIT = 1 << 20 };
    Interpreter *interpreter = interpreter_create(front->module, (Seeding){.high = 1});
    size_t cells = cell_count(interpreter, function->result), count = function->params.count;
    Number *inputs = NEW_ARRAY(front->arena, Number, 2 * cells), *outputs = NEW_ARRAY(front->arena, Number, 3 * cells);
    for (size_t i = 0; i < count * cells; i++)
        inputs[i].real = (double)(i % 61) - 7;
    Run run = {.step_limit = STEP_LIMIT};
    interpret(interpreter, function, inputs, outputs, &run);
    for (size_t i = 0; i < cells; i++)
        if (run.ending != ENDED_WELL || outputs[i].real != inputs[i].real + inputs[cells + i].real)
            return false;
    return true;
}

static void check_operation(Front *front, const Decl *holder, const char *name, size_t count)
{
    Decl *decl = find_member(front, holder->type, intern(front->context, name));
    const Type *differential = type_differential(front->types, holder->type);
    if (!decl || decl->kind != DECL_FUNCTION || decl->template_at || !decl->body_at || !try_signature(front, decl))
        return;
    Function *function = function_of(front, decl);
    if (function->result != differential || function->params.count != count ||
        (count && (function->params.items[0].type != differential || function->params.items[1].type != differential)))
        return;
    reach_function(front, function);
    lower_reached(front);
    if (has_errors(front->context) || !function->body || adds_up(front, function))
        return;
    report_warning(front->context, function->span, "this '%s' does not give %s, as derivatives do", name,
                   count ? "the sum of each field" : "zero in each field");
    report_note(front->context, NULL, "only the file's own calls use it");
}

static void check_type(Front *front, void *holder)
{
    check_operation(front, holder, "dzero", 0);
    check_operation(front, holder, "dadd", 2);
}

void check_own_arithmetic(Front *front)
{
    FOR_EACH (i, front->structs) {
        Decl *decl = front->structs.items[i];
        for (size_t j = 0; j <= decl->instances.count && decl->form == FORM_PLAIN; j++) {
            Decl *holder = j ? decl->instances.items[j - 1] : decl;
            if (holder->type && holder->type->marked)
                attempt(front, check_type, holder);
        }
    }
}
