/* What GLSL forbids of an array whose length the host sets.
 *
 * It cannot be assigned, nor can what holds it; it can be passed, so a helper copies it. Where the file spells its
 * length as an expression, no other array has its type, so it moves element by element. And glslang holds a literal
 * index against a length that the host may yet raise. */
#include <string.h>

#include "back/text/emitter.h"
#include "base/key.h"
#include "ir/clone.h"
#include "ir/formula.h"

static const char *copy_of_part(Emitter *emitter, const Type *part, const char *step)
{
    Arena *arena = emitter->arena;
    return print_assignment(emitter, part, format_string(arena, "to%s", step), format_string(arena, "from%s", step));
}

static void define_copy(Emitter *emitter, const Type *type, Name name)
{
    Arena *arena = emitter->arena;
    Text body = {.arena = arena};
    if (type->kind == TYPE_ARRAY)
        text_format(&body, "    for (int i = 0; i < %s; i++) %s\n",
                    format_string(arena, type->length ? "int(%s)" : "%s", length_spelling(arena, type)),
                    copy_of_part(emitter, type->element, "[i]"));
    for (uint32_t i = 0; type->kind == TYPE_STRUCT && i < type->count; i++)
        text_format(&body, "    %s\n",
                    copy_of_part(emitter, type->fields[i].type, format_string(arena, ".%s", type->fields[i].name)));
    text_format(&emitter->copiers, "void %s(out %s, %s)\n{\n%s}\n\n", name, declarator(emitter, type, "to"),
                declarator(emitter, type, "from"), body.bytes);
}

bool has_assignment(const Emitter *emitter, const Type *type)
{
    return emitter->is_hlsl || !type_is_specialized(type);
}

/* glslang takes overloads that differ only in such a length for one function, so each has a name of its own. */
static Name copier_of(Emitter *emitter, const Type *type)
{
    Context *context = emitter->module->context;
    Key key = KEY(context, intern(context, "assign"), type);
    if (map_get(&emitter->names, key))
        return map_get(&emitter->names, key);
    Name stem = legal_name(emitter, intern_format(context, "assign_%s", type_name(emitter, type)));
    Name name = unused_name(
        emitter->module, format_string(emitter->arena, "%.*s", (int)strlen(stem) - (type->kind == TYPE_ARRAY), stem));
    map_put(&emitter->names, key, name);
    map_put_number(&emitter->taken, name, 1);
    define_copy(emitter, type, name);
    return name;
}

const char *print_assignment(Emitter *emitter, const Type *type, const char *target, const char *value)
{
    if (has_assignment(emitter, type))
        return format_string(emitter->arena, "%s = %s;", target, value);
    return format_string(emitter->arena, "%s(%s, %s);", copier_of(emitter, type), target, value);
}

static bool has_unnamed_length(const Type *type)
{
    return type->kind == TYPE_ARRAY && ((type->length && type->length->generated) || has_unnamed_length(type->element));
}

/* A part of a value, or of a place. */
typedef struct Part {
    Value *whole;
    Values path;
    bool is_place;
} Part;

static Value *place_of_part(Builder *builder, Part part)
{
    FOR_EACH (i, part.path)
        part.whole = build_element(builder, part.whole, part.path.items[i]);
    return part.whole;
}

/* Enters a loop over the elements of `array`, and moves `part` to the one in hand. */
static Inst *open_elements(Builder *builder, const Type *array, Part *part)
{
    Inst *loop =
        build_loop(builder, constant_int(builder->module, 0), (Counter){OP_LESS, 1}, build_length(builder, array));
    builder_enter(builder, loop->regions[0]);
    part->path = values_copy(builder_scratch(builder), part->path);
    PUSH(builder_scratch(builder), part->path, loop->regions[0]->params.items[0]);
    return loop;
}

static Value *read_part(Builder *builder, Part part, const Type *type)
{
    if (!has_unnamed_length(type))
        return part.is_place ? build_load(builder, place_of_part(builder, part))
                             : build_extract(builder, part.whole, part.path);
    Value *copy = add_carried(builder->module, open_elements(builder, type, &part), undefined(builder->module, type));
    set_next(copy, build_insert(builder, copy, VALUES(LAST(part.path)), read_part(builder, part, type->element)));
    builder_leave(builder);
    return carried_result(copy);
}

