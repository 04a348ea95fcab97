// Arenas, the bodies that live in them, and the tables of passes.
#include "functions.h"
#include "ir/clone.h"
#include "ir/compare.h"
#include "modules.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

START_TEST(arenas_give_back_all_in_whatever_order_they_end)
{
    enum { CHILDREN = 8 };
    uint32_t state = (uint32_t)_i;
    size_t before = memory.bytes_left;
    Arena *parent = arena_create_under(context->arena), *children[CHILDREN] = {0};
    for (int step = 0; step < 200; step++) {
        Arena **child = &children[next_random(&state, CHILDREN)];
        if (*child && !next_random(&state, 4)) {
            arena_destroy(*child);
            *child = NULL;
            continue;
        }
        *child = *child ? *child : arena_create_under(parent);
        size_t length = 1 + next_random(&state, 1U << next_random(&state, 17));
        char *bytes = NEW_ARRAY(next_random(&state, 2) ? *child : arena_create_under(*child), char, length);
        ck_assert(!bytes[0] && !bytes[length - 1]);
        memset(bytes, 1, length);
        ck_assert_uint_eq((uintptr_t)NEW(*child, max_align_t) % _Alignof(max_align_t), 0);
    }
    ck_assert_uint_lt(memory.bytes_left, before);
    arena_destroy(parent);
    ck_assert_uint_eq(memory.bytes_left, before);
}
END_TEST

static Function *sines(int count)
{
    start_function("f");
    Value *x = input(function->result);
    while (count--)
        x = build1(&builder, OP_SIN, x);
    return finish_function(x);
}

START_TEST(a_pass_frees_the_body_that_it_replaces)
{
    sines(1000);
    rewrite_body(module, function, &(Cloner){0});
    size_t left = memory.bytes_left;
    const Inst *old = function->body->first;
    Serial serial = old->serial;
    rewrite_body(module, function, &(Cloner){0});
    ck_assert_uint_eq(memory.bytes_left, left);
    ck_assert_uint_gt(function->body->first->serial, serial);
#ifdef __SANITIZE_ADDRESS__
    ck_assert(__asan_address_is_poisoned(old));
#endif
}
END_TEST

START_TEST(a_body_that_is_held_outlasts_the_pass)
{
    Region *held = hold_body(sines(3)->body);
    rewrite_body(module, function, &(Cloner){0});
    ck_assert(held != function->body && are_same_bodies(module, held, function->body));
    function->body->last->op = OP_COS;
    ck_assert(!are_same_bodies(module, held, function->body));
    size_t left = memory.bytes_left;
    release_body(held);
    ck_assert_uint_gt(memory.bytes_left, left);
}
END_TEST

START_TEST(tables_and_marks_agree_with_an_array)
{
    enum { COUNT = 500 };
    uint32_t state = (uint32_t)_i, stride = 1U << next_random(&state, 23);
    size_t numbers[COUNT] = {0}, count = 0;
    Table table = table_in(context->arena);
    Marks marks = marks_in(context->arena);
    for (size_t step = 1; step < COUNT; step++) {
        uint32_t at = next_random(&state, COUNT);
        ck_assert_int_eq(set_mark(&marks, at * stride), !numbers[at]);
        count += !numbers[at];
        table_put_number(&table, at * stride, numbers[at] = step);
    }
    for (uint32_t at = 0; at < COUNT; at++) {
        ck_assert_uint_eq(table_number(&table, at * stride), numbers[at]);
        ck_assert_int_eq(is_marked(&marks, at * stride), numbers[at] != 0);
    }
    ck_assert_uint_eq(marks.count, count);
}
END_TEST

Suite *unit_suite(void)
{
    Suite *suite = suite_create("memory");
    TCase *tests = add_case(suite, "arenas");
    tcase_add_loop_test(tests, arenas_give_back_all_in_whatever_order_they_end, 0, 20);
    tcase_add_test(tests, a_pass_frees_the_body_that_it_replaces);
    tcase_add_test(tests, a_body_that_is_held_outlasts_the_pass);
    tcase_add_loop_test(tests, tables_and_marks_agree_with_an_array, 0, 20);
    return suite;
}
