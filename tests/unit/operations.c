// Walks the table of operations. Each row's derivatives, of first and second order, must agree with finite differences
// for every operand and in every shape, and the manual must list each intrinsic.
#include "check/check.h"
#include "diff/diff.h"
#include "functions.h"

typedef struct Size {
    uint32_t rows, columns;
} Size;

static const Size sizes[] = {{1, 1}, {1, 2}, {1, 3}, {1, 4}, {2, 2}, {3, 3}, {4, 4}, {2, 3}};

static const Type *floats(Size size)
{
    return shaped(SCALAR_FLOAT, size.rows, size.columns);
}

static Value *any_input(Scalar scalar, Size size)
{
    return input(shaped(scalar, size.rows, size.columns));
}

static Value *float_input(Size size)
{
    return input(floats(size));
}

static Value *times(Value *a, Value *b)
{
    return build2(&builder, OP_MUL, a, b);
}

// A result that carries no gradient is made to scale one that does.
static Value *as_factor(Value *value)
{
    const Type *type = type_with_scalar(module->types, value->type, SCALAR_FLOAT);
    Value *factor = build2(&builder, OP_ADD, build_convert(&builder, type, value), constant(module, type, 0.5));
    return times(factor, input(type));
}

static Scalar operand_scalar(Op op)
{
    if (op == OP_AND || op == OP_OR || op == OP_NOT || op == OP_ANY || op == OP_ALL)
        return SCALAR_BOOL;
    return op == OP_REM || (op >= OP_BIT_AND && op <= OP_SHIFT_RIGHT) ? SCALAR_INT : SCALAR_FLOAT;
}

// Each of these gives NULL where the operation has no form of that size.
static Value *use_by_shape(Op op, Size size)
{
    const OpInfo *info = op_info(op);
    bool mixes_lanes = info->shape == SHAPE_VECTOR || info->shape == SHAPE_REDUCE;
    if ((mixes_lanes && size.rows > 1) || (op == OP_CROSS && size.columns != 3))
        return NULL;
    Value *x[3] = {any_input(operand_scalar(op), size)};
    for (int i = 1; i < info->arity; i++)
        x[i] = any_input(operand_scalar(op), op == OP_REFRACT && i == 2 ? sizes[0] : size);
    if (op == OP_GUARD)
        x[1] = times(x[0], x[1]);
    if (op == OP_WITH_SLOPE)
        x[0] = x[1] = times(x[0], x[1]);
    if (op == OP_ACOSH)
        x[0] = build2(&builder, OP_ADD, x[0], constant(module, x[0]->type, 1));
    if (op == OP_REM && x[1])
        x[1] = build2(&builder, OP_ADD, x[1], constant(module, x[1]->type, 1));
    Value *result = x[2]   ? build3(&builder, op, x[0], x[1], x[2])
                    : x[1] ? build2(&builder, op, x[0], x[1])
                           : build1(&builder, op, x[0]);
    return as_factor(result);
}

static Value *use_matrix_operation(Op op, Size size)
{
    Size row = {1, size.columns}, column = {1, size.rows};
    if (size.rows == 1 || ((op == OP_DETERMINANT || op == OP_INVERSE) && size.rows != size.columns))
        return NULL;
    if (op != OP_MATMUL && op != OP_OUTER)
        return build1(&builder, op, float_input(size));
    Value *left = float_input(column), *right = float_input(row);
    if (op == OP_OUTER)
        return build2(&builder, op, left, right);
    Value *matrix = float_input(size), *wide = build2(&builder, op, matrix, float_input((Size){size.columns, 2}));
    Value *product = build2(&builder, OP_DOT, left, build2(&builder, op, matrix, right));
    return times(build2(&builder, op, left, wide), product);
}

static Value *small_index(void)
{
    return build2(&builder, OP_BIT_AND, any_input(SCALAR_INT, sizes[0]), constant_int(module, 1));
}