/* Gives the changed whole. */
static Value *write_part(Builder *builder, Part part, Value *value)
{
    if (!has_unnamed_length(value->type)) {
        if (part.is_place)
            build_store(builder, place_of_part(builder, part), value);
        return part.is_place ? NULL : build_insert(builder, part.whole, part.path, value);
    }
    Inst *loop = open_elements(builder, value->type, &part);
    if (!part.is_place)
        part.whole = add_carried(builder->module, loop, part.whole);
    Value *changed = write_part(builder, part, build_extract(builder, value, VALUES(LAST(part.path))));
    if (changed)
        set_next(part.whole, changed);
    builder_leave(builder);
    return changed ? carried_result(part.whole) : NULL;
}

static bool has_unnamed_field(const Type *type)
{
    for (uint32_t i = 0; type->kind == TYPE_STRUCT && i < type->count; i++)
        if ((!type->generated && has_unnamed_length(type->fields[i].type)) || has_unnamed_field(type->fields[i].type))
            return true;
    return type->kind == TYPE_ARRAY && has_unnamed_field(type->element);
}

static void move_by_elements(Cloner *cloner, Inst *inst)
{
    Builder *builder = cloner->builder;
    builder->verbatim = true;
    Values x = cloned_all(cloner, inst->operands);
    const Type *type = inst->results.count ? inst->results.items[0]->type : NULL;
    Value *result = NULL;
    if (inst->op == OP_STORE && has_unnamed_length(x.items[1]->type)) {
        write_part(builder, (Part){x.items[0], .is_place = true}, x.items[1]);
    } else if (type && has_unnamed_length(type) &&
               (inst->op == OP_LOAD || (inst->op == OP_EXTRACT && has_unnamed_field(x.items[0]->type)))) {
        result = read_part(builder, (Part){x.items[0], values_from(x, 1), inst->op == OP_LOAD}, type);
    } else if (type && inst->op == OP_INSERT && has_unnamed_field(type)) {
        result = write_part(builder, (Part){x.items[0], values_from(x, 2), false}, x.items[1]);
    } else if (type && inst->op == OP_CONSTRUCT && has_unnamed_field(type)) {
        result = undefined(builder->module, type);
        FOR_EACH (i, x)
            result = write_part(builder, (Part){result, VALUES(constant_int(builder->module, (int64_t)i)), false},
                                x.items[i]);
    } else {
        clone_inst(cloner, inst);
    }
    if (result)
        bind_value(cloner, inst->results.items[0], result);
}

/* glslang knows the default of a specialization constant, and takes 1 for that of any other. */
static void hide_index(Builder *builder, const Type *array, Value **index)
{
    const Formula *known = array->length ? formula_of(builder->module, *index, NULL) : NULL;
    if (!known || known->kind != FORMULA_NUMBER ||
        known->usual < (array->length->formula->kind == FORMULA_GIVEN ? array->count : 1))
        return;
    Value *length = build_convert(builder, (*index)->type, build_load(builder, build_global(builder, array->length)));
    Value *nothing =
        build_verbatim(builder, OP_MUL, length->type, VALUES(zero(builder->module, length->type), length), (Lanes){0});
    *index = build_verbatim(builder, OP_ADD, length->type, VALUES(*index, nothing), (Lanes){0});
}

static void hide_indices(Module *module, Inst *inst)
{
    Builder builder = builder_at(module, inst->parent, inst);
    const Type *type = inst->operands.items[0]->type;
    for (size_t i = inst->op == OP_INSERT ? 2 : 1; i < inst->operands.count; i++) {
        Value **step = &inst->operands.items[i];
        hide_index(&builder, type, step);
        type = type_part(type, type->kind == TYPE_STRUCT ? (uint32_t)(*step)->number.integer : 0);
    }
}

static bool has_specialized_value(const Function *function)
{
    FOR_NESTED (inst, function->body)
        FOR_EACH (i, inst->operands)
            if (type_is_specialized(inst->operands.items[i]->type))
                return true;
    return false;
}

void spell_specialized_arrays(const Emitter *emitter, Function *function)
{
    if (emitter->is_hlsl || !has_specialized_value(function))
        return;
    rewrite_body(emitter->module, function, &(Cloner){.visit = move_by_elements});
    FOR_NESTED (inst, function->body)
        if (inst->op == OP_ELEMENT || inst->op == OP_EXTRACT || inst->op == OP_INSERT)
            hide_indices(emitter->module, inst);
}
