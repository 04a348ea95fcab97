/* Joins what the module declares with what the first reading knows, by name. */
#include <string.h>

#include "driver/report/state.h"

Supply *find_supply(Supplies supplies, const char *name)
{
    FOR_EACH (i, supplies)
        if (!strcmp(supplies.items[i].name, name))
            return &supplies.items[i];
    return NULL;
}

/* glslang puts namespaces before a name, and dshade does not. */
static const char *unqualified(const char *name)
{
    return strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
}

static bool is_same_descriptor(const Descriptor *a, const Descriptor *b)
{
    return a->set == b->set && a->binding == b->binding && !strcmp(unqualified(a->name), unqualified(b->name));
}

/* A module lacks what its code does not use, such as the outputs of a backward kernel. A module of nothing but the
 * file's declarations tells of those, and gives the order. */
static Descriptors all_descriptors(Arena *arena, const EntryReport *report)
{
    Words declarations = compile_declarations(&report->module);
    Descriptors all = {0}, own = report->reflection->descriptors;
    if (declarations.count)
        all = reflect(arena, declarations, report->module.shader->dialect.language)->descriptors;
    size_t declared_count = all.count;
    FOR_EACH (i, own) {
        size_t at = 0;
        while (at < declared_count && !is_same_descriptor(&all.items[at], &own.items[i]))
            at++;
        if (at < declared_count)
            all.items[at] = own.items[i];
        else
            PUSH(arena, all, own.items[i]);
    }
    return all;
}

/* The shader's global, if its source reaches the one that the descriptor knows by that name. */
static const Global *reached_global(const Shader *shader, const Descriptor *descriptor, const char *name)
{
    FOR_EACH (i, shader->globals) {
        const Global *global = shader->globals.items[i];
        const Binding *binding = ((const Origin *)map_get(&shader->origins, global))->binding;
        if (binding && !strcmp(global->stem, name) &&
            (global->name == global->stem || descriptor->kind == DESCRIPTOR_PUSH_CONSTANTS ||
             (binding->set == descriptor->set && binding->number == descriptor->binding)))
            return global;
    }
    return NULL;
}

static Supply supply_of_member(const Reflection *reflection, const Descriptor *descriptor, size_t index)
{
    const HostMember *member = &descriptor->shape->members.items[index];
    Supply supply = {member->name, .descriptor = descriptor, member, member->shape,
                     .use = descriptor->use.members[index]};
    supply.use &= descriptor->is_read_only ? USE_READS : USE_READS | USE_WRITES;
    FOR_EACH (i, reflection->referents) {
        const Referent *referent = &reflection->referents.items[i];
        if (member->shape->kind != HOST_REFERENCE || referent->id != member->shape->referent)
            continue;
        supply.is_reference = true;
        supply.shape = referent->shape;
        supply.use |= supply.use && !referent->is_read_only ? USE_WRITES : 0;
    }
    return supply;
}

/* SPIR-V wraps HLSL's buffers and counters in blocks of one member, which this takes off. */
static const HostShape *shape_in_source(const Descriptor *descriptor, Language language)
{
    const HostShape *shape = descriptor->shape;
    if (language != LANGUAGE_HLSL || descriptor->kind != DESCRIPTOR_STORAGE_BUFFER || shape->members.count != 1)
        return shape;
    const HostShape *only = shape->members.items[0].shape;
    return descriptor->counted || (only->kind == HOST_ARRAY && only->length == UNSAID && !only->is_specialized) ? only
                                                                                                                : shape;
}

static void add_supplies(Arena *arena, const EntryReport *report, const Descriptor *descriptor, Supplies *supplies)
{
    if (!descriptor->has_no_instance)
        PUSH(arena, *supplies,
             (Supply){descriptor->name, .of = descriptor->counted, .descriptor = descriptor,
                      .shape = shape_in_source(descriptor, report->module.shader->dialect.language),
                      .use = descriptor->use.whole & (descriptor->is_read_only ? USE_READS : USE_READS | USE_WRITES)});
    for (size_t i = 0; descriptor->use.members && i < descriptor->shape->members.count; i++) {
        Supply supply = supply_of_member(report->reflection, descriptor, i);
        if (!descriptor->has_no_instance)
            supply.name = format_string(arena, "%s.%s", descriptor->name, supply.name);
        if (descriptor->has_no_instance || (supply.is_reference && !descriptor->array))
            PUSH(arena, *supplies, supply);
    }
}

