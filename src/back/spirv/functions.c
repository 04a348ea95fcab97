/* Functions and calls. An `out` or a bulky parameter is a pointer to a variable of the caller's. */
#include "back/spirv/code.h"
#include "back/spirv/memory.h"

void prepare_function(SpirvWriter *writer, Function *function)
{
    CallWalk *walk = &writer->prepared;
    FOR_STEPS (*walk, function) {
        if (walk->inst && walk->inst->op == OP_CALL && is_on_the_way(walk, walk->inst->callee)) {
            writer->span = walk->inst->span;
            decline(writer, "recursion, as in this call of '%s',", walk->inst->callee->name);
        }
        if (walk->step == AT_END && walk->function->body)
            expose_resources(writer->shader->module, walk->function);
    }
}

bool is_passed_by_pointer(const Param *param)
{
    return (param->direction & DIRECTION_OUT) || is_bulky(param->type);
}

Words begin_function(SpirvWriter *writer, Id id, const Type *result, Words params)
{
    Assembly *out = &writer->out;
    Id result_id = type_id(writer, result);
    Id type = define_once(out, SECTION_GLOBALS, SpvOpTypeFunction, 0, joined(writer->arena, WORDS(result_id), params));
    put(out, SECTION_LOCALS, SpvOpFunction, WORDS(result_id, id, SpvFunctionControlMaskNone, type));
    Words ids = {0};
    FOR_EACH (i, params)
        PUSH(writer->arena, ids, define(out, SECTION_LOCALS, SpvOpFunctionParameter, params.items[i], NO_WORDS));
    writer->block = define(out, SECTION_LOCALS, SpvOpLabel, 0, NO_WORDS);
    writer->last_named = writer->block;
    writer->ids = writer->places = table_in(writer->arena);
    writer->variables = (Map){.arena = writer->arena};
    writer->line = (Location){0};
    return ids;
}

/* A bulky input stays in the caller's variable, unless the function goes on to change it. */
static void bind_input(SpirvWriter *writer, const Param *param, const Value *input, Id id)
{
    Place given = local_place(id, param->type);
    const Variable *variable = slot_of(&writer->layout, input)->variable;
    if (!is_bulky(param->type))
        set_value(writer, input, is_passed_by_pointer(param) ? read_place(writer, given) : (TypedId){id, param->type});
    else if (param->direction == DIRECTION_IN && variable->writes.count > 1)
        set_value(writer, input, read_place(writer, given));
    else
        map_put_number(&writer->variables, variable, id);
}

static void write_definition(SpirvWriter *writer, const Function *function, Words params)
{
    size_t input = 0, output = function_returns(function);
    FOR_EACH (i, params) {
        const Param *param = &function->params.items[i];
        give_name(&writer->out, params.items[i], param->name);
        if (param->direction & DIRECTION_IN)
            bind_input(writer, param, function->body->params.items[input++], params.items[i]);
        if (param->direction & DIRECTION_OUT)
            map_put_number(&writer->variables, writer->layout.outputs.items[output++], params.items[i]);
    }
    TypedIds outputs = write_body(writer, function->body);
    for (size_t i = function_returns(function); i < outputs.count; i++)
        if (outputs.items[i].id)
            write_place(writer, variable_place(writer, writer->layout.outputs.items[i]), outputs.items[i]);
    if (function_returns(function))
        emit_statement(writer, SpvOpReturnValue, WORDS(outputs.items[0].id));
    else
        emit_statement(writer, SpvOpReturn, NO_WORDS);
    close_function(&writer->out);
}