static Value *use_composite(Op op, Size size)
{
    Value *x = float_input(size), *scalar = float_input(sizes[0]);
    const Type *array = type_array(module->types, x->type, 2);
    bool is_vector = x->type->kind == TYPE_VECTOR;
    switch (op) {
    case OP_CONSTRUCT:
        if (is_vector && size.columns < 4)
            return build_construct(&builder, floats((Size){1, size.columns + 1}), VALUES(x, scalar));
        return build_construct(&builder, array, VALUES(x, times(x, scalar)));
    case OP_SPLAT: return build_splat(&builder, x->type, times(scalar, scalar));
    case OP_EXTRACT: {
        Value *whole = x->type->element ? x : input(array);
        return build_extract(&builder, whole, VALUES(small_index()));
    }
    case OP_INSERT: {
        Value *whole = x->type->element ? x : input(array), *index = small_index();
        return build_insert(&builder, whole, VALUES(index), input(whole->type->element));
    }
    case OP_SWIZZLE: return is_vector ? build_swizzle(&builder, x, (Lanes){3, {1, 0, 1}}) : NULL;
    case OP_SET_LANES:
        return is_vector ? build_set_lanes(&builder, x, (Lanes){2, {1, 0}}, float_input(sizes[1])) : NULL;
    case OP_CONVERT: return build_convert(&builder, type_with_scalar(module->types, x->type, SCALAR_DOUBLE), x);
    case OP_BITCAST:
        return as_factor(build_bitcast(&builder, shaped(SCALAR_UINT, 1, 1), any_input(SCALAR_INT, sizes[0])));
    case OP_DETACH:
    case OP_COPY: return times(x, build1(&builder, op, x));
    default: return build3(&builder, OP_SELECT, any_input(SCALAR_BOOL, size), x, times(x, scalar));
    }
}

static Value *use_if(Value *x)
{
    Inst *branch = build_inst(&builder, OP_IF, VALUES(any_input(SCALAR_BOOL, sizes[0])));
    builder_enter(&builder, branch->regions[0]);
    Value *square = times(x, x);
    builder_leave(&builder);
    return add_if_result(module, branch, square, x);
}

static Value *use_loop(Value *x)
{
    Inst *loop = build_loop(&builder, constant_int(module, 0), (Counter){OP_LESS, 1}, any_input(SCALAR_INT, sizes[0]));
    Value *product = add_carried(module, loop, x);
    builder_enter(&builder, loop->regions[0]);
    set_next(product, build1(&builder, OP_SIN, times(product, x)));
    builder_leave(&builder);
    return carried_result(product);
}

static Value *use_call(Value *x)
{
    Value *factor = input(x->type);
    Function *callee = finish_function(times(x, factor));
    callee->name = callee->stem = intern(context, "product");
    start_function("f");
    x = input(x->type);
    return build_call(&builder, callee, VALUES(x, x)).items[0];
}

static Value *use_memory(Value *x)
{
    Global *global = NEW(module->arena, Global);
    Name name = intern(context, "cells");
    *global = (Global){name, name, type_array(module->types, x->type, 2), STORAGE_PRIVATE, .written = true};
    Value *cells = build_global(&builder, global);
    build_store(&builder, build_element(&builder, cells, small_index()), times(x, x));
    return times(x, build_load(&builder, build_element(&builder, cells, small_index())));
}

static Value *use_discard(Value *x)
{
    Inst *branch = build_inst(&builder, OP_IF, VALUES(any_input(SCALAR_BOOL, sizes[0])));
    builder_enter(&builder, branch->regions[0]);
    build_inst(&builder, OP_DISCARD, NO_VALUES);
    builder_leave(&builder);
    return times(x, x);
}

static Value *use(Op op, Size size)
{
    if (op_info(op)->shape != SHAPE_OWN)
        return use_by_shape(op, size);
    if (op >= OP_MATMUL && op <= OP_INVERSE)
        return use_matrix_operation(op, size);
    if (op <= OP_SELECT)
        return use_composite(op, size);
    switch (op) {
    case OP_IF: return use_if(float_input(size));
    case OP_LOOP: return use_loop(float_input(size));
    case OP_CALL: return use_call(float_input(size));
    case OP_NOTE: build_inst(&builder, op, NO_VALUES)->note = "A note."; return as_factor(float_input(size));
    case OP_GLOBAL:
    case OP_ELEMENT:
    case OP_LOAD:
    case OP_STORE: return use_memory(float_input(size));
    case OP_DISCARD: return use_discard(float_input(size));
    default: return NULL;
    }
}