static bool is_among(KernelBindings bindings, const char *name)
{
    FOR_EACH (i, bindings)
        if (!strcmp(bindings.items[i].global->name, name))
            return true;
    return false;
}

/* A block counts whole, if the module uses any of it, or either reading reaches any. */
static Supplies reached_supplies(Arena *arena, const EntryReport *report, KernelBindings known)
{
    Descriptors descriptors = all_descriptors(arena, report);
    Supplies supplies = {0};
    FOR_EACH (i, descriptors) {
        const Descriptor *descriptor = &descriptors.items[i];
        size_t first = supplies.count;
        bool is_reached = descriptor->use.whole;
        add_supplies(arena, report, descriptor, &supplies);
        for (size_t k = first; k < supplies.count; k++) {
            Supply *supply = &supplies.items[k];
            const Global *global = reached_global(report->module.shader, descriptor, supply->name);
            supply->name = global ? global->name : supply->name;
            supply->role = descriptor->counted ? "counter" : supply->use & USE_WRITES ? "output" : "input";
            is_reached |= global || is_among(known, supply->name);
        }
        supplies.count = is_reached ? supplies.count : first;
    }
    return supplies;
}

/* Those of a replaced kernel come first, with the roles that they have in the kernel that the user wrote. */
static Supplies in_order(Arena *arena, Supplies reached, KernelBindings known)
{
    Supplies supplies = {0};
    FOR_EACH (i, known) {
        const KernelBinding *binding = &known.items[i];
        if (binding->global->initializer) /* a specialization constant, which is listed elsewhere */
            continue;
        const Supply *found = find_supply(reached, binding->global->name);
        Supply supply = found ? *found : (Supply){.name = binding->global->name};
        supply.role = binding->role;
        supply.of = binding->primal ? binding->primal->name : binding->stage_value ? binding->stage_value->name : NULL;
        supply.stage_value = binding->stage_value;
        supply.must_stay = binding->must_stay;
        supply.global = binding->global;
        PUSH(arena, supplies, supply);
    }
    FOR_EACH (i, reached)
        if (!is_among(known, reached.items[i].name))
            PUSH(arena, supplies, reached.items[i]);
    return supplies;
}

/* A plain kernel may have twins too, for the derivatives that it calls. */
static void link_twins(Supplies supplies, Globals twinned)
{
    FOR_EACH (i, twinned) {
        const Global *global = twinned.items[i];
        const Twin *twin = global->memory->twin;
        Supply *primal = find_supply(supplies, global->name), *own = find_supply(supplies, twin->global->name);
        if (primal)
            primal->global = global;
        if (own && !own->as_twin) {
            own->as_twin = twin;
            own->role = "twin";
            own->of = own->of ? own->of : global->name;
        }
    }
}

static bool is_listed_constant(const Reflection *reflection, const Global *global)
{
    FOR_EACH (i, reflection->constants)
        if (!strcmp(unqualified(reflection->constants.items[i].name), global->stem))
            return true;
    return false;
}

void list_supplies(Arena *arena, const Translation *translation, const Outline *outline, EntryReport *report)
{
    KernelBindings known = report->kernel ? bindings_of(translation->kernels, report->kernel) : (KernelBindings){0};
    report->supplies =
        in_order(arena, report->reflection ? reached_supplies(arena, report, known) : (Supplies){0}, known);
    FOR_EACH (i, outline->supplied) {
        const Global *global = outline->supplied.items[i];
        Supply *supply = find_supply(report->supplies, global->name);
        if (supply && !supply->global)
            supply->global = global;
        else if (!supply && report->reflection && !is_listed_constant(report->reflection, global))
            PUSH(arena, report->unused, global->name);
    }
    link_twins(report->supplies, translation->source.map->module->twinned);
}
