#include "driver/program_options.h"

#include <string.h>

#include "base/diagnostic.h"
#include "pp/lex.h"

typedef struct Allotment {
    Context *context;
    const Options *options;
    const Container *container;
    Preprocessed *const *files;
    size_t chief;
} Allotment;

Options options_for_program(const Options *options, const Program *program)
{
    Options share = *options;
    share.preprocess.lines_before = (int)program->first_line - 1;
    share.preprocess.macros.capacity = share.preprocess.macros.count; /* so that one which adds to it gets a copy */
    /* Only Godot's sections have stages, and it turns on no optional feature for them. */
    if (program->stage && !options->platform)
        share.platform = PLATFORM_VULKAN;
    if (program->stage)
        share.front.stage = share.spirv.stage = program->stage;
    return share;
}

static bool may_be_meant(const Allotment *allotment, size_t program)
{
    Stage stage = allotment->container->programs.items[program].stage, wanted = allotment->options->front.stage;
    return !stage || !wanted || stage == wanted;
}

/* `request` is as the user wrote it, such as `Light::shade(float3)`. */
static bool has_function(const Allotment *allotment, size_t program, const char *request)
{
    size_t end = strcspn(request, "( "), start = end;
    while (start && is_identifier_byte(request[start - 1]))
        start--;
    Name name = intern_bytes(allotment->context, request + start, end - start);
    /* A vertex shader's entry point has no derivative, and stands beside one of the same name that has. */
    if (!may_be_meant(allotment, program) || (allotment->container->programs.items[program].stage == STAGE_VERTEX &&
                                              !allotment->options->front.stage && !strcmp(name, "main")))
        return false;
    for (const Token *token = allotment->files[program]->tokens.items; token->kind != TOKEN_END; token++)
        if (token->text == name && token_spells(token + 1, "("))
            return true;
    return false;
}

static size_t count_holders(const Allotment *allotment, const char *request)
{
    size_t count = 0;
    FOR_EACH (i, allotment->container->programs)
        count += has_function(allotment, i, request);
    return count;
}

/* The chief program gets the names that none has, and reports them. */
static bool gets(const Allotment *allotment, size_t program, const char *request)
{
    return has_function(allotment, program, request) ||
           (program == allotment->chief && !count_holders(allotment, request));
}

/* Those of `values` whose function, at the same place in `names`, is the program's. */
static Strings kept(const Allotment *allotment, size_t program, Strings names, Strings values)
{
    Strings left = {0};
    FOR_EACH (i, names)
        if (gets(allotment, program, names.items[i]))
            PUSH(allotment->context->arena, left, values.items[i]);
    return left;
}

static const char *first_request(const Options *options)
{
    const Strings *lists[] = {&options->front.checked, &options->front.backward, &options->front.forward};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (lists[i]->count)
            return lists[i]->items[0];
    return options->map.function;
}

static void choose_chief(Allotment *allotment)
{
    const Options *options = allotment->options;
    const char *request =
        options->front.for_spirv && !options->map.function ? options->spirv.entry : first_request(options);
    request = request ? request : options->spirv.entry;
    for (size_t i = allotment->container->programs.count; i--;)
        if (has_function(allotment, i, request) || (may_be_meant(allotment, i) && !count_holders(allotment, request)))
            allotment->chief = i;
    if (options->front.for_spirv && count_holders(allotment, request) > 1) {
        report_error(allotment->context, NULL, "SPIR-V holds one program, but %zu of this file's have '%s'",
                     count_holders(allotment, request), request);
        report_note(allotment->context, NULL, "give the entry points different names, or choose one with --stage");
    }
}

size_t share_out_names(Context *context, const Options *options, const Container *container, Preprocessed *const *files,
                       Options *shares)
{
    Allotment allotment = {context, options, container, files, 0};
    const FrontOptions *all = &options->front;
    choose_chief(&allotment);
    FOR_EACH (i, container->programs) {
        FrontOptions *front = &shares[i].front;
        front->forward = kept(&allotment, i, all->forward, all->forward);
        front->backward = kept(&allotment, i, all->backward, all->backward);
        front->no_diff = kept(&allotment, i, all->no_diff, all->no_diff);
        front->with_edges = kept(&allotment, i, all->with_edges, all->with_edges);
        front->pixels = kept(&allotment, i, all->with_edges, all->pixels);
        if (i == allotment.chief)
            continue;
        shares[i].bindings_file = NULL;
        front->checked = (Strings){0};
        if (first_request(options) && !first_request(&shares[i]))
            front->wrt.count = front->samplers.count = 0;
    }
    return allotment.chief;
}
