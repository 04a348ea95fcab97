/* Writes out the bindings that DXC would not choose as Slang does. Both give each resource the lowest free number, but
 * Slang starts with the block of the loose uniforms, DXC 1.6 sets one aside for each RWStructuredBuffer's counter, and
 * any DXC must be told which texture and sampler share one. */
#include "front/respell/draft.h"
#include "front/sema/definitions.h"
#include "front/syntax/skip.h"

static void read_bindings(Front *front, void *unused)
{
    (void)unused;
    file_bindings(front);
}

bool knows_bindings(Front *front)
{
    if (!quietly(front, read_bindings, NULL))
        return false;
    const Declared *loose = file_bindings(front)->loose;
    for (size_t i = 0; loose && i < loose->members.count; i++) {
        const Type *type = try_variable_type(front, loose->members.items[i]);
        if (!type || type_contains(type, TYPE_RESOURCE))
            return false;
    }
    FOR_EACH (i, front->top->decls)
        if (front->top->decls.items[i]->kind == DECL_UNKNOWN &&
            word_at(front, front->top->decls.items[i]->name_at - 1) == W_STAR)
            return false;
    return true;
}

const char *binding_attribute(const Front *front, int64_t number, int64_t set)
{
    return format_string(front->arena, set ? "[[vk::binding(%lld, %lld)]] " : "[[vk::binding(%lld)]] ",
                         (long long)number, (long long)set);
}

static void pin(Draft *draft, const Declared *declared)
{
    Front *front = draft->front;
    const Decl *decl = declared->members.items[0];
    const char *text = binding_attribute(front, declared->binding.number, declared->binding.set);
    if (declared->binding.counter_number != UNSAID && find_word(front, declared->head, "counter_binding") == NO_TOKEN)
        text = format_string(front->arena, "%s[[vk::counter_binding(%lld)]] ", text,
                             (long long)declared->binding.counter_number);
    if (declared->is_block || word_at(front, decl->name_at - 1) != W_COMMA)
        put_before(draft, declared->head.first, text);
    else /* An attribute holds for all the variables of its declaration. */
        put_instead(draft, (TokenRange){decl->name_at - 1, decl->name_at},
                    format_string(front->arena, ";\n%s%s", text,
                                  copy_of(front, (TokenRange){decl->first, skip_type(front, decl->type_at)}, "")));
}

static bool is_combined(Front *front, const Declared *declared)
{
    return !declared->is_block && names_combined_sampler(front, declared->members.items[0]->type_at);
}

static bool is_open(const FileBindings *file, const Declared *declared)
{
    return declared->binding.numbering == NUMBERED_BY_COMPILER && declared->binding.kind != BINDS_PUSH_CONSTANTS &&
           declared != file->loose;
}

static bool needs_numbers(const FileBindings *file)
{
    bool follows_counter = false;
    FOR_EACH (i, file->all) {
        const Declared *declared = file->all.items[i];
        bool precedes_loose = file->loose && declared->head.first < file->loose->members.items[0]->first;
        if (is_open(file, declared) && (precedes_loose || follows_counter || is_combined(file->front, declared)))
            return true;
        follows_counter |= find_in_type(file->front, declared->members.items[0], "RWStructuredBuffer") != NO_TOKEN;
    }
    return false;
}

void pin_bindings(Draft *draft)
{
    Front *front = draft->front;
    bool pins_all = !front->options->is_header && knows_bindings(front) && needs_numbers(front->host.bindings);
    const FileBindings *file = front->host.bindings;
    for (size_t i = 0; file && i < file->all.count; i++) {
        const Declared *declared = file->all.items[i];
        if (declared->binding.numbering == NUMBERED_BY_REGISTER ? is_combined(front, declared)
                                                                : pins_all && is_open(file, declared))
            pin(draft, declared);
    }
}
