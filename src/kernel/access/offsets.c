#include "kernel/access/offsets.h"

#include <math.h>

const Packed *packed_binding(Kernels *kernels, const Binding *binding)
{
    Packer *packer = &kernels->packer;
    const Packed *packed = packed_as(packer, binding->type, binding->packing, binding->order);
    if (!kernels->options.may_go_to_direct3d)
        return packed;
    /* DXIL packs a structured buffer tightly. */
    bool is_sure = binding->kind != BINDS_HANDLE ||
                   lie_alike(packed, packed_as(packer, binding->type, PACKING_SCALAR, binding->order));
    return is_sure && !packed->has_unknown_order ? packed : NULL;
}

void add_to_offset(Builder *builder, ByteOffset *offset, Value *index, uint64_t step, double last)
{
    if (constant_of(index)) {
        offset->fixed += step * (uint32_t)constant_of(index)->number.integer;
        return;
    }
    offset->terms.capacity = offset->terms.count; /* others may share the list */
    PUSH(builder_scratch(builder), offset->terms, (OffsetTerm){as_scalar(builder, SCALAR_UINT, index), step, last});
}

ByteOffset offset_of_part(ByteOffset offset, const Packed *whole, uint32_t index)
{
    offset.fixed += whole->offsets ? whole->offsets[index] : index * whole->stride;
    return offset;
}

static bool is_unbounded(const Type *type)
{
    if (type->kind == TYPE_STRUCT)
        return type->count && is_unbounded(type->fields[type->count - 1].type);
    return type_is_open(type) || type->length;
}

const Packed *offset_of_path(Builder *builder, const Packed *whole, Values path, ByteOffset *offset)
{
    FOR_EACH (i, path) {
        uint32_t field = whole->offsets ? (uint32_t)path.items[i]->number.integer : 0;
        if (whole->offsets)
            offset->fixed += whole->offsets[field];
        else
            add_to_offset(builder, offset, path.items[i], whole->stride,
                          is_unbounded(whole->type) ? (double)INFINITY : whole->type->count - 1);
        whole = packed_part(whole, field);
    }
    return whole;
}

const Packed *offset_in_binding(Kernels *kernels, Builder *builder, Access access, ByteOffset *offset)
{
    const Packed *whole = packed_binding(kernels, access.global->memory->binding);
    if (whole && whole->type != access.global->type) {
        uint32_t member = 0;
        while (whole->type->fields[member].name != access.global->stem)
            member++;
        offset->fixed += whole->offsets[member];
        whole = whole->parts[member];
    }
    return whole ? offset_of_path(builder, whole, access.path, offset) : NULL;
}

static Value *word_of(const Builder *builder, uint64_t number)
{
    return constant(builder->module, type_scalar(builder->module->types, SCALAR_UINT), (double)number);
}

Value *build_offset(Builder *builder, ByteOffset offset, uint64_t unit)
{
    Value *sum = word_of(builder, 0);
    FOR_EACH (i, offset.terms) {
        OffsetTerm term = offset.terms.items[i];
        sum = build2(builder, OP_ADD, sum, build2(builder, OP_MUL, word_of(builder, term.step / unit), term.index));
    }
    return build2(builder, OP_ADD, sum, word_of(builder, offset.fixed / unit));
}

static double last_byte(ByteOffset offset)
{
    double last = (double)offset.fixed;
    FOR_EACH (i, offset.terms)
        last += (double)offset.terms.items[i].step * offset.terms.items[i].last;
    return last;
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

Value *divide_offset(Builder *builder, ByteOffset *offset, uint64_t stride)
{
    ByteOffset whole = {.fixed = offset->fixed - offset->fixed % stride}, rest = {.fixed = offset->fixed % stride};
    uint64_t unit = stride;
    FOR_EACH (i, offset->terms) {
        OffsetTerm term = offset->terms.items[i];
        add_to_offset(builder, term.step % stride ? &rest : &whole, term.index, term.step, term.last);
        unit = common_divisor(unit, term.step);
    }
    *offset = rest;
    Value *index = build_offset(builder, whole, stride);
    if (last_byte(rest) < (double)stride)
        return index;
    uint64_t units = stride / unit;
    Value *sum = build_offset(builder, rest, unit), *count = word_of(builder, units);
    *offset = (ByteOffset){.fixed = rest.fixed % unit};
    add_to_offset(builder, offset, build2(builder, OP_REM, sum, count), unit, (double)units - 1);
    return build2(builder, OP_ADD, index, build2(builder, OP_DIV, sum, count));
}

const Packed *find_scalar(Builder *builder, const Packed *whole, ByteOffset *offset, Values *path)
{
    const Type *type = whole->type;
    if (last_byte(*offset) >= (double)whole->size && !is_unbounded(type))
        return NULL;
    if (!whole->parts)
        return type->kind == TYPE_SCALAR ? whole : NULL;
    if (whole->is_transposed && type->kind == TYPE_MATRIX) {
        Value *lane = divide_offset(builder, offset, whole->matrix_stride);
        bool is_inside = last_byte(*offset) < (double)(type->count * whole->stride);
        Value *row = divide_offset(builder, offset, whole->stride);
        PUSH(builder_scratch(builder), *path, row);
        PUSH(builder_scratch(builder), *path, lane);
        return is_inside ? whole->parts[0]->parts[0] : NULL;
    }
    uint32_t field = 0;
    for (uint32_t i = 0; whole->offsets && i < type->count; i++)
        if (whole->offsets[i] <= offset->fixed &&
            (whole->offsets[i] > whole->offsets[field] || whole->offsets[field] > offset->fixed))
            field = i;
    if (whole->offsets && whole->offsets[field] > offset->fixed)
        return NULL;
    offset->fixed -= whole->offsets ? whole->offsets[field] : 0;
    Value *step = whole->offsets ? constant_int(builder->module, field) : divide_offset(builder, offset, whole->stride);
    PUSH(builder_scratch(builder), *path, step);
    return find_scalar(builder, packed_part(whole, field), offset, path);
}
