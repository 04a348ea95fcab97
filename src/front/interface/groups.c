/* The size of a compute shader's group, and which of its threads are neighbours for ddx. */
#include <string.h>

#include "front/interface/bindings.h"
#include "front/interface/kernels.h"
#include "front/interface/qualifiers.h"
#include "front/lower/intrinsics.h"
#include "front/lower/operands.h"
#include "front/sema/definitions.h"
#include "front/sema/scopes.h"
#include "ir/formula.h"

/* For each kind of derivative group, the token that asks for it, or NO_TOKEN. */
typedef struct Wishes {
    uint32_t square, linear;
} Wishes;

static Wishes wishes_of(const Front *front, const Decl *entry)
{
    TokenRange head = entry ? head_of(entry) : (TokenRange){0};
    Wishes wishes = {find_in_any_case(front, head, "DerivativeGroupQuad"),
                     find_in_any_case(front, head, "DerivativeGroupLinear")};
    FOR_EACH (i, front->passages) {
        TokenRange range = {front->passages.items[i].first, front->passages.items[i].end};
        if (!sets_defaults(front, &front->passages.items[i], W_IN))
            continue;
        if (wishes.square == NO_TOKEN)
            wishes.square = find_word(front, range, "derivative_group_quadsNV derivative_group_quadsKHR");
        if (wishes.linear == NO_TOKEN)
            wishes.linear = find_word(front, range, "derivative_group_linearNV derivative_group_linearKHR");
    }
    return wishes;
}

static void read_numthreads(Front *front, const Decl *entry, GroupShape *shape)
{
    uint32_t at = find_in_any_case(front, head_of(entry), "numthreads");
    for (unsigned axis = 0; axis < 3; axis++) {
        shape->size[axis] = at == NO_TOKEN ? UNSAID : find_number(front, head_of(entry), text_at(front, at), axis);
        if (shape->size[axis] < 1)
            fail(front, entry->name_at, "a compute shader needs [numthreads(x, y, z)], each at least 1");
    }
}

static void read_local_size(Front *front, TokenRange layout, GroupShape *shape)
{
    for (unsigned axis = 0; axis < 3; axis++) {
        int64_t size = find_number(front, layout, format_string(front->arena, "local_size_%c", "xyz"[axis]), 0);
        int64_t id = find_number(front, layout, format_string(front->arena, "local_size_%c_id", "xyz"[axis]), 0);
        if (!size)
            fail(front, layout.first, "a local size must be at least 1");
        shape->size[axis] = size == UNSAID ? shape->size[axis] : size;
        shape->size_ids[axis] = id == UNSAID ? shape->size_ids[axis] : id;
    }
}

GroupShape group_shape(Front *front, const Decl *entry)
{
    GroupShape shape = {{1, 1, 1}, {UNSAID, UNSAID, UNSAID}, GROUP_UNSAID};
    State saved = visit(front, entry ? entry : &(Decl){.scope = front->top}, 0);
    front->now.sees_later = true;
    if (front->hlsl)
        read_numthreads(front, entry, &shape);
    FOR_EACH (i, front->passages)
        if (sets_defaults(front, &front->passages.items[i], W_IN))
            read_local_size(front, (TokenRange){front->passages.items[i].first, front->passages.items[i].end}, &shape);
    front->now = saved;
    Wishes wishes = wishes_of(front, entry);
    shape.derivative_group = wishes.linear != NO_TOKEN   ? GROUP_LINEAR
                             : wishes.square != NO_TOKEN ? GROUP_QUADS
                                                         : GROUP_UNSAID;
    return shape;
}

void fixed_group_size(GroupShape shape, uint32_t size[3])
{
    for (int axis = 0; axis < 3; axis++)
        size[axis] = shape.size_ids[axis] == UNSAID ? (uint32_t)shape.size[axis] : 0;
}

