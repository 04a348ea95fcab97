#include "kernel/gather/rows.h"

#include "ir/evaluate.h"
#include "kernel/group/group.h"
#include "kernel/inplace/uses.h"

enum { DEEPEST_INDEX = 6 };

/* How far apart the numbers of two threads are that are neighbours along the axis. */
static uint32_t axis_stride(const Kernel *kernel, uint32_t axis)
{
    return axis ? kernel->size[axis - 1] * axis_stride(kernel, axis - 1) : 1;
}

static uint32_t row_stride(const Kernel *kernel, ThreadRow row)
{
    return row.stride * axis_stride(kernel, row.axis);
}

static bool is_lanewise_integer(const Value *value)
{
    return value->kind == VALUE_RESULT && !type_is_float(value->type) && value->type->kind != TYPE_MATRIX &&
           value->inst->operands.count <= 3 && op_info(value->inst->op)->shape != SHAPE_OWN &&
           op_info(value->inst->op)->shape <= SHAPE_TEST && !type_is_float(value->inst->operands.items[0]->type);
}

/* False unless it follows from numbers and from the thread's place in its group alone. */
static bool evaluate_in(const Kernel *kernel, uint32_t thread, Lane lane, int depth, Number *result)
{
    lane = lane_source(lane);
    ThreadRole role = role_of(kernel, lane.value);
    if (role == ROLE_GROUP_INDEX || role == ROLE_GROUP_THREAD) {
        result->integer =
            role == ROLE_GROUP_INDEX ? thread : thread / axis_stride(kernel, lane.index) % kernel->size[lane.index];
        return true;
    }
    if (!depth || !is_lanewise_integer(lane.value))
        return !type_is_float(lane.value->type) && number_in_lane(kernel, lane, &result->integer);
    const Inst *inst = lane.value->inst;
    Scalar scalar = inst->operands.items[0]->type->scalar;
    Number x[3] = {0};
    FOR_EACH (i, inst->operands) {
        if (!evaluate_in(kernel, thread, (Lane){inst->operands.items[i], lane.index}, depth - 1, &x[i]))
            return false;
        x[i].integer = wrap_integer(inst->operands.items[i]->type->scalar, x[i].integer);
    }
    return evaluate_exact(inst->op, scalar, x, result);
}

static bool is_same_when_tried(const Kernel *kernel, ThreadRow row, Lane lane)
{
    uint32_t stride = row_stride(kernel, row);
    for (uint32_t thread = 0; thread < axis_stride(kernel, AXES); thread++) {
        Number own, first;
        if (!evaluate_in(kernel, thread, lane, DEEPEST_INDEX, &own) ||
            !evaluate_in(kernel, thread - thread / stride % row.count * stride, lane, DEEPEST_INDEX, &first) ||
            own.integer != first.integer)
            return false;
    }
    return true;
}

static bool lane_differs(const Uniformity *uniformity, ThreadRow row, Lane lane, int depth)
{
    lane = lane_source(lane);
    ThreadRole role = role_of(uniformity->kernel, lane.value);
    if (variation_of(uniformity, lane.value) != VARIES)
        return false;
    if (role)
        return axes_of_role(role, lane.index) >> row.axis & 1;
    if (!depth || !is_lanewise_integer(lane.value))
        return true;
    FOR_EACH (i, lane.value->inst->operands)
        if (lane_differs(uniformity, row, (Lane){lane.value->inst->operands.items[i], lane.index}, depth - 1))
            return !is_same_when_tried(uniformity->kernel, row, lane);
    return false;
}

bool differs_in_row(const Uniformity *uniformity, ThreadRow row, const Value *value)
{
    if (row.axis == AXES || (value->type->kind != TYPE_SCALAR && value->type->kind != TYPE_VECTOR))
        return variation_of(uniformity, value) == VARIES;
    for (uint32_t lane = 0; lane < value->type->count; lane++)
        if (lane_differs(uniformity, row, (Lane){value, lane}, DEEPEST_INDEX))
            return true;
    return false;
}

static bool has_in_common(const Uniformity *uniformity, ThreadRow row, Values values)
{
    FOR_EACH (i, values)
        if (differs_in_row(uniformity, row, values.items[i]))
            return false;
    return true;
}

ThreadRow longest_row(const Uniformity *uniformity, Values values, double most)
{
    ThreadRow best = {0};
    for (uint32_t axis = 0; axis < AXES; axis++) {
        uint32_t size = uniformity->kernel->size[axis];
        for (uint32_t count = size; count > best.count; count--)
            for (uint32_t stride = 1; count <= most && count > best.count && stride * count <= size; stride++)
                if (size % (stride * count) == 0 && has_in_common(uniformity, (ThreadRow){axis, stride, count}, values))
                    best = (ThreadRow){axis, stride, count};
    }
    return best;
}

static bool follows_within(const Uniformity *uniformity, ThreadRow row, const Value *value, int depth)
{
    if (role_of(uniformity->kernel, value) || !differs_in_row(uniformity, row, value))
        return true;
    const Inst *inst = depth && value->kind == VALUE_RESULT ? value->inst : NULL;
    if (!inst || !is_pure(inst) || inst->op == OP_CALL || inst->op == OP_LOAD || inst->op == OP_GLOBAL ||
        (type_is_float(value->type) && !is_place(value)))
        return false;
    FOR_EACH (i, inst->operands)
        if (!follows_within(uniformity, row, inst->operands.items[i], depth - 1))
            return false;
    return true;
}

