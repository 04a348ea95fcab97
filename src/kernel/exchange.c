/* Atomic sums of floats and halves by compare-and-exchange. Neither language can pass a place in memory to a function,
 * so each part of each twin gets its own, written as text. */
#include "kernel/state.h"

typedef struct Target {
    Text place, params, stem;
    Values arguments;
    bool is_by_bytes;
} Target;

static void add_parameter(Target *target, Builder *builder, const char *name, Value *argument)
{
    text_format(&target->params, "%suint %s", target->params.length ? ", " : "", name);
    PUSH(builder->module->arena, target->arguments, as_scalar(builder, SCALAR_UINT, argument));
}

static Target target_of(Kernels *kernels, Builder *builder, Cell cell)
{
    Arena *arena = kernels->arena;
    const Global *global = cell.twin->global;
    const Type *type = cell.twin->is_viewed ? cell.twin->view : global->type;
    Target target = {{.arena = arena}, {.arena = arena}, {.arena = arena}, .is_by_bytes = type_is_by_bytes(type)};
    text_add(&target.place, global->name);
    text_add(&target.stem, global->stem);
    for (size_t i = 0; i < cell.path.count; i++) {
        uint32_t field = type->kind == TYPE_STRUCT ? (uint32_t)cell.path.items[i]->number.integer : 0;
        if (type->kind == TYPE_STRUCT) {
            text_format(&target.place, ".%s", type->fields[field].name);
            text_format(&target.stem, "_%s", type->fields[field].name);
        } else {
            const char *name = type->kind == TYPE_VECTOR ? "lane"
                               : target.arguments.count  ? format_string(arena, "index_%zu", target.arguments.count + 1)
                                                         : "index";
            add_parameter(&target, builder, name, cell.path.items[i]);
            if (!target.is_by_bytes)
                text_format(&target.place, "[%s]", name);
        }
        type = target.is_by_bytes ? type : type_part(type, field);
    }
    if (cell.half_shift)
        add_parameter(&target, builder, "shift", cell.half_shift);
    return target;
}

/* A statement that does `operation` to the word, and leaves its old bits in `seen`. */
static const char *atomic(const Kernels *kernels, const Target *target, const char *hlsl, const char *glsl,
                          const char *operands)
{
    if (!kernels->is_hlsl)
        return format_string(kernels->arena, "seen = atomic%s(%s, %s);", glsl, target->place.bytes, operands);
    if (target->is_by_bytes)
        return format_string(kernels->arena, "%s.Interlocked%s(index, %s, seen);", target->place.bytes, hlsl, operands);
    return format_string(kernels->arena, "Interlocked%s(%s, %s, seen);", hlsl, target->place.bytes, operands);
}

static const char *value_in(const Kernels *kernels, const char *word, bool is_half)
{
    if (is_half)
        return format_string(kernels->arena,
                             kernels->is_hlsl ? "f16tof32(%s >> shift)" : "unpackHalf2x16(%s >> shift).x", word);
    return format_string(kernels->arena, kernels->is_hlsl ? "asfloat(%s)" : "uintBitsToFloat(%s)", word);
}

static const char *adding_body(const Kernels *kernels, const Target *target, bool is_half)
{
    Arena *arena = kernels->arena;
    const char *sum = format_string(arena, "%s + gradient", value_in(kernels, "expected", is_half));
    const char *bits =
        !is_half ? format_string(arena, kernels->is_hlsl ? "asuint(%s)" : "floatBitsToUint(%s)", sum)
        : kernels->is_hlsl
            ? format_string(arena, "(expected & ~(0xffffu << shift)) | (f32tof16(%s) << shift)", sum)
            : format_string(arena, "(expected & ~(0xffffu << shift)) | (packHalf2x16(vec2(%s, 0.0)) << shift)", sum);
    return format_string(arena,
                         "    if (gradient == 0.0) return;\n"
                         "    uint expected, seen = %s%s;\n"
                         "    %sdo {\n"
                         "        expected = seen;\n"
                         "        uint sum = %s;\n"
                         "        %s\n"
                         "    } while (seen != expected);\n",
                         target->place.bytes, target->is_by_bytes ? ".Load(index)" : "",
                         kernels->is_hlsl ? "[loop] " : "", bits,
                         atomic(kernels, target, "CompareExchange", "CompSwap", "expected, sum"));
}

static const char *taking_body(const Kernels *kernels, const Target *target, bool is_half)
{
    return format_string(kernels->arena, "    uint seen;\n    %s\n    return %s;\n",
                         is_half ? atomic(kernels, target, "And", "And", "~(0xffffu << shift)")
                                 : atomic(kernels, target, "Exchange", "Exchange", "0u"),
                         value_in(kernels, "seen", is_half));
}

Value *exchange_in_cell(Kernels *kernels, Builder *builder, Cell cell, Value *value)
{
    Module *module = kernels->module;
    Target target = target_of(kernels, builder, cell);
    if (value) {
        text_add(&target.params, target.params.length ? ", float gradient" : "float gradient");
        PUSH(module->arena, target.arguments, value);
    }
    const char *body = (value ? adding_body : taking_body)(kernels, &target, cell.half_shift);
    Name key = intern(module->context, body);
    Function *function = map_get(&kernels->made, key);
    if (!function) {
        Builder unused;
        Name name =
            unused_name(module, format_string(module->arena, value ? "add_to_%s" : "take_from_%s", target.stem.bytes));
        function =
            open_function(kernels, &unused, name, value ? NULL : scalar_type(kernels, SCALAR_FLOAT), target.arguments);
        function->body = NULL;
        function->exact_name = function->summarized = true;
        function->effects = EFFECT_READS | EFFECT_WRITES;
        function->site = cell.twin->global->site;
        function->definition = format_string(module->arena, "%s %s(%s)\n{\n%s}\n", value ? "void" : "float", name,
                                             text_string(&target.params), body);
        map_put(&kernels->made, key, function);
        function->only_adds = value;
    }
    Values outputs = build_call(builder, function, target.arguments);
    return outputs.count ? outputs.items[0] : NULL;
}