Site site_of_group_size(const Front *front)
{
    Site site = {0};
    FOR_EACH (i, front->passages) {
        const Passage *passage = &front->passages.items[i];
        for (uint32_t at = passage->first; at < passage->end && sets_defaults(front, passage, W_IN); at++)
            if (strncmp(text_at(front, at), "local_size_", strlen("local_size_")) == 0)
                site = passage->site;
    }
    return site;
}

/* A host that sets the side also sets a constant with the same id, whose default tells more of it than a mere 1 does.
 */
static int64_t usual_side(Front *front, GroupShape shape, uint32_t axis)
{
    Decls globals = shape.size[axis] == 1 ? all_globals(front) : (Decls){0};
    FOR_EACH (i, globals) {
        Decl *decl = globals.items[i];
        const Formula *formula = is_specialization_constant(front, decl) ? global_of(front, decl)->formula : NULL;
        if (formula && formula->id == shape.size_ids[axis] && formula->usual > 0)
            return formula->usual;
    }
    return shape.size[axis];
}

static const Formula *side_of_group(Front *front, GroupShape shape, uint32_t axis)
{
    if (shape.size_ids[axis] == UNSAID)
        return formula_uint(front->module, (uint32_t)shape.size[axis]);
    Global *size = built_in_global(front, intern(front->context, "gl_WorkGroupSize"), NO_TOKEN);
    return formula_create(front->module, (Formula){FORMULA_GROUP, size->type->element, usual_side(front, shape, axis),
                                                   axis, .global = size});
}

const Formula *threads_in_group(Front *front, GroupShape shape)
{
    const Formula *threads = side_of_group(front, shape, 0);
    for (uint32_t axis = 1; axis < 3; axis++)
        threads = formula2(front->module, OP_MUL, threads, side_of_group(front, shape, axis));
    return threads;
}

Value *group_size_value(Front *front, uint32_t token)
{
    GroupShape shape = group_shape(front, NULL);
    Builder *builder = builder_on(front, token);
    Value *lanes[3];
    for (uint32_t axis = 0; axis < 3; axis++) {
        front->host.group_sides[axis] = side_of_group(front, shape, axis);
        lanes[axis] = build_formula(builder, front->host.group_sides[axis]);
    }
    return build_construct(builder, type_vector(front->types, SCALAR_UINT, 3), (Values){lanes, 3, 0});
}

void read_derivative_group(Front *front, void *data)
{
    const Decl *entry = data;
    Wishes wishes = wishes_of(front, entry);
    uint32_t square = wishes.square, linear = wishes.linear, size[3];
    if (square == NO_TOKEN && linear == NO_TOKEN)
        return;
    if (square != NO_TOKEN && linear != NO_TOKEN)
        fail(front, square > linear ? square : linear, "'%s' and '%s' exclude each other; keep one",
             text_at(front, square), text_at(front, linear));
    GroupShape shape = group_shape(front, entry);
    fixed_group_size(shape, size);
    if (square != NO_TOKEN && (size[0] % 2 || size[1] % 2))
        fail(front, square, "'%s' needs a group whose width and height are even, but this one is %u by %u",
             text_at(front, square), size[0], size[1]);
    if (linear != NO_TOKEN && size[0] * size[1] * size[2] % 4)
        fail(front, linear, "'%s' needs a group whose size is a multiple of 4, but this one has %u threads",
             text_at(front, linear), size[0] * size[1] * size[2]);
    if (linear != NO_TOKEN && front->hlsl && size[1] * size[2] != 1 && !front->options->for_spirv)
        fail(front, linear, "HLSL cannot express '%s' for a group of more than one row; make it [numthreads(%u, 1, 1)]",
             text_at(front, linear), size[0] * size[1] * size[2]);
    front->module->quads = shape.derivative_group;
    front->module->has_derivative_group = true;
    front->module->declares_derivative_group =
        word_at(front, square == NO_TOKEN ? linear : square) == W_KERNEL_ATTRIBUTE;
    map_put_number(&front->map->derivative_groups, entry->name, shape.derivative_group);
}
