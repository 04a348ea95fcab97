#include "ir/build.h"
#include "ir/built_in_call.h"
#include "ir/kernel.h"

#include "ir/fold.h"
#include "ir/share.h"

Values values_from(Values values, size_t first)
{
    return first < values.count ? (Values){values.items + first, values.count - first, 0} : NO_VALUES;
}

Values values_copy(Arena *arena, Values values)
{
    Values copy = {NEW_ARRAY(arena, Value *, values.count), values.count, values.count};
    FOR_EACH (i, values)
        copy.items[i] = values.items[i];
    return copy;
}

Builder builder_at(Module *module, Region *region, Inst *before)
{
    Builder builder = {.module = module, .region = region, .before = before};
    if (before)
        builder_follow(&builder, before);
    return builder;
}

void builder_follow(Builder *builder, const Inst *inst)
{
    builder->span = inst->span;
    builder->statement = inst->statement ? inst->statement : builder->statement;
}

Builder builder_for(Module *module, Function *function)
{
    function->body = body_create(module);
    FOR_EACH (i, function->params) {
        const Param *param = &function->params.items[i];
        if (param->direction & DIRECTION_IN)
            name_value(add_param(module, function->body, param->type), param->name, true);
    }
    Builder builder = builder_at(module, function->body, NULL);
    builder.span = function->span;
    return builder;
}

Arena *builder_scratch(const Builder *builder)
{
    return builder->scratch ? builder->scratch : builder->region->arena;
}

void builder_enter(Builder *builder, Region *region)
{
    builder->region = region;
    builder->before = NULL;
}

void builder_leave(Builder *builder)
{
    Inst *owner = builder->region->owner;
    builder->region = owner->parent;
    builder->before = owner->next;
}

Value *name_value(Value *value, Name name, bool by_user)
{
    if (name && value_region(value) && (!value->name || (by_user && !value->named_by_user))) {
        value->name = name;
        value->named_by_user = by_user;
    }
    return value;
}

Value *name_or_copy(Builder *builder, Value *value, Name name)
{
    bool has_name = value->named_by_user && value->name == name;
    bool is_free = !value->named_by_user && value->kind == VALUE_RESULT &&
                   (value->inst->statement == builder->statement || value->inst->regions[0]);
    if (!has_name && !is_free && value->kind != VALUE_UNDEFINED)
        value = add_result(builder->module, build_inst(builder, OP_COPY, VALUES(value)), value->type);
    return name_value(value, name, true);
}

static Value *append_value(Module *module, Arena *arena, Values *values, Value draft)
{
    Value *value = NEW(arena, Value);
    *value = draft;
    value->serial = next_serial(module);
    value->index = (unsigned)values->count;
    PUSH(arena, *values, value);
    return value;
}

Value *add_result(Module *module, Inst *inst, const Type *type)
{
    return append_value(module, inst->parent->arena, &inst->results,
                        (Value){.type = type, .inst = inst, .kind = VALUE_RESULT});
}

Value *add_param(Module *module, Region *region, const Type *type)
{
    return append_value(module, region->arena, &region->params,
                        (Value){.type = type, .region = region, .kind = VALUE_PARAM});
}

Inst *build_inst(Builder *builder, Op op, Values operands)
{
    Arena *arena = builder->region->arena;
    Inst *inst = NEW(arena, Inst);
    *inst = (Inst){.op = op,
                   .is_precise = builder->is_precise,
                   .serial = next_serial(builder->module),
                   .operands = values_copy(arena, operands),
                   .span = builder->span,
                   .statement = builder->statement};
    int regions = op == OP_IF || op == OP_REPEAT ? 2 : op == OP_LOOP || op == OP_BLOCK;
    for (int i = 0; i < regions; i++) {
        inst->regions[i] = region_create(builder->module, arena);
        inst->regions[i]->owner = inst;
    }
    inst_link(inst, builder->region, builder->before);
    return inst;
}

/* An equal instruction that the cursor can see, or a new one with no results yet. */
static Inst *share(Builder *builder, const Inst *draft, const void *subject)
{
    bool may_share = is_pure(draft) && draft->op != OP_COPY;
    Inst **entry = may_share ? find_shared(builder_scratch(builder), &builder->shared, draft, subject) : NULL;
    if (entry && *entry && region_within(builder->region, (*entry)->parent)) {
        (*entry)->is_precise |= builder->is_precise;
        return *entry;
    }
    Inst *inst = build_inst(builder, draft->op, draft->operands);
    inst->lanes = draft->lanes;
    if (draft->op == OP_CALL)
        inst->callee = draft->callee;
    else if (draft->op == OP_GLOBAL)
        inst->global = draft->global;
    if (entry)
        *entry = inst;
    return inst;
}

