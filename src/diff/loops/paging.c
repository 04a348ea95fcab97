#include "diff/loops/paging.h"

#include "diff/prepare/prepare.h"
#include "ir/tape_buffer.h"

/* Each of its numbers must fit one word. */
static bool fits_words(const Type *type)
{
    for (uint32_t i = 0; type->kind == TYPE_STRUCT && i < type->count; i++)
        if (!fits_words(type->fields[i].type))
            return false;
    if (type->kind == TYPE_ARRAY)
        return !type->length && fits_words(type->element);
    return type->kind == TYPE_STRUCT ? type->count && !type->is_reference
                                     : type_is_numeric(type) && scalar_bytes(type->scalar) <= sizeof(uint32_t);
}

/* Each thread finds out by itself whether the buffer is full, so threads may differ in which trips they replay. */
static bool may_go_alone(const Reversal *reversal)
{
    CallSearch others = call_search(reversal->scratch, (Route){0}, may_need_other_threads, NULL);
    FOR_INSTS (inst, reversal->trip)
        if (is_found_at(&others, inst))
            return false;
    return true;
}

static bool is_backward_compute(const Kernel *kernel)
{
    return is_backward_kernel(kernel) && !kernel->fragment;
}

/* A helper's backward derivative serves all that call it, and only a backward kernel has the buffer. */
static bool runs_only_in_kernels(const Transposer *transposer)
{
    const Module *module = transposer->differ->module;
    size_t kernels = 0;
    FOR_EACH (i, module->kernels) {
        if (!is_backward_compute(module->kernels.items[i]))
            continue;
        const Prepared *entry = map_get(&transposer->differ->prepared[MODE_BACKWARD], module->kernels.items[i]->entry);
        if (entry && entry->function == transposer->linear->source)
            return true;
        kernels++;
    }
    return !transposer->differ->has_higher_orders && kernels == module_derivatives(module).count;
}

Paging *plan_paging(Reversal *reversal)
{
    size_t rows = 0;
    FOR_EACH (i, reversal->state) {
        const Type *type = reversal->state.items[i]->type;
        if (reversal->needed[i] && !fits_words(type))
            return NULL;
        rows += reversal->needed[i] ? type_scalar_count(type) : 0;
    }
    if (!rows || rows > PAGE_ROWS || !runs_only_in_kernels(reversal->transposer) || !may_go_alone(reversal))
        return NULL;
    /* Where a branch may skip the backward sweep, the forward one runs again in it, so that all pages are freed. */
    Table *forward = &reversal->transposer->forward;
    const Inst *loop = table_get(forward, reversal->loop->serial);
    if (loop && loop->parent != reversal->builder->region)
        table_put(forward, reversal->loop->serial, NULL);
    Paging *paging = NEW(reversal->scratch, Paging);
    *paging = (Paging){reversal, .rows = (uint32_t)rows, .serial = next_serial(reversal->module),
                       .words = NEW_ARRAY(reversal->scratch, Serial, rows)};
    for (size_t i = 0; i < rows; i++)
        paging->words[i] = next_serial(reversal->module);
    return paging;
}

static uint32_t trips_per_page(const Paging *paging)
{
    return PAGE_ROWS / paging->rows;
}

static Value *word(const Paging *paging, uint32_t number)
{
    Module *module = paging->reversal->module;
    return constant(module, type_scalar(module->types, SCALAR_UINT), number);
}

static Value *named(const Paging *paging, Value *value, const char *name)
{
    return name_value(value, intern(paging->reversal->module->context, name), true);
}

static Value *carry_named(const Paging *paging, Inst *loop, Value *first, const char *name)
{
    Value *carried = named(paging, add_carried(paging->reversal->module, loop, first), name);
    named(paging, carried_result(carried), name);
    return carried;
}

/* NULL for a write. */
static Value *use_page(const Paging *paging, PageOperation operation, Serial serial, Values operands)
{
    Module *module = paging->reversal->module;
    const Type *type = operands.items[0]->type;
    Name name = intern(module->context, "page");
    Function *function = function_create(module, name, operation == PAGE_WRITE ? type_void(module->types) : type);
    FOR_EACH (i, operands)
        PUSH(module->arena, function->params, (Param){name, type, .direction = DIRECTION_IN});
    function->is_built_in = function->summarized = function->access.is_unordered = true;
    function->effects = operation == PAGE_READ ? EFFECT_READS : EFFECT_READS | EFFECT_WRITES;
    PageUse *use = NEW(module->arena, PageUse);
    *use = (PageUse){operation, paging->serial, serial};
    function->page_use = use;
    Values results = build_call(paging->reversal->builder, function, operands);
    return results.count ? results.items[0] : NULL;
}

/* Where the next number of a trip's state is. */
typedef struct PagePlace {
    const Paging *paging;
    Value *page, *first_row;
    uint32_t offset;
} PagePlace;

/* Among the trips that may go to the buffer. That of an earlier one wraps to more than any has room for. */
static Value *number_of_trip(const Paging *paging, Value *trip)
{
    Builder *builder = paging->reversal->builder;
    Value *first = word(paging, paging->first);
    return named(paging, build2(builder, OP_SUB, build_convert(builder, first->type, trip), first), "entry");
}

static PagePlace place_of_trip(const Paging *paging, Value *page, Value *number)
{
    Builder *builder = paging->reversal->builder;
    number = build2(builder, OP_REM, number, word(paging, trips_per_page(paging)));
    return (PagePlace){paging, page, named(paging, build2(builder, OP_MUL, word(paging, paging->rows), number), "row"),
                       0};
}

