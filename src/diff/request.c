/* Gives bodies to the derivatives that users call: loads the globals that the prepared function takes, and fits
 * tangents to the plain signatures or to pairs. */
#include "analysis/live.h"
#include "base/diagnostic.h"
#include "diff/backward/transpose.h"
#include "diff/forward/sharing.h"
#include "diff/prepare/prepare.h"
#include "ir/signature.h"

typedef struct Request {
    Differ *differ;
    Function *derivative, *primal, *prepared;
    Mode mode;
    Globals wrt;
    bool *paired;
} Request;

static bool is_paired_input(const Request *request, const Param *param)
{
    size_t index = (size_t)(param - request->prepared->params.items);
    if (index < request->primal->params.count)
        return request->paired[index];
    FOR_EACH (i, request->wrt)
        if (request->wrt.items[i] == param->global)
            return true;
    return false;
}

static Activity *find_activity(const Request *request)
{
    Differ *differ = request->differ;
    const Function *prepared = request->prepared;
    uint8_t *taints = NEW_ARRAY(differ->scratch, uint8_t, prepared->params.count);
    bool *wanted = NEW_ARRAY(differ->scratch, bool, prepared->body->yields.count);
    FOR_EACH (i, prepared->body->params)
        taints[i] = is_paired_input(request, function_input(prepared, i)) ? TAINT_VARIED : 0;
    FOR_EACH (i, prepared->body->yields) {
        const Param *param = function_output(prepared, i);
        size_t index = param ? (size_t)(param - prepared->params.items) : request->primal->params.count;
        wanted[i] = (!param || index < request->primal->params.count) && request->paired[index];
    }
    return activity_of(differ, flow_of(differ, request->prepared, request->mode, taints), wanted);
}

static void warn_of_flat_inputs(const Request *request, const Activity *activity)
{
    Context *context = request->differ->module->context;
    const Region *body = request->prepared->body;
    Liveness liveness = liveness_in(request->differ->scratch, body);
    liveness.stops_at_detach = true;
    FOR_EACH (i, body->yields) {
        const Param *param = function_output(request->prepared, i);
        if ((!param || !param->global) &&
            type_differential(request->differ->module->types, body->yields.items[i]->type))
            mark_live(&liveness, VALUES(body->yields.items[i]));
    }
    FOR_EACH (i, body->params) {
        const Param *param = function_input(request->prepared, i);
        if (!is_paired_input(request, param) || is_active(activity, body->params.items[i]) ||
            !is_live(&liveness, body->params.items[i]))
            continue;
        report_warning(context, request->primal->span,
                       "the gradient of '%s' in '%s' is always zero: it reaches the result only through conditions, "
                       "integers or flat functions such as step and floor",
                       param->name, request->primal->stem);
        report_note(context, NULL,
                    "if it moves an edge in a picture, add --edges FUNCTION:PIXEL; else mark it no_diff or leave it "
                    "out of --wrt");
    }
}

/* A function whose body only calls `primal`, for one whose own body does not decide its derivative. */
static Function *caller_of(Differ *differ, Function *primal)
{
    Function *caller = generate_function(differ, primal, "");
    FOR_EACH (i, primal->params)
        PUSH(differ->module->arena, caller->params, primal->params.items[i]);
    Builder builder = builder_for(differ->module, caller);
    caller->body->yields = values_copy(caller->body->arena, build_call(&builder, primal, caller->body->params));
    return caller;
}

/* A GLSL block is no value, though its members are. */
static Value *load_whole(Builder *builder, Value *place)
{
    if (!place->type->is_block)
        return build_load(builder, place);
    Values members = {0};
    for (uint32_t i = 0; i < place->type->count; i++)
        PUSH(builder_scratch(builder), members,
             build_load(builder, build_element(builder, place, constant_int(builder->module, i))));
    return build_construct(builder, place->type, members);
}

/* Appends what the prepared function takes for globals. Their tangents are the last inputs of the body in hand. */
static void load_globals(const Request *request, Builder *builder, Duals *inputs, Values tangents)
{
    for (size_t i = request->primal->params.count; i < request->prepared->params.count; i++) {
        Global *global = request->prepared->params.items[i].global;
        Dual dual = {.value = constant_bool(builder->module, false)};
        if (global != request->differ->discarded)
            dual.value = load_whole(builder, build_global(builder, global));
        FOR_EACH (k, request->wrt)
            if (request->wrt.items[k] == global)
                dual.tangent = tangents.items[k];
        PUSH(builder_scratch(builder), *inputs, dual);
    }
}

static bool same_signature(const Function *a, const Function *b)
{
    for (size_t i = 0; i < a->params.count && i < b->params.count; i++) {
        const Param *left = &a->params.items[i], *right = &b->params.items[i];
        if (left->name != right->name || left->type != right->type || left->direction != right->direction)
            return false;
    }
    return a->params.count == b->params.count;
}

