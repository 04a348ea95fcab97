/* Where floats cannot be added to atomically, a twin is declared as integers of the same layout: its view. A matrix
 * becomes an array of the vectors that lie together, and two halves become a word. */
#include "kernel/access/cells.h"

static const Type *view_of(Kernels *kernels, Twin *twin, const Type *type, MatrixOrder order, const void *key);

static const Type *generated_struct(Kernels *kernels, Name stem, Field *fields, uint32_t count)
{
    Name name = unused_name(kernels->module, format_string(kernels->arena, "%s_bits", stem));
    Type *type = type_struct(kernels->module->types, name, fields, count);
    type->generated = type->exact_name = true;
    return type;
}

static const Type *struct_view(Kernels *kernels, Twin *twin, const Type *type, MatrixOrder order)
{
    Field *fields = NEW_ARRAY(kernels->arena, Field, type->count);
    const Placing *placings = map_get(twin->placings, type);
    bool is_same = true;
    for (uint32_t i = 0; i < type->count; i++) {
        MatrixOrder own = placings && placings[i].order ? placings[i].order : order;
        fields[i] = type->fields[i];
        fields[i].type = view_of(kernels, twin, fields[i].type, own, &fields[i]);
        is_same &= fields[i].type == type->fields[i].type;
    }
    if (is_same)
        return type;
    if (!type->is_block)
        return generated_struct(kernels, type->stem, fields, type->count);
    Type *block = NEW(kernels->arena, Type);
    *block = *type;
    block->fields = fields;
    return block;
}

static const Type *buffer_view(Kernels *kernels, Twin *twin, const Type *type, MatrixOrder order)
{
    /* A typed buffer has atomics only for scalars. */
    if (!type->element || (type->resource.kind == RESOURCE_TYPED_BUFFER && type->element->kind != TYPE_SCALAR))
        return type;
    const Type *element = view_of(kernels, twin, type->element, order, twin);
    twin->is_wrapped = element->kind == TYPE_ARRAY; /* which a buffer's element cannot be */
    if (twin->is_wrapped) {
        Field *field = NEW(kernels->arena, Field);
        *field = (Field){intern(kernels->module->context, "cells"), element, false};
        element = generated_struct(kernels, twin->global->stem, field, 1);
    }
    return type_with_element(kernels->module->types, type, element);
}

/* The view of a matrix is an array. */
static void check_arrays_of_arrays(Kernels *kernels, const Twin *twin)
{
    Dialect dialect = kernels->dialect;
    if (kernels->is_hlsl || dialect.es || !dialect.version || dialect.version >= 430)
        return;
    refuse_use(kernels, twin->global->span,
               format_string(kernels->arena, "the twin '%s' needs arrays of arrays, which #version %d does not have",
                             twin->global->stem, dialect.version),
               "use #version 430, or leave the matrix out of --wrt");
}

/* What cannot be viewed stays as it is, and is refused only if something is added to it. */
static const Type *view_of(Kernels *kernels, Twin *twin, const Type *type, MatrixOrder order, const void *key)
{
    Types *types = kernels->module->types;
    switch (type->kind) {
    case TYPE_RESOURCE: return buffer_view(kernels, twin, type, order);
    case TYPE_ARRAY:
        if (type->element->kind == TYPE_MATRIX)
            check_arrays_of_arrays(kernels, twin);
        return type_with_element(types, type, view_of(kernels, twin, type->element, order, key));
    case TYPE_STRUCT: return struct_view(kernels, twin, type, order);
    case TYPE_MATRIX: break;
    default: return type->scalar == SCALAR_FLOAT ? type_with_scalar(types, type, SCALAR_UINT) : type;
    }
    if (order == ORDER_OF_COMPILER && twin->states_order)
        order = ORDER_COLUMNS;
    if (type->scalar != SCALAR_FLOAT || order == ORDER_OF_COMPILER)
        return type;
    uint32_t counts[] = {type->count, type->element->count};
    bool is_transposed = order == ORDER_COLUMNS;
    map_put_number(&twin->transposed, key, is_transposed);
    return type_array(types, type_vector(types, SCALAR_UINT, counts[!is_transposed]), counts[is_transposed]);
}

/* NULL unless it is an open array of halves that fill whole words. */
static const Type *words_view(Kernels *kernels, const Type *type)
{
    const Type *array = without_block(type), *element = array->element;
    if (!type_is_open(array) || !element || !type_is_float(element) || element->scalar != SCALAR_HALF ||
        element->kind == TYPE_MATRIX || element->count == 3)
        return NULL;
    const Type *words = type_with_element(kernels->module->types, array, scalar_type(kernels, SCALAR_UINT));
    if (array == type)
        return words;
    Type *block = NEW(kernels->arena, Type);
    *block = *type;
    block->fields = NEW(kernels->arena, Field);
    *block->fields = (Field){type->fields[0].name, words, false};
    return block;
}

