/* A probe is a run of the watched function somewhere in the pixel, which leaves no trace. */
#include "edges/state.h"

static void add_outlets(Edger *edger, Outlet outlet)
{
    const Type *type = outlet.type;
    if (!type_differential(edger->module->types, type))
        return;
    if (type->kind == TYPE_SCALAR || type->kind == TYPE_VECTOR) {
        PUSH(edger->arena, edger->outlets, outlet);
        return;
    }
    for (uint32_t i = 0; i < type->count; i++) {
        bool is_struct = type->kind == TYPE_STRUCT;
        Outlet part = outlet;
        part.type = type_part(type, i);
        part.path = values_copy(edger->arena, outlet.path);
        PUSH(edger->arena, part.path, constant_int(edger->module, i));
        part.name = is_struct ? intern_format(edger->module->context, "%s_%s", outlet.name, type->fields[i].name)
                              : intern_format(edger->module->context, "%s_%u", outlet.name, i);
        if (!is_struct || !type->fields[i].no_diff)
            add_outlets(edger, part);
    }
}

void find_outlets(Edger *edger, const Effects *elsewhere)
{
    const Function *function = edger->function;
    Values outputs = function->body->yields;
    FOR_EACH (i, outputs) {
        const Param *param = function_output(function, i);
        Name name = param ? param->name : intern(edger->module->context, "result");
        if (param ? !param->no_diff : !function->no_diff_result)
            add_outlets(edger, (Outlet){i, .type = outputs.items[i]->type, name, true});
    }
    bool has_no_other = !edger->outlets.count;
    FOR_EACH (i, edger->written) {
        const Global *global = edger->written.items[i];
        bool is_seen = has_no_other || use_of(elsewhere, global).is_read;
        add_outlets(edger, (Outlet){outputs.count + i, .type = global->type, global->stem, is_seen});
    }
}

Value *outlet_in(Builder *builder, const Outlet *outlet, Values wholes)
{
    Value *whole = wholes.items[outlet->whole];
    return outlet->path.count ? build_extract(builder, whole, outlet->path) : whole;
}

Values run_and_undo(Edger *edger, Builder *builder, Function *callee, Values inputs, Values before)
{
    Values outputs = build_call(builder, callee, inputs), written = load_written(edger, builder);
    size_t own = edger->function->body->yields.count;
    Values wholes = values_copy(edger->arena, (Values){outputs.items, own, 0});
    FOR_EACH (i, written)
        PUSH(edger->arena, wholes, written.items[i]);
    for (size_t i = own; i < outputs.count; i++)
        PUSH(edger->arena, wholes, outputs.items[i]);
    store_written(edger, builder, before);
    return wholes;
}

void define_probe(Edger *edger, Function *watched)
{
    Fields fields = {0};
    FOR_EACH (i, edger->outlets) {
        const Outlet *outlet = &edger->outlets.items[i];
        PUSH(edger->arena, fields,
             field_of(edger, format_string(edger->arena, "%s_value", outlet->name),
                      type_with_scalar(edger->module->types, outlet->type, SCALAR_FLOAT)));
    }
    PUSH(edger->arena, fields, field_of(edger, "choices", edger->choices_type));
    PUSH(edger->arena, fields, field_of(edger, "tested", scalar_of(edger, SCALAR_FLOAT)));
    edger->probe_type = generated_type(edger, "Probe", fields.items, fields.count);
    Builder builder;
    Param choices = param_of(edger, "choices", edger->choices_type, DIRECTION_IN);
    edger->probe = open_helper(edger, &builder, "probe", edger->probe_type, &choices, 1);
    edger->probe->output.comment =
        format_string(edger->arena, "What %s gives, and by which choices.", edger->function->stem);
    Values inputs = values_copy(edger->arena, edger->probe->body->params);
    PUSH(edger->arena, inputs, real_of(edger, 0));
    Values wholes = run_and_undo(edger, &builder, watched, inputs, load_written(edger, &builder));
    Values parts = {0};
    FOR_EACH (i, edger->outlets)
        PUSH(edger->arena, parts,
             build_convert(&builder, fields.items[i].type, outlet_in(&builder, &edger->outlets.items[i], wholes)));
    PUSH(edger->arena, parts, wholes.items[wholes.count - 2]);
    PUSH(edger->arena, parts, LAST(wholes));
    yield_all(&builder, VALUES(build_construct(&builder, edger->probe_type, parts)));
}

Value *build_probe(Edger *edger, Builder *builder, Value *position, Value *centre, Value *wanted)
{
    Value *at_centre = centre ? build_part(builder, centre, (uint32_t)edger->outlets.count) : NULL;
    Values inputs = inputs_at(edger, builder, position, VALUES(fresh_choices(edger, builder, at_centre, wanted)));
    return build_call(builder, edger->probe, inputs).items[0];
}

Value *tested_in(Edger *edger, Builder *builder, Value *probe)
{
    return build_part(builder, probe, (uint32_t)edger->outlets.count + PROBE_TESTED);
}

Value *choices_of(Edger *edger, Builder *builder, Value *probe, uint32_t field)
{
    return build_part(builder, build_part(builder, probe, (uint32_t)edger->outlets.count), field);
}

Value *add_size(Builder *builder, Value *sum, Value *value)
{
    Value *size = total_of(builder, build1(builder, OP_ABS, value));
    return sum ? build2(builder, OP_ADD, sum, size) : size;
}

Value *build_change(Edger *edger, Builder *builder, Value *a, Value *b)
{
    Value *change = NULL;
    for (uint32_t i = 0; i < edger->outlets.count; i++)
        if (edger->outlets.items[i].is_seen)
            change = add_size(builder, change,
                              build2(builder, OP_SUB, build_part(builder, a, i), build_part(builder, b, i)));
    return change;
}
