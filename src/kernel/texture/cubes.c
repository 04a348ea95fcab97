/* The geometry of a cube map, as Vulkan's section "Cube Map Face Selection" has it. Direct3D and OpenGL agree.
 *
 * The faces are +x, -x, +y, -y, +z and -z. In a face's own frame, x goes along its rows, y along its columns, and z
 * out of the cube. */
#include "kernel/texture/texture.h"

/* For the faces across one axis: which lane of a direction each lane of the frame is, and how it is signed. */
typedef enum Sign { PLUS, MINUS, OUTWARD, INWARD } Sign;

static const struct {
    uint32_t lane;
    Sign sign;
} frames[3][3] = {{{2, INWARD}, {1, MINUS}, {0, OUTWARD}},
                  {{0, PLUS}, {2, OUTWARD}, {1, OUTWARD}},
                  {{0, OUTWARD}, {1, MINUS}, {2, OUTWARD}}};

static Value *with_sign(Builder *builder, Value *value, Sign sign, Value *outward)
{
    if (sign == OUTWARD || sign == INWARD)
        value = build2(builder, OP_MUL, outward, value);
    return sign == MINUS || sign == INWARD ? build1(builder, OP_NEG, value) : value;
}

static Value *change_frame(Texture texture, Value *vector, Value *face, bool goes_to_face)
{
    Builder *builder = texture.builder;
    Module *module = builder->module;
    const Type *real = scalar_type(texture.kernels, SCALAR_FLOAT);
    Value *parity = build2(builder, OP_BIT_AND, face, constant_int(module, 1));
    Value *outward = as_variable(texture,
                                 build3(builder, OP_SELECT, build2(builder, OP_EQUAL, parity, constant_int(module, 0)),
                                        constant(module, real, 1), constant(module, real, -1)),
                                 "outward");
    Value *result = NULL;
    for (uint32_t axis = 3; axis--;) {
        Value *lanes[3];
        for (uint32_t own = 0; own < 3; own++) {
            uint32_t other = frames[axis][own].lane;
            lanes[goes_to_face ? own : other] = with_sign(
                builder, build_part(builder, vector, goes_to_face ? other : own), frames[axis][own].sign, outward);
        }
        Value *changed = build_construct(builder, vector->type, (Values){lanes, 3, 0});
        Value *is_no_later = build2(builder, OP_LESS, face, constant_int(module, 2 * axis + 2));
        result = result ? build3(builder, OP_SELECT, is_no_later, changed, result) : changed;
    }
    return result;
}

static Value *define_to_face(Texture texture, Value *const *arguments)
{
    return change_frame(texture, arguments[0], arguments[1], true);
}

static Value *define_from_face(Texture texture, Value *const *arguments)
{
    return change_frame(texture, arguments[0], arguments[1], false);
}

static const Helper TO_FACE = {"to_cube_face",
                               "A direction in the frame of a cube's face: along its rows and columns, and outward.",
                               {"direction", "face"},
                               define_to_face,
                               .is_shared = true};
static const Helper FROM_FACE = {"from_cube_face",
                                 "The direction of a point in the frame of a cube's face.",
                                 {"on_face", "face"},
                                 define_from_face,
                                 .is_shared = true};

/* In a tie, z wins over y, and y over x. */
static Value *define_face(Texture texture, Value *const *arguments)
{
    Builder *builder = texture.builder;
    Value *lengths = as_variable(texture, build1(builder, OP_ABS, arguments[0]), "lengths");
    Value *face = NULL, *longest = NULL;
    for (uint32_t axis = 0; axis < 3; axis++) {
        Value *lane = build_part(builder, arguments[0], axis), *length = build_part(builder, lengths, axis);
        Value *own = build3(builder, OP_SELECT, build2(builder, OP_LESS, lane, number_like(texture, lane, 0)),
                            constant_int(builder->module, 2 * axis + 1), constant_int(builder->module, 2 * axis));
        face = face ? build3(builder, OP_SELECT, build2(builder, OP_GREATER_EQUAL, length, longest), own, face) : own;
        longest = longest ? build2(builder, OP_MAX, longest, length) : length;
    }
    return face;
}