/* Writes `value` there, or reads where that is NULL, and moves on. */
static Value *use_row(PagePlace *place, Value *value)
{
    const Paging *paging = place->paging;
    Value *row = build2(paging->reversal->builder, OP_ADD, place->first_row, word(paging, place->offset));
    Serial serial = paging->words[place->offset++];
    return value ? use_page(paging, PAGE_WRITE, serial, VALUES(place->page, row, value))
                 : use_page(paging, PAGE_READ, serial, VALUES(place->page, row));
}

/* The type of 32 bits that holds every value of a scalar. */
static const Type *widened(const Module *module, const Type *type)
{
    return type_scalar(module->types, type_is_float(type) ? SCALAR_FLOAT : SCALAR_UINT);
}

static void write_value(PagePlace *place, Value *value)
{
    Builder *builder = place->paging->reversal->builder;
    if (value->type->kind != TYPE_SCALAR) {
        for (uint32_t i = 0; i < value->type->count; i++)
            write_value(place, build_part(builder, value, i));
        return;
    }
    value = build_convert(builder, widened(builder->module, value->type), value);
    value = type_is_float(value->type) ? build_bitcast(builder, place->page->type, value) : value;
    use_row(place, value);
}

static Value *read_value(PagePlace *place, const Type *type)
{
    const Reversal *reversal = place->paging->reversal;
    Builder *builder = reversal->builder;
    if (type->kind != TYPE_SCALAR) {
        Values parts = {0};
        for (uint32_t i = 0; i < type->count; i++) {
            Value *part = read_value(place, type_part(type, i));
            PUSH(reversal->scratch, parts, part);
        }
        return build_construct(builder, type, parts);
    }
    Value *value = name_value(use_row(place, NULL), intern(builder->module->context, "word"), false);
    value = type_is_float(type) ? build_bitcast(builder, widened(builder->module, type), value) : value;
    return build_convert(builder, type, value);
}

static Inst *enter_if(Builder *builder, Value *condition)
{
    Inst *branch = build_inst(builder, OP_IF, VALUES(condition));
    builder_enter(builder, branch->regions[0]);
    return branch;
}

void write_trip(Paging *paging, const ForwardLoop *forward, Value *trip, uint32_t first)
{
    const Reversal *reversal = paging->reversal;
    Builder *builder = reversal->builder;
    Module *module = reversal->module;
    paging->first = first;
    Value *none = word(paging, 0), *number = number_of_trip(paging, trip);
    Value *page = carry_named(paging, forward->loop, none, "page");
    Value *room = carry_named(paging, forward->loop, none, "entries");
    Inst *is_full = enter_if(builder, build2(builder, OP_EQUAL, number, room));
    Value *taken = named(paging, use_page(paging, PAGE_TAKE, paging->serial, VALUES(page)), "new_page");
    Inst *has_page = enter_if(builder, build2(builder, OP_NOT_EQUAL, taken, none));
    Value *more = build2(builder, OP_ADD, room, word(paging, trips_per_page(paging)));
    builder_leave(builder);
    builder_leave(builder);
    set_next(page,
             named(paging, add_if_result(module, is_full, add_if_result(module, has_page, taken, page), page), "page"));
    set_next(room, named(paging, add_if_result(module, is_full, add_if_result(module, has_page, more, room), room),
                         "entries"));
    enter_if(builder, build2(builder, OP_LESS, number, carried_next(room)));
    PagePlace place = place_of_trip(paging, carried_next(page), number);
    FOR_EACH (i, forward->state)
        if (reversal->needed[i])
            write_value(&place, forward->state.items[i]);
    builder_leave(builder);
    paging->page = carried_result(page);
    paging->room = carried_result(room);
}

Inst *read_trip(const Paging *paging, Inst *loop, Value *trip, Values *state)
{
    const Reversal *reversal = paging->reversal;
    Builder *builder = reversal->builder;
    Module *module = reversal->module;
    Value *page = carry_named(paging, loop, paging->page, "page"), *number = number_of_trip(paging, trip);
    Value *is_taped = named(paging, build2(builder, OP_LESS, number, paging->room), "is_taped");
    PagePlace place = place_of_trip(paging, page, number);
    Inst *reading = enter_if(builder, is_taped);
    FOR_EACH (i, reversal->state) {
        const Value *model = reversal->state.items[i];
        Value *value = reversal->needed[i] ? read_value(&place, model->type) : NULL;
        value = value ? add_if_result(module, reading, value, zero(module, model->type)) : NULL;
        PUSH(reversal->scratch, *state, value ? name_value(value, model->name, true) : NULL);
    }
    builder_leave(builder);
    Value *ends_page = build2(builder, OP_EQUAL, place.first_row, word(paging, 0));
    Inst *rare = enter_if(builder, build2(builder, OP_OR, build1(builder, OP_NOT, is_taped), ends_page));
    Inst *branch = enter_if(builder, is_taped);
    Value *earlier = named(paging, use_page(paging, PAGE_FREE, paging->serial, VALUES(page)), "page");
    set_next(page, add_if_result(module, rare, add_if_result(module, branch, earlier, page), page));
    builder_enter(builder, branch->regions[1]);
    return branch;
}

void explain_paging(const Paging *paging, Inst *loop, uint32_t slots, size_t bytes)
{
    const Reversal *reversal = paging->reversal;
    size_t taped = (PAGE_BYTES + trips_per_page(paging) - 1) / trips_per_page(paging);
    explain(reversal, loop, bytes, true,
            "runs backward from '%s', which takes %zu bytes for each trip after the first %u, and from %u binomial "
            "checkpoints where that is full; stores %zu bytes",
            reversal->module->tape_buffer->declaration->global->name, taped, paging->first, slots, bytes);
    ((LoopHints *)loop->hints)->taped_bytes = taped;
}