static Value *only_result(Builder *builder, Inst *inst, const Type *type)
{
    return inst->results.count ? inst->results.items[0] : add_result(builder->module, inst, type);
}

/* A part of a global that holds descriptors is loaded from its own place, which shows what resource it is. */
static Value *load_from_descriptors(Builder *builder, Values operands)
{
    const Inst *load = defined_by(operands.items[0], OP_LOAD);
    const Inst *root = load ? defined_by(load->operands.items[0], OP_GLOBAL) : NULL;
    if (!root || !(root->global->members || holds_descriptors(load->operands.items[0])))
        return NULL;
    Value *place = build_global(builder, root->global);
    for (size_t i = 1; i < operands.count; i++)
        place = build_element(builder, place, operands.items[i]);
    return build_load(builder, place);
}

Value *build_op(Builder *builder, Op op, const Type *type, Values operands, Lanes lanes)
{
    Value *folded = op == OP_EXTRACT ? load_from_descriptors(builder, operands) : NULL;
    if (folded)
        return folded;
    const Inst *root = op == OP_ELEMENT ? defined_by(operands.items[0], OP_GLOBAL) : NULL;
    if (root && root->global->members)
        return build_global(builder, root->global->members[operands.items[1]->number.integer]);
    if (op == OP_ELEMENT && referent_of(operands.items[0]))
        return build_global(builder, referent_of(operands.items[0]));
    if (!builder->verbatim)
        folded = op <= OP_SET_LANES ? fold_composite(builder, op, type, operands, lanes)
                                    : fold_arithmetic(builder, op, type, operands);
    return folded ? folded : build_verbatim(builder, op, type, operands, lanes);
}

Value *build_verbatim(Builder *builder, Op op, const Type *type, Values operands, Lanes lanes)
{
    Inst draft = {.op = op, .lanes = lanes, .operands = operands};
    if (builder->statement && belongs_to_statement(op, type))
        draft.statement = builder->statement;
    return only_result(builder, share(builder, &draft, type), type);
}

/* Both languages and all drivers agree on sums of matrices and on scaling one; all else goes row by row. */
static bool works_on_matrices(Module *module, Op op, Values x)
{
    if (x.count == 2 && (op == OP_MUL || op == OP_DIV))
        return uniform_scalar(module, x.items[1]) || (op == OP_MUL && uniform_scalar(module, x.items[0]));
    return op == OP_ADD || op == OP_SUB || op == OP_NEG || op == OP_CAP ||
           (op == OP_GUARD && uniform_scalar(module, x.items[0]));
}

static Value *build_by_rows(Builder *builder, Op op, Values operands, const Type *shape)
{
    Value *rows[4] = {0}, *row_operands[3] = {0};
    for (uint32_t row = 0; row < shape->count; row++) {
        FOR_EACH (i, operands) {
            Value *operand = operands.items[i];
            row_operands[i] = operand->type->kind == TYPE_MATRIX ? build_part(builder, operand, row) : operand;
        }
        rows[row] = build_typed(builder, op, (Values){row_operands, operands.count, 0});
    }
    const Type *type = type_with_scalar(builder->module->types, shape, rows[0]->type->scalar);
    return build_construct(builder, type, (Values){rows, shape->count, 0});
}

static Value *build_lanewise(Builder *builder, Op op, Values operands)
{
    Types *types = builder->module->types;
    const Type *shape = operands.items[0]->type;
    FOR_EACH (i, operands)
        if (operands.items[i]->type->kind != TYPE_SCALAR)
            shape = operands.items[i]->type;
    if (shape->kind == TYPE_MATRIX && !works_on_matrices(builder->module, op, operands))
        return build_by_rows(builder, op, operands, shape);
    Value *spread[3] = {0};
    FOR_EACH (i, operands) {
        Value *operand = operands.items[i];
        bool is_whole = operand->type->kind != TYPE_SCALAR || shape->kind == TYPE_SCALAR || (op == OP_SELECT && i == 0);
        spread[i] =
            is_whole ? operand : build_splat(builder, type_with_scalar(types, shape, operand->type->scalar), operand);
    }
    Scalar scalar = op_info(op)->shape == SHAPE_TEST ? SCALAR_BOOL : operands.items[op == OP_SELECT]->type->scalar;
    return build_op(builder, op, type_with_scalar(types, shape, scalar), (Values){spread, operands.count, 0},
                    (Lanes){0});
}

