// For tests that build a function with the builder. Check runs each test in its own process.
#ifndef DSHADE_TESTS_FUNCTIONS_H
#define DSHADE_TESTS_FUNCTIONS_H

#include "ir/build.h"
#include "sources.h"

static Module *module;
static Function *function;
static Builder builder;

// A scalar, a vector, or with more than one row a matrix.
static inline const Type *shaped(Scalar scalar, uint32_t rows, uint32_t columns)
{
    if (!module)
        module = module_create(context);
    return rows > 1 ? type_matrix(module->types, scalar, rows, columns) : type_vector(module->types, scalar, columns);
}

static inline void start_function(const char *name)
{
    const Type *result = shaped(SCALAR_FLOAT, 1, 1);
    function = function_create(module, intern(context, name), result);
    builder = builder_for(module, function);
}

static inline Value *input(const Type *type)
{
    Name name = intern_format(context, "%c", (int)('a' + function->params.count));
    PUSH(module->arena, function->params, (Param){name, type, .direction = DIRECTION_IN});
    return name_value(add_param(module, function->body, type), name, true);
}

static inline Function *finish_function(Value *result)
{
    function->result = result->type;
    PUSH(module->arena, function->body->yields, result);
    return function;
}

#endif
