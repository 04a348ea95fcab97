/* The buffer's first word counts the pages that were ever asked for, and so says which one to try next. After it come
 * tiles of 32 pages, whose words are interleaved: the lanes of a wave get consecutive counts, so each row that they
 * write is one stretch of memory.
 *
 * A page is free if its link is 0, and a thread takes it by compare-and-exchange. So whatever the buffer holds at the
 * start, no two threads have one page; what is not 0 there only looks taken. */
#include "kernel/pages.h"

#include "opt/simplify.h"

enum { TILE_PAGES = 32, TILE_WORDS = TILE_PAGES * (1 + PAGE_ROWS), FIRST_TILE = TILE_PAGES, ATTEMPTS = 3 };

static const Type *word_type(const Builder *builder)
{
    return type_scalar(builder->module->types, SCALAR_UINT);
}

static Value *word(const Builder *builder, uint32_t number)
{
    return constant(builder->module, word_type(builder), number);
}

static Value *named(const Builder *builder, Value *value, const char *name)
{
    return name_value(value, intern(builder->module->context, name), true);
}

static Function *define(Module *module, const char *stem, const char *const *params, const char *comment,
                        Value *(*build)(Builder *builder, Value **x))
{
    const Type *type = type_scalar(module->types, SCALAR_UINT);
    Function *function = function_create(module, intern(module->context, stem), type);
    function->generated = true;
    function->output.comment = comment;
    for (; *params; params++)
        PUSH(module->arena, function->params,
             (Param){intern(module->context, *params), type, .direction = DIRECTION_IN});
    Builder builder = builder_for(module, function);
    Value *result = build(&builder, function->body->params.items);
    if (result)
        PUSH(function->body->arena, function->body->yields, result);
    else
        function->result = type_void(module->types);
    simplify(module, function, "defining the pages of the tape");
    return function;
}

static Global *buffer_of(const Module *module)
{
    return module->tape_buffer->declaration->global;
}

static Value *word_at(Builder *builder, Value *index)
{
    return build_place(builder, (Access){buffer_of(builder->module), VALUES(index)});
}

/* It keeps a page's next owner from meeting the accesses of its last. */
static void build_fence(Builder *builder)
{
    build_built_in(builder, BUILT_IN_BUFFER_FENCE, NULL, NO_VALUES);
}

static Value *count_pages(Builder *builder)
{
    Value *buffer = build_handle(builder, buffer_of(builder->module)), *first = word(builder, FIRST_TILE);
    Value *words = build_built_in(builder, BUILT_IN_BUFFER_LENGTH, word_type(builder), VALUES(buffer));
    words = build2(builder, OP_SUB, build2(builder, OP_MAX, words, first), first);
    Value *tiles = build2(builder, OP_DIV, words, word(builder, TILE_WORDS));
    return named(builder, build2(builder, OP_MUL, tiles, word(builder, TILE_PAGES)), "pages");
}

/* The index of its link. */
static Value *next_page(Builder *builder, Value *pages)
{
    Value *count = build_built_in(builder, BUILT_IN_ATOMIC_ADD, word_type(builder),
                                  VALUES(word_at(builder, word(builder, 0)), word(builder, 1)));
    Value *number = named(builder, build2(builder, OP_REM, named(builder, count, "count"), pages), "number"),
          *size = word(builder, TILE_PAGES);
    Value *tile = build2(builder, OP_MUL, build2(builder, OP_DIV, number, size), word(builder, TILE_WORDS));
    Value *page = build2(builder, OP_ADD, tile, build2(builder, OP_REM, number, size));
    return named(builder, build2(builder, OP_ADD, page, word(builder, FIRST_TILE)), "candidate");
}

/* From (last_page, pages). */
static Value *build_try_page(Builder *builder, Value **x)
{
    Value *none = word(builder, 0), *candidate = next_page(builder, x[1]);
    Value *link = build2(builder, OP_ADD, x[0], word(builder, 1));
    Value *seen = build_built_in(builder, BUILT_IN_ATOMIC_COMPARE_EXCHANGE, word_type(builder),
                                 VALUES(word_at(builder, candidate), none, link));
    return build3(builder, OP_SELECT, build2(builder, OP_EQUAL, named(builder, seen, "seen"), none), candidate, none);
}

/* A slow thread may still have a page when its turn comes round again, so the next few are tried too. A loop here would
 * slow every trip of the caller's on a CPU. */
static Value *build_take_page(Builder *builder, Value **x)
{
    Module *module = builder->module;
    Function *attempt = define(module, "try_page", (const char *[]){"last_page", "pages", NULL}, NULL, build_try_page);
    Value *none = word(builder, 0), *pages = count_pages(builder), *page = none;
    Value *has_pages = build2(builder, OP_NOT_EQUAL, pages, none);
    for (int i = 0; i < ATTEMPTS; i++) {
        Inst *branch = build_inst(builder, OP_IF,
                                  VALUES(build2(builder, OP_AND, has_pages, build2(builder, OP_EQUAL, page, none))));
        builder_enter(builder, branch->regions[0]);
        Value *taken = named(builder, build_call(builder, attempt, VALUES(x[0], pages)).items[0], "page");
        builder_leave(builder);
        page = named(builder, add_if_result(module, branch, taken, page), "page");
    }
    build_fence(builder);
    return page;
}

static Value *build_free_page(Builder *builder, Value **x)
{
    build_fence(builder);
    Value *link = build_built_in(builder, BUILT_IN_ATOMIC_EXCHANGE, word_type(builder),
                                 VALUES(word_at(builder, x[0]), word(builder, 0)));
    return build2(builder, OP_SUB, named(builder, link, "link"), word(builder, 1));
}