static const Type *product_type(Types *types, const Type *a, const Type *b)
{
    if (b->kind != TYPE_MATRIX)
        return type_vector(types, a->scalar, a->count);
    if (a->kind != TYPE_MATRIX)
        return b->element;
    return type_matrix(types, a->scalar, a->count, b->element->count);
}

Value *build_typed(Builder *builder, Op op, Values operands)
{
    Types *types = builder->module->types;
    const Type *type = operands.items[0]->type, *last = LAST(operands)->type;
    Shape shape = op_info(op)->shape;
    if (op == OP_SELECT && type->kind == TYPE_SCALAR && last == operands.items[1]->type)
        type = last;
    else if (shape == SHAPE_LANEWISE || shape == SHAPE_TEST || op == OP_SELECT)
        return build_lanewise(builder, op, operands);
    else if (shape == SHAPE_REDUCE || op == OP_DETERMINANT)
        type = type_scalar(types, type->scalar);
    else if (op == OP_MATMUL)
        type = product_type(types, type, last);
    else if (op == OP_OUTER)
        type = type_matrix(types, type->scalar, type->count, last->count);
    else if (op == OP_TRANSPOSE)
        type = type_matrix(types, type->scalar, type->element->count, type->count);
    return build_op(builder, op, type, operands, (Lanes){0});
}

Value *build1(Builder *builder, Op op, Value *a)
{
    return build_typed(builder, op, VALUES(a));
}

Value *build_construct(Builder *builder, const Type *type, Values parts)
{
    return build_op(builder, OP_CONSTRUCT, type, parts, (Lanes){0});
}

Value *build_splat(Builder *builder, const Type *type, Value *scalar)
{
    return scalar->type == type ? scalar : build_op(builder, OP_SPLAT, type, VALUES(scalar), (Lanes){0});
}

Value *build_convert(Builder *builder, const Type *type, Value *value)
{
    return value->type == type ? value : build_op(builder, OP_CONVERT, type, VALUES(value), (Lanes){0});
}

Value *build_widened(Builder *builder, Value *value)
{
    if (!scalar_is_narrow(value->type->scalar))
        return value;
    return build_convert(builder, type_with_scalar(builder->module->types, value->type, SCALAR_FLOAT), value);
}

Value *build_bitcast(Builder *builder, const Type *type, Value *value)
{
    return value->type == type ? value : build_op(builder, OP_BITCAST, type, VALUES(value), (Lanes){0});
}

/* Constant indices are all ints, so that equal ones are the same value. */
static Value *plain_index(Builder *builder, Value *index)
{
    bool is_plain = index->kind == VALUE_CONSTANT && index->type->kind == TYPE_SCALAR;
    return is_plain ? constant_int(builder->module, index->number.integer) : index;
}

static const Type *step_type(const Type *type, const Value *index)
{
    return type->kind == TYPE_STRUCT ? type->fields[index->number.integer].type : type->element;
}

static Values with_path(Builder *builder, Values head, Values path)
{
    size_t count = head.count + path.count;
    Values operands = {NEW_ARRAY(builder_scratch(builder), Value *, count), count, count};
    FOR_EACH (i, operands)
        operands.items[i] = i < head.count ? head.items[i] : plain_index(builder, path.items[i - head.count]);
    return operands;
}

Value *build_extract(Builder *builder, Value *whole, Values path)
{
    const Type *type = whole->type;
    bool no_diff = false;
    FOR_EACH (i, path) {
        no_diff = no_diff || (type->kind == TYPE_STRUCT && type->fields[path.items[i]->number.integer].no_diff);
        type = step_type(type, path.items[i]);
    }
    if (!path.count)
        return whole;
    Value *part = build_op(builder, OP_EXTRACT, type, with_path(builder, VALUES(whole), path), (Lanes){0});
    return no_diff ? build1(builder, OP_DETACH, part) : part;
}

Value *build_insert(Builder *builder, Value *whole, Values path, Value *part)
{
    if (!path.count)
        return part;
    return build_op(builder, OP_INSERT, whole->type, with_path(builder, VALUES(whole, part), path), (Lanes){0});
}