static bool has_halves(const Type *type)
{
    for (uint32_t i = 0; type->kind == TYPE_STRUCT && i < type->count; i++)
        if (has_halves(type->fields[i].type))
            return true;
    return type_is_numeric(type) ? type->scalar == SCALAR_HALF : type->element && has_halves(type->element);
}

/* glslang has atomic sums of floats from version 4.40 on, and none in ES. */
static bool adds_floats_natively(const Kernels *kernels)
{
    Dialect dialect = kernels->dialect;
    if (kernels->options.atomics != ATOMICS_DEFAULT)
        return kernels->options.atomics == ATOMICS_NATIVE;
    return !kernels->is_hlsl && !dialect.es && (!dialect.version || dialect.version >= 440);
}

static void refuse_view(Kernels *kernels, const Twin *twin, const Span *span, const char *cause, const char *way_out)
{
    refuse_use(kernels, span,
               format_string(kernels->arena,
                             "the twin '%s' is added to by compare-and-exchange, on its bits, which is not supported "
                             "here: %s",
                             twin->global->stem, cause),
               way_out);
}

static void check_version(Kernels *kernels, const Twin *twin)
{
    Dialect dialect = kernels->dialect;
    /* Below 4.00, the test for a helper lane depends on the stage. */
    int least = dialect.es ? 310 : !twin->has_atomics ? 0 : kernels->module->stage ? 330 : 400;
    if (kernels->is_hlsl || !dialect.version || dialect.version >= least)
        return;
    refuse_use(kernels, twin->global->span,
               format_string(kernels->arena, "the twin '%s' needs %sstorage buffers, which #version %d does not have",
                             twin->global->stem, dialect.es ? "" : "atomics on ", dialect.version),
               format_string(kernels->arena, "%sraise it to %d%s, or pass the value to the function as a parameter",
                             least == 400 ? "name the stage with --stage, " : "", least, dialect.es ? " es" : ""));
}

void choose_views(Kernels *kernels)
{
    FOR_EACH (i, kernels->twins) {
        Twin *twin = kernels->twins.items[i];
        const Type *type = bound_type(twin->global);
        check_version(kernels, twin);
        if (twin->is_raw) {
            twin->in_raw_view = packed_as(&kernels->packer, type, PACKING_SCALAR,
                                          twin->order == ORDER_OF_COMPILER ? ORDER_COLUMNS : twin->order);
            twin->view = type_resource(kernels->module->types, intern(kernels->module->context, "RWByteAddressBuffer"),
                                       NULL, (ResourceType){RESOURCE_BYTES, .access = RESOURCE_IS_WRITTEN});
            continue;
        }
        if (!twin->states_order && !(twin->has_atomics && (!adds_floats_natively(kernels) || has_halves(type))))
            continue;
        twin->view = words_view(kernels, type);
        twin->pairs_halves = twin->view;
        if (!twin->view)
            twin->view = view_of(kernels, twin, type, twin->order, twin);
        if (twin->view != type && twin->stubborn_use)
            refuse_view(kernels, twin, twin->stubborn_use, "this use of it cannot be rewritten for that",
                        !twin->global->memory->binding
                            ? "use --atomics native, or move this code to another file"
                            : "read and assign its floats one statement at a time, or move this code to another file");
    }
}

bool is_viewed_as_words(Kernels *kernels, const Twin *twin, const Type *leaf, const Type *holder)
{
    if (leaf->scalar == SCALAR_UINT || map_number(&kernels->made, twin->global))
        return leaf->scalar == SCALAR_UINT;
    map_put_number(&kernels->made, twin->global, 1); /* one error is enough */
    const Span *span = twin->global->span;
    if (leaf->scalar != SCALAR_FLOAT)
        refuse_view(kernels, twin, span,
                    format_string(kernels->arena, "it has a '%s' where only 'float' is supported",
                                  type_spelling(kernels->arena, leaf, kernels->dialect.language)),
                    "give it floats");
    else if (holder->kind == TYPE_MATRIX)
        refuse_view(kernels, twin, span, "it has a matrix whose order in memory depends on DXC's options",
                    "make the matrix a field that is marked row_major or column_major; if nothing marks it, give "
                    "dshade -Zpr where DXC gets that, and else -Zpc");
    else
        refuse_view(kernels, twin, span, "a typed buffer has atomics only for scalars",
                    "make it an RWStructuredBuffer");
    return false;
}
