/* The front end from start to end. reader.h says how its parts fit together. */
#include "front/interface/kernels.h"
#include "front/interface/qualifiers.h"
#include "front/lower/intrinsics.h"
#include "front/lower/limits.h"
#include "front/lower/reach.h"
#include "front/requests/requests.h"
#include "front/sema/definitions.h"
#include "front/sema/types.h"
#include "front/slang/slang.h"
#include "front/syntax/skip.h"

static Front *front_create(Context *context, const Preprocessed *file, const FrontOptions *options)
{
    Arena *arena = context->arena;
    Module *module = module_create(context);
    Front *front = NEW(arena, Front);
    *front = (Front){.context = context,
                     .arena = arena,
                     .module = module,
                     .map = NEW(arena, SourceMap),
                     .types = module->types,
                     .dialect = file->dialect,
                     .hlsl = file->dialect.language == LANGUAGE_HLSL,
                     .options = options,
                     .file = file};
    *front->map = (SourceMap){.module = module, .file = file, .front = front, .derivative_groups = {.arena = arena}};
    front->statics.locals = table_in(arena);
    front->statics.moved = (Map){.arena = arena};
    Map *const maps[] = {
        &front->flag_starts,       &front->namesakes,      &front->language.types,   &front->language.functions,
        &front->language.methods,  &front->made,           &front->decl_of,          &front->rules_of,
        &front->asked.plain_names, &front->asked.watched,  &front->language.no_diff, &front->reach.linked,
        &front->reach.seen,        &front->asked.wrt,      &front->operand_types,    &front->slang.holders,
        &front->slang.stored_as,   &front->slang.names,    &front->slang.tuples,     &front->slang.struct_templates,
        &front->precise_names,     &front->host.fragments, &front->host.own_twins};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        maps[i]->arena = arena;
    return front;
}

void prepare_front(Front *front, void *checked)
{
    pin_matrix_order(front);
    mark_rewritten(front);
    watch_names(front);
    read_entry_points(front);
    read_twins(front);
    read_saved_copies(front);
    read_requests(front, checked);
    attempt(front, read_sampler_options, NULL);
    if (front->options->validate)
        request_validation(front);
    index_rules(front);
}

static void read_all(Front *front, void *checked)
{
    rehearse_slang(front);
    prepare_front(front, checked);
    check_conformances(front);
    survey_file(front);
    lower_reached(front);
    check_derivative_limits(front);
    check_conformances(front);
    check_own_arithmetic(front);
    replace_initializers(front);
    finish_kernels(front);
    uncover_built_ins(front);
    read_root_signatures(front);
    check_rules(front);
    check_requests(front);
}

static bool looks_at_neighbours(Front *front)
{
    const char *list =
        "ddx ddy ddx_fine ddy_fine ddx_coarse ddy_coarse fwidth Sample SampleBias SampleCmp "
        "CalculateLevelOfDetail CalculateLevelOfDetailUnclamped tex1D tex2D tex3D texCUBE tex2Dbias "
        "tex2Dproj QuadReadAcrossX QuadReadAcrossY QuadReadAcrossDiagonal QuadReadLaneAt QuadAny QuadAll";
    for (Name name; (name = next_name(front, &list));)
        if (map_number(&front->module->used_names, name))
            return true;
    return false;
}

Front *open_front(Context *context, const Preprocessed *file, const FrontOptions *options)
{
    Front *front = front_create(context, file, options);
    classify_tokens(front, file);
    declare_built_in_types(front);
    declare_built_ins(front);
    skim_file(front);
    front->module->discards_go_on = front->hlsl && looks_at_neighbours(front);
    front->module->cannot_measure_textures = !front->hlsl && front->dialect.version && front->dialect.version < 130;
    front->module->has_nonuniform_indices =
        find_word(front, (TokenRange){0, front->end}, front->hlsl ? "NonUniformResourceIndex" : "nonuniformEXT") !=
        NO_TOKEN;
    read_precisions(front);
    return front;
}

SourceMap *read_module(Context *context, const Preprocessed *file, const FrontOptions *options, Functions *checked)
{
    Front *front = open_front(context, file, options);
    front->module->keeps_statements = true;
    front->statics.may_move = !options->is_header;
    attempt(front, read_all, checked);
    FOR_EACH (i, front->map->mentions)
        if (front->map->mentions.items[i].function)
            PUSH(front->arena, front->module->mentioned, front->map->mentions.items[i].function);
    return front->map;
}
