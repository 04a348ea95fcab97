/* --validate: the kernel marks each part of a [WriteOnce] resource that it reads, and counts each write to a marked
 * one.
 *
 * A resource's buffer of marks holds the number of breaches, the index of one such element, and then a word for each
 * field of each element. */
#include "kernel/state.h"
#include "opt/simplify.h"

enum { BREACH_COUNT, BREACH_INDEX, FIRST_MARK };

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
    build_built_in(kernels, builder, "InterlockedAdd", "atomicAdd", NULL,
                   VALUES(word_of(builder, marks, constant_int(module, BREACH_COUNT)), constant(module, mark->type, 1)),
                   EFFECT_READS | EFFECT_WRITES | TAKES_PLACE);
    build_store(builder, word_of(builder, marks, constant_int(module, BREACH_INDEX)), element);
    builder_leave(builder);
}

static void add_checks(Kernels *kernels, Builder *builder, Access access, bool writes, const Span *span)
{
    Module *module = kernels->module;
    Global *marks = access.global->memory->marks;
    const Type *type = access.global->type, *word = scalar_type(kernels, SCALAR_UINT);
    if (type->kind == TYPE_STRUCT && type->count == 1) {
        type = type->fields[0].type;
        access.path = values_from(access.path, 1);
    }
    if (type->kind == TYPE_STRUCT || !type->element || !access.path.count ||
        access.path.items[0]->type->kind != TYPE_SCALAR) {
        refuse_use(
            kernels, span,
            format_string(kernels->arena, "--validate is not supported for this use of '%s'", access.global->name),
            "it checks buffers that are one array of elements");
        return;
    }
    Value *element = as_scalar(builder, SCALAR_UINT, access.path.items[0]);
    uint32_t fields = type->element->kind == TYPE_STRUCT ? type->element->count : 1;
    for (uint32_t field = 0; field < fields; field++) {
        if (fields > 1 && access.path.count > 1 && !is_number(access.path.items[1], field))
            continue;
        Value *index = build2(builder, OP_MUL, constant(module, word, fields), element);
        Value *mark =
            word_of(builder, marks, build2(builder, OP_ADD, index, constant(module, word, FIRST_MARK + field)));
        if (writes)
            check_mark(kernels, builder, marks, mark, element);
        else
            build_store(builder, mark, constant(module, word, 1));
    }
}

static void validate_inst(Cloner *cloner, Inst *inst)
{
    Kernels *kernels = ((Validator *)cloner)->kernels;
    Global *written = written_global(kernels->arena, inst),
           *global = written ? written : read_global(kernels->arena, inst);
    if (global && global->memory->marks)
        add_checks(kernels, cloner->builder, access_of(kernels->arena, cloned(cloner, inst->operands.items[0])),
                   written, inst->span);
    clone_inst(cloner, inst);
}

void add_write_once_checks(Kernels *kernels, Kernel *kernel)
{
    Function *checked = kernel->replacement;
    checked->body = kernel->entry->body;
    checked->comment =
        format_string(kernels->arena, "%s (%s), with checks that no element is written after it was read.",
                      kernel->entry->stem, span_label(kernels->arena, checked->span));
    rewrite_body(kernels->module, checked, &(Validator){{.visit = validate_inst}, kernels}.cloner);
    simplify(kernels->module, checked, "adding checks");
}