bool follows_from_coordinates(const Uniformity *uniformity, ThreadRow row, const Value *value)
{
    return follows_within(uniformity, row, value, DEEPEST_INDEX);
}

static Value *build_with_number(Builder *builder, Op op, Value *value, uint32_t number)
{
    return build2(builder, op, value, constant(builder->module, value->type, number));
}

/* The kernel's own value with that role, so that proofs see that its indices and ours are alike; or NULL. */
static Value *value_before(const Kernel *kernel, ThreadRole role, const Inst *before)
{
    const Region *body = kernel->replacement->body;
    FOR_EACH (i, body->params)
        if (role_of(kernel, body->params.items[i]) == role)
            return body->params.items[i];
    for (const Inst *inst = holder_in(body, before); inst; inst = inst->previous)
        if (inst->results.count && role_of(kernel, inst->results.items[0]) == role)
            return inst->results.items[0];
    return NULL;
}

Value *build_place_in_row(Builder *builder, const Kernel *kernel, ThreadRow row, const Inst *before)
{
    Value *coordinates = value_before(kernel, ROLE_GROUP_THREAD, before),
          *number = value_before(kernel, ROLE_GROUP_INDEX, before);
    bool has_axis = coordinates && row.axis < coordinates->type->count;
    number = has_axis ? build_part(builder, coordinates, row.axis)
             : number ? number
                      : build_thread_number(builder, kernel);
    uint32_t stride = has_axis ? row.stride : row_stride(kernel, row),
             count = has_axis ? kernel->size[row.axis] : axis_stride(kernel, AXES);
    number = build_with_number(builder, OP_DIV, as_scalar(builder, SCALAR_UINT, number), stride);
    return stride * row.count == count ? number : build_with_number(builder, OP_REM, number, row.count);
}

/* Whether the mates may differ in all of the coordinate. */
static bool spans_axis(const Mate *mate, uint32_t axis)
{
    uint32_t size = mate->uniformity->kernel->size[axis];
    return size == 1 || (mate->other[axis] && (mate->row.axis == AXES || mate->row.count == size));
}

/* `number` with the mate's part of that coordinate in place of the thread's own, each times `stride`. */
static Value *build_moved(const Mate *mate, Value *number, uint32_t axis, uint32_t stride)
{
    Builder *builder = mate->cloner->builder;
    Scalar scalar = number->type->scalar;
    number = build2(builder, OP_SUB, number,
                    as_scalar(builder, scalar, build_with_number(builder, OP_MUL, mate->own[axis], stride)));
    return build2(builder, OP_ADD, number,
                  as_scalar(builder, scalar, build_with_number(builder, OP_MUL, mate->other[axis], stride)));
}

Value *build_mate_number(const Mate *mate)
{
    const Kernel *kernel = mate->uniformity->kernel;
    Builder *builder = mate->cloner->builder;
    bool is_anywhere = spans_axis(mate, 0) && spans_axis(mate, 1) && spans_axis(mate, 2);
    Value *number = is_anywhere ? zero(builder->module, type_scalar(builder->module->types, SCALAR_UINT))
                                : build_thread_number(builder, kernel);
    for (uint32_t axis = 0; axis < AXES; axis++) {
        if (mate->other[axis] && is_anywhere)
            number = build2(builder, OP_ADD, number,
                            build_with_number(builder, OP_MUL, mate->other[axis], axis_stride(kernel, axis)));
        else if (mate->other[axis])
            number = build_moved(mate, number, axis, axis_stride(kernel, axis));
    }
    return name_value(number, intern(builder->module->context, "other_thread"), false);
}

static Value *build_mate_coordinates(const Mate *mate, Value *coordinates, ThreadRole role)
{
    Builder *builder = mate->cloner->builder;
    Scalar scalar = coordinates->type->scalar;
    if (role == ROLE_GROUP_INDEX)
        return as_scalar(builder, scalar, build_mate_number(mate));
    Values lanes = {0};
    for (uint32_t axis = 0; axis < coordinates->type->count; axis++) {
        Value *lane = build_part(builder, coordinates, axis);
        if (mate->other[axis])
            lane = role == ROLE_GROUP_THREAD && spans_axis(mate, axis) ? as_scalar(builder, scalar, mate->other[axis])
                                                                       : build_moved(mate, lane, axis, 1);
        PUSH(builder_scratch(builder), lanes, lane);
    }
    return build_construct(builder, coordinates->type, lanes);
}

void bind_for_mate(const Mate *mate, Value *value)
{
    Cloner *cloner = mate->cloner;
    ThreadRole role = role_of(mate->uniformity->kernel, value);
    if (cloned(cloner, value) != value || !differs_in_row(mate->uniformity, mate->row, value))
        return;
    if (role) {
        bind_unnamed(cloner, value, build_mate_coordinates(mate, value, role));
        return;
    }
    FOR_EACH (i, value->inst->operands)
        bind_for_mate(mate, value->inst->operands.items[i]);
    const Inst *inst = value->inst;
    Values operands = cloned_all(cloner, inst->operands);
    Value *copy = inst->op == OP_EXTRACT ? build_extract(cloner->builder, operands.items[0], values_from(operands, 1))
                                         : build_op(cloner->builder, inst->op, value->type, operands, inst->lanes);
    bind_unnamed(cloner, value,
                 value->name
                     ? name_value(copy, intern_format(cloner->builder->module->context, "other_%s", value->name), false)
                     : copy);
}
