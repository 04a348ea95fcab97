/* Several declarations of one buffer. One of them is the main one, and has the twin. kernel/ makes each use of the
 * others a use of that one, so that every analysis sees a single resource. */
#include "front/interface/bindings.h"
#include "front/interface/kernels.h"
#include "front/sema/definitions.h"
#include "front/syntax/skip.h"

typedef VEC(Declared *) Declarations;

/* What the code does to one buffer, under all its names. */
typedef struct Aliased {
    Declarations names;
    bool is_read, is_written;
} Aliased;

static Declared *declared_as(Front *front, const Global *global)
{
    return binding_of(front, map_get(&front->decl_of, global));
}

/* One that is no array of descriptors. */
static bool is_buffer(const Declared *declared)
{
    const Type *type = declared->binding.type;
    const Global *global = declared->members.items[0]->global;
    if (global && global->memory && global->memory->rank)
        return false;
    return type->kind == TYPE_STRUCT || type->resource.kind == RESOURCE_STRUCTURED || type_is_by_bytes(type);
}

static const Twin *twin_in(const Declared *declared)
{
    FOR_EACH (i, declared->members) {
        const Global *global = declared->members.items[i]->global;
        if (global && global->memory && global->memory->twin)
            return global->memory->twin;
    }
    return NULL;
}

static bool is_writable(const Declared *declared)
{
    const Binding *binding = &declared->binding;
    return binding->kind == BINDS_HANDLE ? binding->type->writable
                                         : binding->kind == BINDS_STORAGE && !(binding->access & ACCESS_READONLY);
}

static const Type *element_of(const Declared *declared)
{
    const Type *type = without_block(declared->binding.type);
    return type_is_open(type) ? type->element : type;
}

/* The finest elements of floats can stand for the most others. */
static bool is_better(Front *front, const Aliased *buffer, const Declared *one, const Declared *other)
{
    const Type *own = element_of(one), *its = element_of(other);
    bool has_floats = own && type_differential(front->types, own),
         had_floats = its && type_differential(front->types, its);
    if (!twin_in(one) != !twin_in(other))
        return twin_in(one);
    if (buffer->is_written && is_writable(one) != is_writable(other))
        return is_writable(one);
    if (has_floats != had_floats)
        return has_floats;
    size_t size = own ? type_bytes(own) : 0, other_size = its ? type_bytes(its) : 0;
    return size != other_size ? size < other_size : one->head.first < other->head.first;
}

static void refuse_pair(Front *front, const Declared *second, const Declared *first, const char *cause,
                        const char *way_out)
{
    const Decl *own = second->members.items[0], *other = first->members.items[0];
    report_error(front->context, span_at(front, own->name_at), "'%s' has the binding of '%s', %s: not supported",
                 own->name, other->name, cause);
    report_note(front->context, span_at(front, other->name_at), "%s", way_out);
}

/* The derivative reads through the main declaration too, so that must lose its `writeonly`. */
static void allow_reads(Front *front, Declared *main)
{
    uint32_t at = find_word(front, main->head, "writeonly");
    if (at != NO_TOKEN && (main->binding.access & ACCESS_WRITEONLY))
        PUSH(front->arena, front->map->mentions, (Mention){at, at + 1, main->members.items[0]->site, .text = ""});
    main->binding.access &= ~(unsigned)ACCESS_WRITEONLY;
}

static void make_alias(Front *front, Declared *alias, Declared *main)
{
    Globals members = {0};
    FOR_EACH (i, main->members) {
        PUSH(front->arena, members, global_of(front, main->members.items[i]));
        memory_of(front, main->members.items[i]);
    }
    FOR_EACH (i, alias->members) {
        global_of(front, alias->members.items[i]);
        memory_of(front, alias->members.items[i])->aliased = members;
    }
}

