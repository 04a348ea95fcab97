#include "diff/forward/activity.h"

typedef struct ActivityWalk {
    Differ *differ;
    Activity *activity;
    size_t changes;
} ActivityWalk;

static Parts active_parts(const Activity *activity, const Value *value)
{
    return table_number(&activity->active, value->serial);
}

bool is_active(const Activity *activity, const Value *value)
{
    return active_parts(activity, value) != 0;
}

bool has_active_result(const Activity *activity, const Inst *inst)
{
    FOR_EACH (i, inst->results)
        if (is_active(activity, inst->results.items[i]))
            return true;
    return false;
}

bool needs_derivative(Differ *differ, const Activity *activity, const Inst *call)
{
    return has_active_result(activity, call) || calls_rules(differ, activity->flow, call);
}

static void activate(ActivityWalk *walk, const Value *value, Parts parts)
{
    Parts old = active_parts(walk->activity, value);
    parts &= varied_parts(walk->activity->flow, value);
    if (parts & ~old) {
        table_put_number(&walk->activity->active, value->serial, old | parts);
        walk->changes++;
    }
}

static void pass_back(ActivityWalk *walk, Values from, Values to)
{
    FOR_EACH (i, from)
        activate(walk, to.items[i], active_parts(walk->activity, from.items[i]));
}

Activity *callee_activity(Differ *differ, const Activity *activity, const Inst *call)
{
    const Flow *flow = callee_flow(differ, activity->flow, call);
    bool *wanted = NEW_ARRAY(differ->scratch, bool, call->results.count);
    FOR_EACH (i, call->results)
        wanted[i] = is_active(activity, call->results.items[i]);
    return flow ? activity_of(differ, flow, wanted) : NULL;
}

static void walk_call(ActivityWalk *walk, const Inst *call)
{
    const Activity *inner = callee_activity(walk->differ, walk->activity, call);
    bool takes_all = !inner && needs_derivative(walk->differ, walk->activity, call);
    FOR_EACH (i, call->operands)
        if (inner ? is_active(inner, call->callee->body->params.items[i])
                  : takes_all && !function_input(call->callee, i)->no_diff)
            activate(walk, call->operands.items[i], ALL_PARTS);
}

static void walk_region(ActivityWalk *walk, const Region *region);

static void walk_loop(ActivityWalk *walk, const Inst *loop)
{
    const Region *body = loop->regions[0];
    Values carried = values_from(body->params, 1), nexts = values_from(body->yields, 1);
    pass_back(walk, loop->results, carried);
    pass_back(walk, carried, nexts);
    size_t before = 0;
    do {
        walk_region(walk, body);
        before = walk->changes;
        pass_back(walk, carried, nexts);
    } while (walk->changes != before);
    pass_back(walk, carried, values_from(loop->operands, LOOP_CARRIED));
}

static void walk_region(ActivityWalk *walk, const Region *region)
{
    FOR_INSTS_REVERSED (inst, region) {
        if (inst->op == OP_CALL) {
            walk_call(walk, inst);
        } else if (inst->op == OP_LOOP) {
            walk_loop(walk, inst);
        } else if (inst->op == OP_IF) {
            for (int side = 0; side < 2; side++) {
                pass_back(walk, inst->results, inst->regions[side]->yields);
                walk_region(walk, inst->regions[side]);
            }
        } else if (inst->results.count && is_active(walk->activity, inst->results.items[0])) {
            FOR_EACH (i, inst->operands)
                if (is_data_operand(inst, i))
                    activate(walk, inst->operands.items[i],
                             parts_taken(inst, i, active_parts(walk->activity, inst->results.items[0])));
        }
    }
}

Activity *activity_of(Differ *differ, const Flow *flow, const bool *wanted)
{
    const Region *body = flow->function->body;
    bool *outputs = NEW_ARRAY(differ->scratch, bool, body->yields.count);
    FOR_EACH (i, body->yields)
        outputs[i] = wanted[i] && (taint_of(flow, body->yields.items[i]) & TAINT_VARIED);
    Context *context = differ->module->context;
    Key key = KEY(context, flow, key_of_bytes(context, outputs, body->yields.count * sizeof *outputs));
    Activity *activity = map_get(&differ->activities, key);
    if (activity)
        return activity;
    activity = NEW(differ->scratch, Activity);
    *activity = (Activity){flow, outputs, table_in(differ->scratch), NULL};
    map_put(&differ->activities, key, activity);
    ActivityWalk walk = {differ, activity, 0};
    FOR_EACH (i, body->yields)
        if (outputs[i])
            activate(&walk, body->yields.items[i], ALL_PARTS);
    walk_region(&walk, body);
    return activity;
}
