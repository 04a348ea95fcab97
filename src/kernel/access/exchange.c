/* Atomic sums of floats and halves by compare-and-exchange. Neither language can pass a place in memory to a function,
 * so each part of each twin gets its own, written as text. */
#include "kernel/access/cells.h"

typedef struct Target {
    Text place, params, stem;
    Text checks; /* statements that return where an index is out of range */
    Values arguments;
    bool is_by_bytes, is_by_reference;
} Target;

/* GLSL ES would otherwise let a fragment shader cut the bits to 16. */
static const char *precision(const Kernels *kernels)
{
    return kernels->dialect.es ? "highp " : "";
}

static void add_parameter(const Kernels *kernels, Target *target, Builder *builder, const char *name, Value *argument)
{
    text_format(&target->params, "%s%suint %s", target->params.length ? ", " : "", precision(kernels), name);
    PUSH(builder->module->arena, target->arguments, as_scalar(builder, SCALAR_UINT, argument));
}

/* Past the end, an atomic gives anything at all, and so the loop might never see what it expects. */
static void add_range_check(const Kernels *kernels, Target *target, const Type *type, const char *index)
{
    const char *place = target->place.bytes;
    if (type->kind == TYPE_ARRAY && type->count) {
        text_format(&target->checks, "    if (%s >= %uu) return;\n", index, type->count);
    } else if (type_is_by_bytes(type)) {
        /* glslang gives this size in words. */
        text_format(
            &target->checks,
            "    uint size;\n    %s.GetDimensions(size);\n"
            "#ifdef __hlsl_dx_compiler\n    if (%s >= size) return;\n#else\n    if (%s / 4u >= size) return;\n#endif\n",
            place, index, index);
    } else if (type->kind == TYPE_RESOURCE) {
        bool has_stride = type->resource.kind == RESOURCE_STRUCTURED || type->resource.kind == RESOURCE_APPEND;
        text_format(&target->checks, "    uint size%s;\n    %s.GetDimensions(size%s);\n    if (%s >= size) return;\n",
                    has_stride ? ", stride" : "", place, has_stride ? ", stride" : "", index);
    } else if (type->kind == TYPE_ARRAY && !kernels->is_hlsl && !target->is_by_reference) {
        text_format(&target->checks, "    if (%s >= uint(%s.length())) return;\n", index, place);
    }
}

static Target target_of(Kernels *kernels, Builder *builder, Cell cell)
{
    Arena *arena = kernels->arena;
    const Global *global = cell.twin->global;
    const Type *type = cell.twin->is_viewed ? cell.twin->view : global->type;
    Target target = {{.arena = arena},
                     {.arena = arena},
                     {.arena = arena},
                     {.arena = arena},
                     .is_by_bytes = type_is_by_bytes(type),
                     .is_by_reference = !global->memory->binding};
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
            add_parameter(kernels, &target, builder, name, cell.path.items[i]);
            add_range_check(kernels, &target, type, name);
            if (!target.is_by_bytes)
                text_format(&target.place, "[%s]", name);
        }
        type = target.is_by_bytes ? type : type_part(type, field);
    }
    if (cell.half_shift)
        add_parameter(kernels, &target, builder, "shift", cell.half_shift);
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

/* A helper lane's atomics do nothing and give anything, so it would never leave the loop. */
static const char *helper_lane_check(const Kernels *kernels)
{
    const Module *module = kernels->module;
    if (module->stage && module->stage != STAGE_FRAGMENT)
        return "";
    /* DXC has IsHelperLane for SPIR-V from 1.8 on, and tells from 1.7 on whether it writes that. */
    if (kernels->is_hlsl)
        return "#if __SHADER_TARGET_STAGE == __SHADER_STAGE_PIXEL || __SHADER_TARGET_STAGE == __SHADER_STAGE_LIBRARY\n"
               "#if 100 * __DXC_VERSION_MAJOR + __DXC_VERSION_MINOR >= 107 + defined(__spirv__)\n"
               "    if (IsHelperLane()) return;\n"
               "#endif\n"
               "#endif\n";
    Dialect dialect = kernels->dialect;
    const char *test = map_number(&module->used_names, intern(module->context, "demote")) ? "helperInvocationEXT()"
                       : dialect.es || !dialect.version || dialect.version >= 450         ? "gl_HelperInvocation"
                                                                                          : "gl_SampleMaskIn[0] == 0";
    return format_string(
        kernels->arena,
        module->stage ? "    if (%s) return;\n" : "#ifdef GL_FRAGMENT_SHADER\n    if (%s) return;\n#endif\n", test);
}

