/* --validate: the kernel marks each part of a [WriteOnce] resource that it reads, and counts each write to a marked
 * one.
 *
 * A resource's buffer of marks holds the number of breaches, the index of one such element, and then a word for each
 * field of each element. */
#include "kernel/checks.h"
#include "kernel/texture/texture.h"
#include "opt/simplify.h"

enum { BREACH_COUNT, BREACH_INDEX, FIRST_MARK };
enum { WORD_BYTES = 4 };

typedef struct Validator {
    Cloner cloner;
    Kernels *kernels;
} Validator;

static Value *word_of(Builder *builder, Global *marks, Value *index)
{
    return build_place(builder, (Access){marks, VALUES(index)});
}

static void check_mark(Kernels *kernels, Builder *builder, Global *marks, Value *mark, Value *element)
{
    Module *module = kernels->module;
    Value *is_read = build2(builder, OP_NOT_EQUAL, build_load(builder, mark), zero(module, mark->type));
    Inst *branch = build_inst(builder, OP_IF, VALUES(is_read));
    builder_enter(builder, branch->regions[0]);
    build_built_in(
        builder, BUILT_IN_ATOMIC_ADD, NULL,
        VALUES(word_of(builder, marks, constant_int(module, BREACH_COUNT)), constant(module, mark->type, 1)));
    build_store(builder, word_of(builder, marks, constant_int(module, BREACH_INDEX)), element);
    builder_leave(builder);
}

static void touch_mark(Kernels *kernels, Builder *builder, Global *marks, Value *number, Value *element, bool writes)
{
    Value *mark =
        word_of(builder, marks, build2(builder, OP_ADD, number, constant(kernels->module, number->type, FIRST_MARK)));
    if (writes)
        check_mark(kernels, builder, marks, mark, element);
    else
        build_store(builder, mark, constant(kernels->module, number->type, 1));
}

/* An element of a byte-address buffer is a word. */
static void check_words(Kernels *kernels, Cloner *cloner, const Inst *inst, Global *marks, bool writes)
{
    Builder *builder = cloner->builder;
    const Type *word = scalar_type(kernels, SCALAR_UINT);
    Value *offset = as_scalar(builder, SCALAR_UINT, cloned(cloner, inst->operands.items[1]));
    Value *first = build2(builder, OP_DIV, offset, constant(kernels->module, word, WORD_BYTES));
    size_t bytes = type_bytes((writes ? LAST(inst->operands) : inst->results.items[0])->type);
    for (size_t i = 0; i * WORD_BYTES < bytes; i++) {
        Value *number = build2(builder, OP_ADD, first, constant(kernels->module, word, (double)i));
        touch_mark(kernels, builder, marks, number, number, writes);
    }
}

static void check_texel(Kernels *kernels, Cloner *cloner, TexelUse use, Global *marks)
{
    Builder *builder = cloner->builder;
    Texture texture = cloned_texture(kernels, cloner, use.handle);
    Texel texel = cloned_texel(texture, cloner, use);
    builder_enter(builder, build_inst(builder, OP_IF, VALUES(build_texel_exists(texture, texel)))->regions[0]);
    Value *number = as_scalar(builder, SCALAR_UINT, build_texel_number(texture, texel));
    touch_mark(kernels, builder, marks, number, number, use.stored);
    builder_leave(builder);
}

static void check_fields(Kernels *kernels, Builder *builder, Access access, bool writes, const Span *span)
{
    Module *module = kernels->module;
    const Type *type = without_block(access.global->type), *word = scalar_type(kernels, SCALAR_UINT);
    Values path = values_from(access.path, type != access.global->type);
    if (type->kind == TYPE_STRUCT || type_is_texture(type) || !path.count) {
        refuse_use(
            kernels, span,
            format_string(kernels->arena, "--validate is not supported for this use of '%s'", access.global->name),
            "it checks buffers that are one array of elements, and loads and stores of whole texels");
        return;
    }
    Value *element = as_scalar(builder, SCALAR_UINT, path.items[0]);
    uint32_t fields = type->element->kind == TYPE_STRUCT ? type->element->count : 1;
    Value *first = build2(builder, OP_MUL, constant(module, word, fields), element);
    for (uint32_t field = 0; field < fields; field++)
        if (fields == 1 || path.count == 1 || is_number(path.items[1], field))
            touch_mark(kernels, builder, access.global->memory->marks,
                       build2(builder, OP_ADD, first, constant(module, word, field)), element, writes);
}

static void validate_inst(Cloner *cloner, Inst *inst)
{
    Kernels *kernels = ((Validator *)cloner)->kernels;
    const Global *global = touched_global(kernels->arena, inst);
    Global *marks = global ? global->memory->marks : NULL;
    bool writes = written_global(kernels->arena, inst);
    TexelUse use = texel_use(kernels, inst);
    if (marks && type_is_by_bytes(global->type))
        check_words(kernels, cloner, inst, marks, writes);
    else if (marks && use.handle && type_is_texture(global->type))
        check_texel(kernels, cloner, use, marks);
    else if (marks)
        check_fields(kernels, cloner->builder, access_of(kernels->arena, cloned(cloner, inst->operands.items[0])),
                     writes, inst->span);
    clone_inst(cloner, inst);
}

void add_write_once_checks(Kernels *kernels, Kernel *kernel)
{
    Function *checked = kernel->replacement;
    checked->body = hold_body(kernel->entry->body);
    checked->output.comment =
        format_string(kernels->arena, "%s (%s), with checks that no element is written after it was read.",
                      kernel->entry->stem, span_label(kernels->arena, checked->span));
    rewrite_body(kernels->module, checked, &(Validator){{.visit = validate_inst}, kernels}.cloner);
    simplify(kernels->module, checked, "adding checks");
}
