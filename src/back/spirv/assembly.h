/* A SPIR-V module being put together: ids, sections of words, and types and constants that exist once. */
#ifndef DSHADE_BACK_SPIRV_ASSEMBLY_H
#define DSHADE_BACK_SPIRV_ASSEMBLY_H

#include <spirv/unified1/spirv.h>

#include "base/context.h"
#include "base/map.h"

typedef uint32_t Id;
typedef VEC(uint32_t) Words;

/* A list that lives as long as the enclosing block. */
#define WORDS(...) ((Words){(uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t), 0})
#define NO_WORDS ((Words){0})
#define SPIRV_VERSION(major, minor) ((uint32_t)(major) << 16 | (uint32_t)(minor) << 8)

enum { VERSION_AT = 1, GENERATOR_AT, BOUND_AT, HEADER_WORDS = 5 };

#define opcode_of(instruction) ((SpvOp)(*(instruction)&SpvOpCodeMask))
#define length_of_instruction(instruction) (*(instruction) >> SpvWordCountShift)
/* `at` points at the first word of each instruction of a finished module. */
#define FOR_INSTRUCTIONS(at, module)                                                                                   \
    for (uint32_t *at = (module).items + HEADER_WORDS; at < (module).items + (module).count;                           \
         at += length_of_instruction(at))

/* In the order of a module. */
typedef enum Section {
    SECTION_CAPABILITIES,
    SECTION_EXTENSIONS,
    SECTION_IMPORTS,
    SECTION_ENTRY,
    SECTION_MODES,
    SECTION_SOURCES,
    SECTION_NAMES,
    SECTION_DECORATIONS,
    SECTION_GLOBALS,
    SECTION_FUNCTIONS,
    /* Of the function in hand. */
    SECTION_LOCALS,
    SECTION_CODE,
    SECTION_COUNT
} Section;

typedef struct Assembly {
    Context *context;
    Arena *arena;
    uint32_t version;
    Id last_id;
    Words sections[SECTION_COUNT];
    Map known;       /* from an instruction's interned bytes to its id */
    Map constants;   /* a set: the interned bytes of each constant's id */
    bool overflowed; /* an instruction was longer than SPIR-V allows */
} Assembly;

Assembly assembly_for(Context *context, uint32_t version);
Id new_id(Assembly *assembly);

/* A new list. */
Words joined(Arena *arena, Words first, Words second);
Words string_words(Arena *arena, const char *string);

void put(Assembly *assembly, Section section, SpvOp op, Words operands);
/* Unless the same is there already. */
void put_once(Assembly *assembly, Section section, SpvOp op, Words operands);
/* An instruction with a new result. `type` is 0 where it has none. */
Id define(Assembly *assembly, Section section, SpvOp op, Id type, Words operands);
/* A type, a constant or the like: the same id each time. */
Id define_once(Assembly *assembly, Section section, SpvOp op, Id type, Words operands);
Id define_constant(Assembly *assembly, SpvOp op, Id type, Words operands);
bool is_constant(Assembly *assembly, Id id);

/* With the extension that brings it, where this version needs one. */
void require(Assembly *assembly, SpvCapability capability);
/* `decoration` is its kind and its operands. */
void decorate(Assembly *assembly, Id id, Words decoration);
void decorate_member(Assembly *assembly, Id id, uint32_t member, Words decoration);
void give_name(Assembly *assembly, Id id, const char *name);

/* Moves the locals and the code to the end of the functions. */
void close_function(Assembly *assembly);
Words finish_assembly(Assembly *assembly);

#endif
