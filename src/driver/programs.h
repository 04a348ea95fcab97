/* An engine's file may hold several programs, among text that is no shader: the passes of Unity's .shader, and the
 * stages of Godot's. Each is compiled by itself, and what becomes of it is put back in its place. */
#ifndef DSHADE_DRIVER_PROGRAMS_H
#define DSHADE_DRIVER_PROGRAMS_H

#include "base/dialect.h"
#include "base/source.h"
#include "base/stage.h"
#include "base/text.h"

/* A stretch of the file that is shader code. Several programs may share one. */
typedef struct CodeBlock {
    Span span;
    const char *rewritten; /* NULL while it stays as it is */
} CodeBlock;

typedef VEC(CodeBlock *) CodeBlocks;

typedef struct Program {
    CodeBlocks blocks;
    const char *prelude; /* one line that declares what the engine gives it unasked, or NULL */
    Stage stage;
    Text text;           /* the prelude and the blocks, which keep their line numbers */
    uint32_t first_line; /* of that text */
} Program;

typedef struct Container {
    const Source *source;
    CodeBlocks blocks;
    VEC(Program) programs; /* none where the whole file is shader code */
} Container;

Container find_programs(Context *context, const char *path, Text input, Dialect dialect);

/* `output` is the program's text, changed. */
void put_back(Context *context, const Program *program, Text output);

Text container_text(Arena *arena, const Container *container);

#endif