/* `inner`, with the plain forward signature of the request. */
static Linear *with_plain_signature(const Request *request, Linear *inner)
{
    Differ *differ = request->differ;
    Linear *outer = declare_linear(differ, request->primal, request->paired);
    Function *function = outer->function;
    size_t ends_with_result = request->paired[request->primal->params.count];
    FOR_EACH (i, request->wrt) {
        const Global *global = request->wrt.items[i];
        PUSH(differ->module->arena, function->params,
             tangent_param(differ->module, global->stem, type_differential(differ->module->types, global->type),
                           DIRECTION_IN));
        Param *last = &LAST(function->params), moved = last[-(ptrdiff_t)ends_with_result];
        last[-(ptrdiff_t)ends_with_result] = *last;
        *last = moved;
    }
    if (request->prepared->params.count == request->primal->params.count && same_signature(function, inner->function))
        return inner;
    Builder builder;
    Duals inputs = open_linear(&builder, differ->module, outer);
    Values params = function->body->params;
    load_globals(request, &builder, &inputs, values_from(params, params.count - request->wrt.count));
    Duals outputs = call_linear(&builder, inner, inputs, true);
    for (size_t i = 0; i < outputs.count && request->mode == MODE_FORWARD; i++) {
        const Param *param = function_output(request->prepared, i);
        if (param && param->global && (param->global->written || !param->global->is_stored_again))
            build_store(&builder, build_global(&builder, param->global), outputs.items[i].value);
    }
    close_linear(differ, outer, request->mode, outputs);
    return outer;
}

static void define_with_pairs(const Request *request, const Function *plain)
{
    Module *module = request->differ->module;
    Function *derivative = request->derivative;
    Builder builder = builder_for(module, derivative);
    Values arguments = {0}, *yields = &derivative->body->yields;
    bool backward = request->mode == MODE_BACKWARD;
    size_t given = 0, at = 0;
    FOR_EACH (i, request->primal->params) {
        Direction direction = request->primal->params.items[i].direction;
        bool paired = request->paired[i];
        if (direction == DIRECTION_OUT && !(backward && paired))
            continue;
        Value *input = derivative->body->params.items[given++];
        bool is_pair = paired && direction != DIRECTION_OUT;
        PUSH(builder_scratch(&builder), arguments, is_pair ? build_part(&builder, input, 0) : input);
        if (is_pair)
            PUSH(builder_scratch(&builder), arguments,
                 backward && direction == DIRECTION_IN ? zero(module, input->type->fields[1].type)
                                                       : build_part(&builder, input, 1));
    }
    if (given < derivative->body->params.count)
        PUSH(builder_scratch(&builder), arguments, LAST(derivative->body->params));
    Values outputs = inline_unnamed(&builder, plain->body, arguments);
    if (function_returns(plain)) {
        bool is_pair = derivative->result != plain->result;
        Value *result = name_value(outputs.items[at++], intern(module->context, "result"), backward);
        PUSH(derivative->body->arena, *yields,
             is_pair ? build_construct(&builder, derivative->result, VALUES(result, LAST(outputs))) : result);
    }
    given = 0;
    FOR_EACH (i, request->primal->params) {
        const Param *param = &request->primal->params.items[i];
        bool paired = request->paired[i], is_input = param->direction & DIRECTION_IN;
        Value *input = is_input || (backward && paired) ? derivative->body->params.items[given++] : NULL;
        if (backward ? !paired || !is_input : !(param->direction & DIRECTION_OUT))
            continue;
        Value *output = backward ? build_part(&builder, input, 0) : outputs.items[at++];
        if (paired)
            output =
                build_construct(&builder, type_pair(module->types, param->type), VALUES(output, outputs.items[at++]));
        PUSH(derivative->body->arena, *yields, output);
    }
    finish_function(request->differ, derivative, "pairing");
}

static Function *build_plain(const Request *request)
{
    Differ *differ = request->differ;
    Activity *activity = find_activity(request);
    survey_calls(differ, activity);
    Linear *linear = linearize(differ, activity);
    if (differ->failed)
        return NULL;
    warn_of_flat_inputs(request, activity);
    linear = with_plain_signature(request, linear);
    if (request->mode == MODE_FORWARD)
        return linear->function;
    linear->is_requested = true;
    uint8_t *masks = NEW_ARRAY(differ->scratch, uint8_t, linear->function->body->yields.count);
    return transpose(differ, linear, masks, false)->function;
}

void derive(Differ *differ, Function *derivative)
{
    if (map_number(&differ->deriving, derivative))
        return;
    map_put_number(&differ->deriving, derivative, 1);
    PUSH(differ->scratch, differ->derivatives, derivative);
    Function *primal = derivative->primal;
    bool has_pairs = kind_is_paired(derivative->kind);
    Request request = {differ,
                       derivative,
                       primal,
                       .mode = kind_is_backward(derivative->kind) ? MODE_BACKWARD : MODE_FORWARD,
                       .wrt = has_pairs ? (Globals){0} : primal->wrt,
                       .paired = paired_by(differ, primal, derivative->kind)};
    if (primal->primal)
        derive(differ, primal);
    bool is_opaque = !primal->body || primal->no_diff || primal->rules.substitute || rule_for(primal, request.mode);
    const Prepared *prepared = prepare(differ, is_opaque ? caller_of(differ, primal) : primal, request.mode);
    if (!prepared->function) {
        refuse(differ, primal->span,
               format_string(differ->scratch, "'%s' calls its own derivative, and recursion is not supported",
                             primal->stem),
               "move the part that is differentiated into a function of its own");
        return;
    }
    request.prepared = prepared->function;
    check_shared_globals(differ, prepared, request.mode);
    Function *plain = build_plain(&request);
    if (!plain)
        return;
    derivative->output.comment = plain->output.comment;
    if (has_pairs) {
        define_with_pairs(&request, plain);
        return;
    }
    derivative->output.comment = format_string(differ->module->arena, "%s derivative of %s (%s).",
                                               request.mode == MODE_FORWARD ? "Forward" : "Backward", primal->stem,
                                               span_label(differ->scratch, primal->span));
    derivative->body = hold_body(plain->body);
    summarize_effects(derivative);
    map_put(&differ->replacements, plain, derivative);
}