Value *build_cube_face(Texture texture, Value *direction)
{
    static const Helper helper = {"cube_face",
                                  "The face of a cube that a direction meets: +x, -x, +y, -y, +z or -z.",
                                  {"direction"},
                                  define_face,
                                  .is_shared = true};
    return as_variable(texture, call_helper(texture, &helper, VALUES(direction)), "face");
}

static Value *on_face(Texture texture, Value *direction, Value *face)
{
    return as_variable(texture, call_helper(texture, &TO_FACE, VALUES(direction, face)), "on_face");
}

/* From -1 to 1. */
static Value *projected(Texture texture, Value *point)
{
    return build2(texture.builder, OP_DIV, first_lanes(texture, point, 2), build_part(texture.builder, point, 2));
}

Value *build_face_coordinates(Texture texture, Value *direction, Value *face)
{
    Builder *builder = texture.builder;
    Value *place = projected(texture, on_face(texture, direction, face)), *half = number_like(texture, place, 0.5);
    return build2(builder, OP_ADD, build2(builder, OP_MUL, half, place), half);
}

Value *build_face_step(Texture texture, Value *direction, Value *face, Value *step)
{
    Builder *builder = texture.builder;
    Value *point = on_face(texture, direction, face);
    step = call_helper(texture, &TO_FACE, VALUES(step, face));
    Value *outward = build2(builder, OP_MUL, projected(texture, point), build_part(builder, step, 2));
    Value *along = build2(builder, OP_SUB, first_lanes(texture, step, 2), outward);
    return build2(builder, OP_DIV, build2(builder, OP_MUL, number_like(texture, along, 0.5), along),
                  build_part(builder, point, 2));
}

/* On a cube that reaches from -side to side, the centres of texels have whole coordinates. */
static Value *centre_of(Texture texture, Value *position, Value *side)
{
    Builder *builder = texture.builder;
    Value *twice = build2(builder, OP_MUL, number_like(texture, position, 2), position);
    return build2(builder, OP_SUB, build2(builder, OP_ADD, twice, number_like(texture, position, 1)), side);
}

static Value *direction_of(Texture texture, Value *along, Value *outward, Value *face)
{
    Value *point = as_scalar(texture.builder, SCALAR_FLOAT, build_vector(texture, VALUES(along, outward)));
    return as_variable(texture, call_helper(texture, &FROM_FACE, VALUES(point, face)), "direction");
}

Value *build_cube_direction(Texture texture, Value *texel, Value *side)
{
    Value *face = build_part(texture.builder, texel, 2);
    return direction_of(texture, centre_of(texture, first_lanes(texture, texel, 2), side), side, face);
}

/* A centre that overshoots an edge by 1 is folded down by 1, onto the next face. */
static Value *define_across_edge(Texture texture, Value *const *arguments)
{
    Builder *builder = texture.builder;
    Value *side = arguments[2], *one = number_like(texture, side, 1);
    Value *centre = as_variable(texture, centre_of(texture, arguments[0], side), "centre");
    Value *folded =
        as_variable(texture, build3(builder, OP_CLAMP, centre, build1(builder, OP_NEG, side), side), "folded");
    Value *is_beyond = build1(builder, OP_ANY, build2(builder, OP_NOT_EQUAL, centre, folded));
    Value *last = build2(builder, OP_SUB, side, one);
    Value *direction = direction_of(texture, folded, build3(builder, OP_SELECT, is_beyond, last, side), arguments[1]);
    Value *face = build_cube_face(texture, direction);
    Value *along = as_scalar(builder, SCALAR_INT, first_lanes(texture, on_face(texture, direction, face), 2));
    Value *position = build2(builder, OP_MAX, build2(builder, OP_ADD, along, last), number_like(texture, side, 0));
    return build_vector(texture, VALUES(build2(builder, OP_SHIFT_RIGHT, position, one), face));
}

Value *build_across_edge(Texture texture, Value *position, Value *face, Value *side)
{
    static const Helper helper = {"across_cube_edge",
                                  "The column, row and face of a texel that may lie just beyond an edge of its face.",
                                  {"position", "from_face", "side"},
                                  define_across_edge,
                                  .is_shared = true};
    return call_helper(texture, &helper, VALUES(position, face, side));
}