// A function that gives all gradients of the backward derivative of `primal`.
static Function *gradient_of(Function *primal)
{
    Function *derivative = module_derivative(module, primal, BACKWARD_PLAIN);
    Values inputs = {0};
    start_function("gradient");
    FOR_EACH (i, derivative->params)
        PUSH(module->arena, inputs, input(derivative->params.items[i].type));
    Values outputs = values_from(build_call(&builder, derivative, inputs), 1);
    Field *fields = NEW_ARRAY(module->arena, Field, outputs.count);
    FOR_EACH (i, outputs)
        fields[i] = (Field){intern_format(context, "d%zu", i), outputs.items[i]->type, false};
    const Type *all = type_struct(module->types, intern(context, "Gradients"), fields, (uint32_t)outputs.count);
    return finish_function(build_construct(&builder, all, outputs));
}

static void check_row(Op op, bool second_order)
{
    size_t forms = 0;
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        module = NULL;
        start_function("f");
        Value *result = use(op, sizes[i]);
        if (!result)
            continue;
        Function *subject = finish_function(result);
        if (second_order)
            subject = gradient_of(subject);
        Functions checked = {&subject, 1, 0};
        request_derivatives(module, checked);
        differentiate(module, &(DiffOptions){.budget = DEFAULT_BUDGET});
        const char *verdict = "";
        if (!has_errors(context)) {
            Text text = check_derivatives(module, checked, &(CheckOptions){.points = 8}, LANGUAGE_HLSL);
            verdict = text_string(&text);
        }
        ck_assert_msg(!has_errors(context) && strstr(verdict, "agree") && !strstr(verdict, "all of them 0"),
                      "%s of %ux%u: %s%.2000s", op_info(op)->name, sizes[i].rows, sizes[i].columns, verdict,
                      messages());
        forms++;
    }
    bool only_in_source_form = op >= OP_VARIABLE && op <= OP_CONTINUE;
    ck_assert_msg(forms || only_in_source_form, "no test uses %s", op_info(op)->name);
}

START_TEST(first_derivatives_agree)
{
    check_row((Op)_i, false);
}

START_TEST(second_derivatives_agree)
{
    check_row((Op)_i, true);
}

static const char *table_cell(const char *name)
{
    return name ? format_string(context->arena, " `%s` |", name) : " |";
}

START_TEST(the_manual_lists_the_intrinsics)
{
    Text list = {.arena = context->arena}, page = {.arena = context->arena};
    text_add(&list, "\n| HLSL | GLSL | arguments | gradient |\n| --- | --- | --- | --- |\n");
    for (Op op = 0; op < OP_COUNT; op++) {
        const OpInfo *info = op_info(op);
        bool is_flat = (info->flags & FLAT) || info->shape == SHAPE_TEST || operand_scalar(op) != SCALAR_FLOAT;
        if (info->function[LANGUAGE_HLSL] || info->function[LANGUAGE_GLSL])
            text_format(&list, "|%s%s %d | %s |\n", table_cell(info->function[LANGUAGE_HLSL]),
                        table_cell(info->function[LANGUAGE_GLSL]), info->arity, is_flat ? "none" : "for each");
    }
    text_add(&list, "\n");
    const char *top = getenv("srcdir") ? getenv("srcdir") : ".";
    ck_assert_int_eq(read_file(context, format_string(context->arena, "%s/docs/intrinsics.md", top), &page), 0);
    if (!strstr(text_string(&page), text_string(&list))) {
        fputs(text_string(&list), stderr);
        ck_abort_msg("docs/intrinsics.md lacks the table above");
    }
}

Suite *unit_suite(void)
{
    Suite *suite = suite_create("operations");
    TCase *first = add_case(suite, "first"), *second = add_case(suite, "second"), *manual = add_case(suite, "manual");
    tcase_add_loop_test(first, first_derivatives_agree, 0, OP_COUNT);
    tcase_add_loop_test(second, second_derivatives_agree, 0, OP_COUNT);
    tcase_add_test(manual, the_manual_lists_the_intrinsics);
    return suite;
}