Value *build_part(Builder *builder, Value *whole, uint32_t index)
{
    if (whole->type->kind == TYPE_SCALAR || whole->type->kind == TYPE_VECTOR)
        return build_swizzle(builder, whole, (Lanes){1, {(uint8_t)index}});
    return build_extract(builder, whole, VALUES(constant_int(builder->module, index)));
}

Value *build_swizzle(Builder *builder, Value *value, Lanes lanes)
{
    const Type *type = type_vector(builder->module->types, value->type->scalar, lanes.count);
    if (value->type->kind == TYPE_SCALAR)
        return build_splat(builder, type, value);
    return build_op(builder, OP_SWIZZLE, type, VALUES(value), lanes);
}

Value *build_set_lanes(Builder *builder, Value *whole, Lanes lanes, Value *part)
{
    if (whole->type->kind == TYPE_SCALAR)
        return part;
    return build_op(builder, OP_SET_LANES, whole->type, VALUES(whole, part), lanes);
}

Values build_call(Builder *builder, Function *callee, Values inputs)
{
    Inst *call = share(builder, &(Inst){.op = OP_CALL, .operands = inputs, .callee = callee}, callee);
    if (call->results.count)
        return call->results;
    if (function_returns(callee))
        add_result(builder->module, call, callee->result);
    FOR_EACH (i, callee->params)
        if (callee->params.items[i].direction & DIRECTION_OUT)
            add_result(builder->module, call, callee->params.items[i].type);
    return call->results;
}

Value *build_variable(Builder *builder, const Type *type, Name name)
{
    return name_value(add_result(builder->module, build_inst(builder, OP_VARIABLE, NO_VALUES), type), name, true);
}

Value *build_global(Builder *builder, Global *global)
{
    return only_result(builder, share(builder, &(Inst){.op = OP_GLOBAL, .global = global}, global), global->type);
}

Value *build_element(Builder *builder, Value *place, Value *index)
{
    /* The back ends mark this place themselves, and analyses see further without the mark. */
    if (defined_by(index, OP_CALL) && built_in_of(index->inst) == BUILT_IN_NONUNIFORM && holds_descriptors(place))
        index = index->inst->operands.items[0];
    return build_op(builder, OP_ELEMENT, step_type(place->type, index), VALUES(place, plain_index(builder, index)),
                    (Lanes){0});
}

Value *build_load(Builder *builder, Value *place)
{
    return build_op(builder, OP_LOAD, place->type, VALUES(place), (Lanes){0});
}

void build_store(Builder *builder, Value *place, Value *value)
{
    build_store_lanes(builder, place, (Lanes){0}, value);
}

void build_store_lanes(Builder *builder, Value *place, Lanes lanes, Value *value)
{
    build_inst(builder, OP_STORE, VALUES(place, value))->lanes = lanes;
}

Value *add_if_result(Module *module, Inst *branch, Value *then, Value *otherwise)
{
    PUSH(branch->parent->arena, branch->regions[0]->yields, then);
    PUSH(branch->parent->arena, branch->regions[1]->yields, otherwise);
    return add_result(module, branch, then->type);
}

Inst *build_loop(Builder *builder, Value *start, Counter counter, Value *end)
{
    Module *module = builder->module;
    Inst *loop = build_inst(builder, OP_LOOP, VALUES(start, end));
    loop->counter = counter;
    add_param(module, loop->regions[0], start->type);
    PUSH(loop->parent->arena, loop->regions[0]->yields, constant_bool(module, true));
    return loop;
}

Value *add_carried(Module *module, Inst *loop, Value *first)
{
    Value *carried = add_param(module, loop->regions[0], first->type);
    PUSH(loop->parent->arena, loop->operands, first);
    PUSH(loop->parent->arena, loop->regions[0]->yields, carried);
    add_result(module, loop, first->type);
    return carried;
}

void set_next(Value *carried, Value *next)
{
    carried->region->yields.items[carried->index] = next;
}

Value *carried_first(const Value *carried)
{
    return carried->region->owner->operands.items[LOOP_CARRIED + carried->index - 1];
}

Value *carried_next(const Value *carried)
{
    return carried->region->yields.items[carried->index];
}

Value *carried_result(const Value *carried)
{
    return carried->region->owner->results.items[carried->index - 1];
}