static void write_one(SpirvWriter *writer, Function *function)
{
    writer->span = function->span;
    Words params = {0};
    FOR_EACH (i, function->params) {
        const Param *param = &function->params.items[i];
        Id type = type_id(writer, param->type);
        PUSH(writer->arena, params,
             is_passed_by_pointer(param) ? pointer_type(writer, SpvStorageClassFunction, type) : type);
    }
    Id id = new_id(&writer->out);
    map_put_number(&writer->function_ids, function, id);
    give_name(&writer->out, id,
              format_string(writer->arena, function == writer->shader->entry ? "src.%s" : "%s", function->name));
    writer->layout = lay_out(writer->arena, (Spelling){.dialect = writer->shader->dialect}, function);
    write_definition(writer, function, begin_function(writer, id, function->result, params));
}

Id write_function(SpirvWriter *writer, Function *function)
{
    FOR_STEPS (writer->written, function)
        if (writer->written.step == AT_END && writer->written.function->body)
            write_one(writer, writer->written.function);
    return (Id)map_number(&writer->function_ids, function);
}

/* An argument must be a whole variable. */
static Id bulky_argument(SpirvWriter *writer, const Value *value)
{
    Place place = place_of(writer, value);
    if (place.storage == SpvStorageClassFunction && !place.path.count && !table_get(&writer->places, value->serial))
        return place.root;
    Place copy = local_place(new_local(writer, value->type), value->type);
    write_place(writer, copy, read_place(writer, place));
    return copy.root;
}

static Id pass(SpirvWriter *writer, const Param *param, const Value *input, const Value *output)
{
    if (input && !output)
        return is_bulky(param->type) ? bulky_argument(writer, input) : term_of(writer, input).id;
    if (is_bulky(param->type))
        return place_of(writer, output).root;
    Place place = local_place(new_local(writer, param->type), param->type);
    if (input)
        write_place(writer, place, term_of(writer, input));
    return place.root;
}

static void call_function(SpirvWriter *writer, const Inst *call)
{
    const Function *callee = call->callee;
    Words operands = {0};
    PUSH(writer->arena, operands, (Id)map_number(&writer->function_ids, callee));
    size_t input = 0, output = function_returns(callee);
    FOR_EACH (i, callee->params) {
        const Param *param = &callee->params.items[i];
        const Value *in = param->direction & DIRECTION_IN ? call->operands.items[input++] : NULL;
        const Value *out = param->direction & DIRECTION_OUT ? call->results.items[output++] : NULL;
        PUSH(writer->arena, operands, pass(writer, param, in, out));
    }
    prepare_results(writer, call);
    TypedId result = emit(writer, SpvOpFunctionCall, callee->result, operands);
    output = function_returns(callee);
    if (output && (!is_bulky(callee->result) || slot_of(&writer->layout, call->results.items[0])->variable))
        set_value(writer, call->results.items[0], result);
    FOR_EACH (i, callee->params) {
        const Param *param = &callee->params.items[i];
        const Value *out = param->direction & DIRECTION_OUT ? call->results.items[output++] : NULL;
        if (out && !is_bulky(param->type))
            set_value(writer, out, read_place(writer, local_place(operands.items[1 + i], param->type)));
    }
}

static bool write_built_in(SpirvWriter *writer, const Inst *call)
{
    switch (family_of(call->callee->built_in)) {
    case FAMILY_SYSTEM: return write_system_call(writer, call);
    case FAMILY_DERIVATIVE: return write_derivative_call(writer, call);
    case FAMILY_BIT: return write_bit_call(writer, call);
    case FAMILY_PACKING: return write_packing_call(writer, call);
    case FAMILY_BARRIER: return write_barrier_call(writer, call);
    case FAMILY_ATOMIC: return write_atomic_call(writer, call);
    case FAMILY_WAVE: return write_wave_call(writer, call);
    case FAMILY_LOOKUP: return write_lookup_call(writer, call);
    case FAMILY_RESOURCE: return write_resource_call(writer, call);
    case FAMILY_RAY:
    case FAMILY_NONE: break;
    }
    return false;
}

void write_call(SpirvWriter *writer, const Inst *call)
{
    if (call->callee->body)
        call_function(writer, call);
    else if (!write_built_in(writer, call))
        decline(writer, "this call of '%s'", call->callee->name);
}