/* Twins of their own serve as well, if those too are one buffer and nothing is written. */
static bool have_one_twin(const Aliased *buffer)
{
    const Twin *first = twin_in(buffer->names.items[0]);
    for (size_t i = 1; i < buffer->names.count; i++) {
        const Twin *own = twin_in(buffer->names.items[i]);
        if (!first || !own || !shares_binding(own->global, first->global))
            return false;
    }
    return !buffer->is_written;
}

static void join(Front *front, const Aliased *buffer)
{
    Declared *main = buffer->names.items[0];
    FOR_EACH (i, buffer->names)
        main = is_better(front, buffer, buffer->names.items[i], main) ? buffer->names.items[i] : main;
    FOR_EACH (i, buffer->names) {
        Declared *alias = buffer->names.items[i];
        if (alias == main)
            continue;
        if (!is_buffer(alias) || !is_buffer(main)) {
            if (!twin_in(main) != !twin_in(alias) || buffer->is_written)
                refuse_pair(front, alias, main, "and only single buffers can share a twin or stores",
                            "use only one of them in the code that is differentiated");
        } else if (twin_in(alias)) {
            refuse_pair(front, alias, main, "and each has a twin of its own", "keep one twin, which then serves both");
        } else if (buffer->is_written && !is_writable(main) && is_writable(alias)) {
            refuse_pair(front, alias, main, "and is written, while the twin is that of the one that is read-only",
                        "give the twin to the one that is written");
        } else {
            make_alias(front, alias, main);
        }
    }
    if (buffer->is_read && (buffer->is_written || twin_in(main)))
        allow_reads(front, main);
}

static void add_name(Front *front, Aliased *buffer, const Global *global)
{
    Declared *declared = declared_as(front, global);
    FOR_EACH (i, buffer->names)
        if (buffer->names.items[i] == declared)
            return;
    PUSH(front->arena, buffer->names, declared);
}

static bool is_bound_as(const Global *global, const Global *first)
{
    return global->memory && !global->memory->is_twin && !global->memory->aliased.count && global->memory->binding &&
           (global->memory->binding == first->memory->binding || shares_binding(global, first));
}

static bool join_aliases(Front *front, const Effects *effects)
{
    Map seen = {.arena = front->arena};
    bool has_aliases = false;
    FOR_EACH (i, effects->named) {
        const Global *first = effects->named.items[i];
        if (!is_bound_as(first, first) || map_number(&seen, first->memory->binding))
            continue;
        Aliased buffer = {0};
        FOR_EACH (k, effects->named) {
            const Global *global = effects->named.items[k];
            if (!is_bound_as(global, first))
                continue;
            add_name(front, &buffer, global);
            map_put_number(&seen, global->memory->binding, 1);
            buffer.is_read |= use_of(effects, global).is_read;
            buffer.is_written |= use_of(effects, global).writing != WRITTEN_NEVER;
        }
        /* Several entry points may each have a resource of their own at one register. */
        for (size_t k = 0; k < front->module->twinned.count; k++)
            if (is_bound_as(front->module->twinned.items[k], first) && is_one_shader(front))
                add_name(front, &buffer, front->module->twinned.items[k]);
        if (buffer.names.count > 1 && !have_one_twin(&buffer)) {
            join(front, &buffer);
            has_aliases = true;
        }
    }
    return has_aliases;
}

Effects effects_on_buffers(Front *front, const Function *function)
{
    Effects effects = effects_of(front->arena, function, EDGES_WITH_RULES);
    return join_aliases(front, &effects) ? effects_of(front->arena, function, EDGES_WITH_RULES) : effects;
}

const Global *twinned_alias(Front *front, const Global *global)
{
    FOR_EACH (i, front->module->twinned) {
        const Global *other = front->module->twinned.items[i];
        if (shares_binding(global, other) && is_one_shader(front) && is_buffer(declared_as(front, global)) &&
            is_buffer(declared_as(front, other)))
            return other;
    }
    return NULL;
}