static Value *row_at(Builder *builder, Value *page, Value *row)
{
    Value *after_link = build2(builder, OP_ADD, row, word(builder, 1));
    return word_at(builder,
                   build2(builder, OP_ADD, page, build2(builder, OP_MUL, word(builder, TILE_PAGES), after_link)));
}

static Value *build_write(Builder *builder, Value **x)
{
    build_store(builder, row_at(builder, x[0], x[1]), x[2]);
    return NULL;
}

static Value *build_read(Builder *builder, Value **x)
{
    return build_load(builder, row_at(builder, x[0], x[1]));
}

static void define_operations(Module *module, Function **functions)
{
    functions[PAGE_TAKE] =
        define(module, "take_page", (const char *[]){"last_page", NULL},
               "A page of the tape that is now this thread's alone, and links to its last; 0 if none is free.",
               build_take_page);
    functions[PAGE_FREE] = define(module, "free_page", (const char *[]){"page", NULL},
                                  "Gives the page that the thread took before this one.", build_free_page);
    functions[PAGE_WRITE] =
        define(module, "write_tape", (const char *[]){"page", "row", "word", NULL}, NULL, build_write);
    functions[PAGE_READ] = define(module, "read_tape", (const char *[]){"page", "row", NULL}, NULL, build_read);
}

typedef struct PageLowerer {
    Cloner cloner;
    Marks read;                 /* each word that is read, and its loop */
    Function *const *functions; /* for each operation; NULL while it only drops what is of no use */
} PageLowerer;

static const PageUse *page_use_of(const Inst *inst)
{
    return inst->op == OP_CALL ? inst->callee->page_use : NULL;
}

static bool is_page_use(const Inst *inst)
{
    return page_use_of(inst);
}

static void lower_page_use(Cloner *cloner, Inst *inst)
{
    const PageLowerer *lowerer = (PageLowerer *)cloner;
    Builder *builder = cloner->builder;
    const PageUse *use = page_use_of(inst);
    if (use && !is_marked(&lowerer->read, use->word)) {
        FOR_EACH (i, inst->results)
            bind_value(cloner, inst->results.items[i], word(builder, 0));
    } else if (use && lowerer->functions) {
        builder_follow(builder, inst);
        bind_values(cloner, inst->results,
                    build_call(builder, lowerer->functions[use->operation], cloned_all(cloner, inst->operands)));
    } else {
        /* A loop that has lost all its pages must not say that it has them. */
        if (inst->op == OP_LOOP && inst->hints && inst->hints->taped_bytes && lowerer->functions &&
            !has_inside(inst, is_page_use))
            inst->hints = NULL;
        clone_inst(cloner, inst);
    }
}

/* Gives whether some use is for a word that nothing reads. */
static bool find_reads(const Function *function, Marks *read)
{
    FOR_NESTED (inst, function->body) {
        const PageUse *use = page_use_of(inst);
        if (use && use->operation == PAGE_READ) {
            set_mark(read, use->word);
            set_mark(read, use->loop);
        }
    }
    FOR_NESTED (inst, function->body)
        if (page_use_of(inst) && !is_marked(read, page_use_of(inst)->word))
            return true;
    return false;
}

/* A write that stayed for nothing would keep alive what it saves, such as stores to group memory that must not run
 * again. Without it, the state of a loop around may be needed no more either. */
static void lower_in_function(Kernels *kernels, Function *function, Function *const *functions)
{
    for (bool has_waste = true; has_waste;) {
        PageLowerer lowerer = {{.visit = lower_page_use}, marks_in(kernels->arena), NULL};
        has_waste = find_reads(function, &lowerer.read);
        lowerer.functions = has_waste ? NULL : functions;
        rewrite_body(kernels->module, function, &lowerer.cloner);
        simplify(kernels->module, function, "lowering the tape's pages");
    }
}

void lower_pages(Kernels *kernels)
{
    Module *module = kernels->module;
    Function *functions[PAGE_OPERATIONS] = {0};
    CallWalk walk = call_walk(kernels->arena, (Route){.visits = is_generated});
    Map users = {.arena = kernels->arena};
    for (size_t i = 0; module->tape_buffer && i < module->kernels.count; i++)
        FOR_STEPS (walk, module->kernels.items[i]->replacement) {
            if (walk.step == AT_INSTRUCTION && page_use_of(walk.inst))
                map_put_number(&users, walk.function, 1);
            if (walk.step != AT_END || !map_number(&users, walk.function))
                continue;
            if (!functions[PAGE_TAKE])
                define_operations(module, functions);
            lower_in_function(kernels, walk.function, functions);
        }
}

static size_t tape_bytes_per_trip(Arena *arena, const Kernel *kernel)
{
    size_t bytes = 0;
    CallWalk walk = call_walk(arena, (Route){.visits = is_generated});
    FOR_STEPS (walk, kernel->replacement)
        if (walk.step == AT_INSTRUCTION && walk.inst->op == OP_LOOP && walk.inst->hints)
            bytes += walk.inst->hints->taped_bytes;
    return bytes;
}

void settle_tape_buffer(const Kernels *kernels)
{
    const Module *module = kernels->module;
    if (!module->tape_buffer)
        return;
    Twin *declaration = module->tape_buffer->declaration;
    FOR_EACH (i, module->kernels) {
        Kernel *kernel = module->kernels.items[i];
        if (use_of(map_get(&kernels->needed, kernel), declaration->global).writing != WRITTEN_BY_NAME)
            continue;
        kernel->taped_bytes = tape_bytes_per_trip(kernels->arena, kernel);
        declaration->is_used = true;
    }
    if (declaration->is_used)
        report_note(module->context, NULL, "long loops keep their state in %s", module->tape_buffer->place);
}
