#include "diff/forward/sharing.h"

/* The calls of a function that one derivative serves. */
typedef struct CallGroup {
    Mode mode;
    const bool *outputs;
    uint8_t *taints; /* that any of them gives to each input */
    Parts *varied;   /* likewise */
    const struct CallGroup *next;
} CallGroup;

static bool depends_on_activity(const Inst *inst, const void *unused)
{
    (void)unused;
    return inst->op == OP_LOOP || (inst->op == OP_CALL && inst->callee->access.has_passive_rules);
}

static Key key_of_group(Differ *differ, const Activity *activity)
{
    Context *context = differ->module->context;
    const Function *function = activity->flow->function;
    const Region *body = function->body;
    if (!differ->specialized.test)
        differ->specialized = call_search(differ->scratch, (Route){0}, depends_on_activity, NULL);
    bool is_specialized = is_found_in(&differ->specialized, function);
    Key key = key_of_bytes(context, activity->outputs, body->yields.count * sizeof *activity->outputs);
    key = key_with_number(context, KEY(context, key, function), activity->flow->mode);
    FOR_EACH (i, body->params) {
        const Value *input = body->params.items[i];
        if (is_active(activity, input) && (is_specialized || type_contains(input->type, TYPE_ARRAY)))
            key = key_with_number(context, key, i);
    }
    return key;
}

static const CallGroup *join_group(Differ *differ, const Activity *activity)
{
    const Function *function = activity->flow->function;
    Values inputs = function->body->params;
    Key key = key_of_group(differ, activity);
    CallGroup *group = map_get(&differ->call_groups, key);
    if (!group) {
        group = NEW(differ->scratch, CallGroup);
        *group = (CallGroup){activity->flow->mode, activity->outputs, NEW_ARRAY(differ->scratch, uint8_t, inputs.count),
                             NEW_ARRAY(differ->scratch, Parts, inputs.count), map_get(&differ->call_groups, function)};
        map_put(&differ->call_groups, key, group);
        map_put(&differ->call_groups, function, group);
    }
    FOR_EACH (i, inputs) {
        group->taints[i] |= (uint8_t)taint_of(activity->flow, inputs.items[i]);
        group->varied[i] |= varied_parts(activity->flow, inputs.items[i]);
    }
    return group;
}

static Activity *activity_of_group(Differ *differ, Function *function, const CallGroup *group)
{
    return activity_of(differ, flow_of_parts(differ, function, group->mode, group->taints, group->varied),
                       group->outputs);
}

Activity *shared_activity(Differ *differ, const Activity *own)
{
    return activity_of_group(differ, own->flow->function, join_group(differ, own));
}

static void join_calls(Differ *differ, const Activity *caller)
{
    FOR_NESTED (inst, caller->flow->function->body) {
        bool is_linearized = inst->op == OP_CALL && needs_derivative(differ, caller, inst);
        const Activity *callee = is_linearized ? callee_activity(differ, caller, inst) : NULL;
        if (callee)
            join_group(differ, callee);
    }
}

void survey_calls(Differ *differ, const Activity *root)
{
    Arena *arena = arena_create_under(differ->scratch);
    Functions functions = callers_first(arena, (Functions){&(Function *){root->flow->function}, 1, 0}, (Route){0});
    join_calls(differ, root);
    for (size_t i = 1; i < functions.count; i++)
        for (const CallGroup *group = map_get(&differ->call_groups, functions.items[i]); group; group = group->next)
            if (group->mode == root->flow->mode)
                join_calls(differ, activity_of_group(differ, functions.items[i], group));
    arena_destroy(arena);
}