/* Statements that leave in `sum` the word with `real` as its half. Some GPUs pack a half by cutting bits off, which
 * would make every sum fall short, so it is rounded here first. */
static const char *packed_half(const Kernels *kernels, const char *real)
{
    const char *to_bits = kernels->is_hlsl ? "asuint" : "floatBitsToUint", *high = precision(kernels);
    return format_string(
        kernels->arena,
        "        %sfloat exact = %s;\n"
        "        %suint rounded = (%s(exact) + 0xfffu + (%s(exact) >> 13 & 1u)) & ~0x1fffu;\n"
        "        %sfloat nearest = abs(exact) >= 6.1035156e-5 ? %s : round(exact * 16777216.0) / 16777216.0;\n"
        "        %suint sum = (expected & ~(0xffffu << shift)) | (%s << shift);\n",
        high, real, high, to_bits, to_bits, high, value_in(kernels, "rounded", false), high,
        kernels->is_hlsl ? "f32tof16(nearest)" : "packHalf2x16(vec2(nearest, 0.0))");
}

/* The loop that adds `gradient` to what is there, or with `replaces` puts it in its place. */
static const char *looping_body(const Kernels *kernels, const Target *target, bool is_half, bool replaces)
{
    Arena *arena = kernels->arena;
    const char *real =
        replaces ? "gradient" : format_string(arena, "%s + gradient", value_in(kernels, "expected", is_half));
    const char *sum = is_half ? packed_half(kernels, real)
                              : format_string(arena, "        %suint sum = %s(%s);\n", precision(kernels),
                                              kernels->is_hlsl ? "asuint" : "floatBitsToUint", real);
    return format_string(arena,
                         "%s%s%s"
                         "    %suint expected, seen = %s%s;\n"
                         "    %sdo {\n"
                         "        expected = seen;\n"
                         "%s"
                         "        %s\n"
                         "    } while (seen != expected);\n",
                         replaces ? "" : "    if (gradient == 0.0) return;\n", helper_lane_check(kernels),
                         text_string(&target->checks), precision(kernels), target->place.bytes,
                         target->is_by_bytes ? ".Load(index)" : "", kernels->is_hlsl ? "[loop] " : "", sum,
                         atomic(kernels, target, "CompareExchange", "CompSwap", "expected, sum"));
}

static const char *taking_body(const Kernels *kernels, const Target *target, bool is_half)
{
    return format_string(kernels->arena, "    %suint seen;\n    %s\n    return %s;\n", precision(kernels),
                         is_half ? atomic(kernels, target, "And", "And", "~(0xffffu << shift)")
                                 : atomic(kernels, target, "Exchange", "Exchange", "0u"),
                         value_in(kernels, "seen", is_half));
}

Value *exchange_in_cell(Kernels *kernels, Builder *builder, Cell cell, Exchange exchange, Value *value)
{
    static const char *const verbs[] = {
        [EXCHANGE_ADD] = "add_to", [EXCHANGE_TAKE] = "take_from", [EXCHANGE_STORE] = "store_in"};
    Module *module = kernels->module;
    Target target = target_of(kernels, builder, cell);
    if (value) {
        text_format(&target.params, "%s%sfloat gradient", target.params.length ? ", " : "", precision(kernels));
        PUSH(module->arena, target.arguments, value);
    }
    const char *body = value ? looping_body(kernels, &target, cell.half_shift, exchange == EXCHANGE_STORE)
                             : taking_body(kernels, &target, cell.half_shift);
    Name key = intern(module->context, body);
    Function *function = map_get(&kernels->made, key);
    if (!function) {
        Builder unused;
        Name name = unused_name(module, format_string(module->arena, "%s_%s", verbs[exchange], target.stem.bytes));
        function =
            open_function(kernels, &unused, name, value ? NULL : scalar_type(kernels, SCALAR_FLOAT), target.arguments);
        drop_body(function);
        function->output.has_exact_name = function->summarized = true;
        function->effects = EFFECT_READS | EFFECT_WRITES;
        function->output.site = cell.twin->global->site;
        function->output.text = format_string(module->arena, "%s%s %s(%s)\n{\n%s}\n", value ? "" : precision(kernels),
                                              value ? "void" : "float", name, text_string(&target.params), body);
        map_put(&kernels->made, key, function);
        function->access.only_adds = exchange == EXCHANGE_ADD;
    }
    Values outputs = build_call(builder, function, target.arguments);
    return outputs.count ? outputs.items[0] : NULL;
}
