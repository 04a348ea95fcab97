#include "analysis/calls.h"

static const Inst *search(const Function *function, InstTest *test, const void *data, Map *seen)
{
    while (!function->body && function->primal)
        function = function->primal;
    if (!function->body || map_number(seen, function))
        return NULL;
    map_put_number(seen, function, 1);
    FOR_NESTED (inst, function->body) {
        const Inst *found = test(inst, data)      ? inst
                            : inst->op == OP_CALL ? search(inst->callee, test, data, seen)
                                                  : NULL;
        if (found)
            return found;
    }
    return NULL;
}

const Inst *find_inst(const Module *module, const Function *function, InstTest *test, const void *data)
{
    return search(function, test, data, &(Map){.arena = module->arena});
}
