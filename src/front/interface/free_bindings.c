/* Numbers for the buffers that dshade declares.
 *
 * A compiler gives each resource that has no number the lowest one that is free. So a new buffer goes above all numbers
 * that the file gives, and above as many again as the file leaves open. Then no resource moves, whichever compiler
 * numbers them. In HLSL the same number serves as the register, unless a shift keeps the two apart. */
#include <string.h>

#include "front/interface/bindings.h"

static int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* The numbers that some API takes for it: Direct3D for any array, and OpenGL for one of storage blocks. */
static int64_t numbers_taken(const FileBindings *file, const Declared *declared)
{
    const Register *place = &declared->binding.in_direct3d;
    if (declared == file->loose)
        return (int64_t)declared->members.count;
    return file->front->hlsl || place->bank == 'u' ? larger(place->count, 1) : 1;
}

static bool may_have_open_counter(Front *front, const Declared *declared, bool counts)
{
    const char *kinds = counts ? "AppendStructuredBuffer ConsumeStructuredBuffer RWStructuredBuffer"
                               : "AppendStructuredBuffer ConsumeStructuredBuffer";
    return find_in_type(front, declared->members.items[0], kinds) != NO_TOKEN &&
           find_word(front, declared->head, "counter_binding") == NO_TOKEN;
}

/* A declaration that dshade does not understand may still have a number. */
static int64_t end_of_unread(Front *front)
{
    int64_t end = 0;
    FOR_EACH (i, front->passages) {
        const Passage *passage = &front->passages.items[i];
        if (passage->decl && passage->decl->kind != DECL_UNKNOWN)
            continue;
        TokenRange range = {passage->first, passage->end};
        uint32_t at = find_word(front, range, "register");
        end = larger(end, find_number(front, range, "binding", 0) + 1);
        if (at != NO_TOKEN && strpbrk(text_at(front, at + 2), "0123456789") && !strchr(text_at(front, at + 2), '_'))
            end = larger(end, register_number(front, at + 2) + 1);
    }
    return end;
}

/* In the set that the user chose, or else above those of every set. */
static void find_free_numbers(FileBindings *file)
{
    Front *front = file->front;
    int64_t chosen = front->options->has_twin_set ? front->options->twin_set : UNSAID;
    int64_t numbers = chosen > 0 ? 0 : end_of_unread(front), registers = numbers, open = 0;
    bool counts = find_word(front, (TokenRange){0, front->end}, "IncrementCounter DecrementCounter") != NO_TOKEN;
    FOR_EACH (i, file->all) {
        const Declared *declared = file->all.items[i];
        const Binding *binding = &declared->binding;
        int64_t taken = numbers_taken(file, declared);
        if (binding->in_direct3d.number != UNSAID && (chosen == UNSAID || binding->in_direct3d.space == chosen))
            registers = larger(registers, binding->in_direct3d.number + taken);
        if (binding->kind == BINDS_PUSH_CONSTANTS || (chosen != UNSAID && binding->set != chosen))
            continue;
        if (binding->numbering != NUMBERED_BY_COMPILER)
            numbers = larger(numbers, binding->number + taken);
        if (find_word(front, declared->head, "counter_binding") != NO_TOKEN)
            numbers = larger(numbers, binding->counter_number + 1);
        open +=
            (binding->numbering == NUMBERED_BY_COMPILER ? taken : 0) + may_have_open_counter(front, declared, counts);
    }
    /* Resources that have a binding for Vulkan alone leave their registers open. */
    int64_t open_registers = 0;
    FOR_EACH (i, file->all) {
        Register place = file->all.items[i]->binding.in_direct3d;
        open_registers += place.number == UNSAID && place.bank == 'u' && place.space == larger(chosen, 0)
                              ? larger(place.count, 1)
                              : 0;
    }
    file->next_number = larger(numbers + open, front->hlsl ? registers + open_registers : 0);
    file->next_register = front->options->shifts.count ? registers + open_registers : file->next_number;
}

/* An array of no fixed length takes all the later registers of its space. */
static int64_t free_space(const FileBindings *file, int64_t wanted)
{
    int64_t last = wanted;
    bool is_taken = false;
    FOR_EACH (i, file->all) {
        Register place = file->all.items[i]->binding.in_direct3d;
        is_taken |= place.bank == 'u' && !place.count && place.space == wanted;
        last = larger(last, place.space);
    }
    return is_taken ? last + 1 : wanted;
}

/* A space that nothing else has, for a new array of no fixed length. */
static int64_t own_space(FileBindings *file)
{
    int64_t last = free_space(file, file->front->options->twin_set);
    FOR_EACH (i, file->all)
        last = larger(last, file->all.items[i]->binding.in_direct3d.space);
    return last + ++file->own_spaces;
}

Binding *new_binding(Front *front, Name name, const Type *type, int64_t count)
{
    FileBindings *file = file_bindings(front);
    if (file->next_number == UNSAID)
        find_free_numbers(file);
    int64_t set = front->options->twin_set;
    Binding *binding = NEW(front->arena, Binding);
    *binding = (Binding){.kind = front->hlsl ? BINDS_HANDLE : BINDS_STORAGE,
                         .name = name,
                         .type = type,
                         .set = set,
                         .number = file->next_number,
                         .counter_number = UNSAID,
                         .numbering = NUMBERED_BY_BINDING,
                         .in_direct3d = count ? (Register){'u', file->next_register, free_space(file, set), count}
                                              : (Register){'u', 0, own_space(file), 0},
                         .packing = PACKING_STD430};
    file->next_number += larger(count, 1);
    file->next_register += larger(count, 1);
    return binding;
}
