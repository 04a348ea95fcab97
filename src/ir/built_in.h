/* What is known of each built-in in ir/built_in_table.h. Only the front end and the back ends read a form's name. */
#ifndef DSHADE_IR_BUILT_IN_H
#define DSHADE_IR_BUILT_IN_H

#include "ir/built_in_table.h"
#include "ir/type.h"

#define BUILT_IN_NAME(name, ...) BUILT_IN_##name,
#define FAMILY_NAMES(FAMILY, Family) FAMILY##_BUILT_INS(BUILT_IN_NAME)
typedef enum BuiltIn { BUILT_IN_NONE, BUILT_IN_FAMILIES(FAMILY_NAMES) BUILT_IN_COUNT } BuiltIn;

#define FAMILY_NAME(FAMILY, Family) FAMILY_##FAMILY,
typedef enum Family { FAMILY_NONE, BUILT_IN_FAMILIES(FAMILY_NAME) } Family;

/* Each family is an enum of the same values too, such as WaveBuiltIn. A switch on `(WaveBuiltIn)built_in` that has no
 * default fails the build until each of the family's rows has a case. */
#define MEMBER_NAME(name, ...) MEMBER_BUILT_IN_##name = BUILT_IN_##name,
#define FAMILY_ENUM(FAMILY, Family) typedef enum { FAMILY##_BUILT_INS(MEMBER_NAME) } Family##BuiltIn;
BUILT_IN_FAMILIES(FAMILY_ENUM)

#undef BUILT_IN_NAME
#undef FAMILY_NAMES
#undef FAMILY_NAME
#undef MEMBER_NAME
#undef FAMILY_ENUM

enum {
    TRAIT_READS = 1 << 0, /* memory that can change, or other threads' values: so it must stay where it is */
    TRAIT_WRITES = 1 << 1,
    TRAIT_FETCHES = 1 << 2,      /* reads its resource, which can change only if that is writable */
    TRAIT_MEASURES = 1 << 3,     /* looks only at the size of its resource */
    TRAIT_REINTERPRETS = 1 << 4, /* turns floats into bits, or bits into floats */
    TRAIT_USES_WAVE = 1 << 5,
    TRAIT_USES_QUAD = 1 << 6,
    TRAIT_IS_OUTPUT = 1 << 7,
};

/* Of a value. That of a built-in holds where its operands vary no more. */
typedef enum Variation {
    SAME_IN_DISPATCH, /* at all times */
    SAME_IN_GROUP,    /* among threads that are on the same trip of each loop around it */
    VARIES,
} Variation;

/* How kernel/ takes a gradient through it. With none, a gradient that reaches it is an error. */
typedef enum BuiltInRule {
    RULE_NONE,
    RULE_SAMPLE,
    RULE_TEXEL,
    RULE_WORDS,
    RULE_HALVES, /* where they come from the words of a twinned buffer */
    RULE_ATOMIC_SUM,
    RULE_BARRIER,      /* of the whole group: the backward sweep has it too */
    RULE_WAVE_BARRIER, /* becomes one of the group */
    RULE_FENCE,        /* for buffers or images: each barrier of the backward sweep then has one */
    RULE_DERIVATIVE,
    /* The wave's rules that are linear, and among them those that read a given lane. */
    RULE_WAVE_SUM,
    RULE_PREFIX_SUM,
    RULE_INCLUSIVE_SUM,
    RULE_READ_FIRST,
    RULE_SWAP, /* its own transpose */
    RULE_READ_LANE,
    RULE_READ_BELOW,
    RULE_READ_ABOVE,
    RULE_READ_ACROSS,
    RULE_QUAD_READ,
    /* The wave's other rules. */
    RULE_WAVE_EXTREME,
    RULE_WAVE_PRODUCT,
    RULE_PREFIX_PRODUCT,
    RULE_INCLUSIVE_PRODUCT,
} BuiltInRule;

/* A form has one of these letters for each parameter. A capital may be left out, and `*` repeats the letter before it.
 * One that says "where" is passed over for any other resource. */
typedef enum Letter {
    LETTER_INPUT = 'i',
    LETTER_OUTPUT = 'o',
    LETTER_EITHER = 'e',   /* an input that is an output too, if it can be assigned to */
    LETTER_PLACE = 'p',    /* in memory */
    LETTER_VALUE = 'v',    /* to store, or to combine with what is stored */
    LETTER_LANE = 'q',     /* an integer that says which lane to read */
    LETTER_BYTES = 'a',    /* a byte-address buffer */
    LETTER_RESOURCE = 't', /* any other */
    LETTER_IMAGE = 'u',    /* one of those that is writable */
    LETTER_SAMPLER = 's',
    LETTER_COORDINATES = 'c',
    LETTER_WITH_LEVEL = 'w',       /* coordinates, with the level in one more lane where there are levels */
    LETTER_PROJECTED = 'h',        /* coordinates, with their divisor in the last lane */
    LETTER_REFERENCE = 'r',        /* to compare with. Without one, a shadow sampler has it among its coordinates. */
    LETTER_SHADOW_REFERENCE = 'd', /* where it is a shadow sampler */
    LETTER_CUBE_ARRAY_REFERENCE = 'g', /* where that is an array of cubes, whose coordinates have no lane to spare */
    LETTER_BIAS = 'b',
    LETTER_LEVEL = 'l', /* where there are levels */
    LETTER_LEAST_LEVEL = 'n',
    LETTER_GRADIENT_X = 'x',
    LETTER_GRADIENT_Y = 'y',
    LETTER_OFFSET = 'f',        /* where it is a read-only texture, and no cube */
    LETTER_CORNER_OFFSET = 'j', /* that of one of a gather's four texels, or an array of all four */
    LETTER_SAMPLE = 'm',        /* where it is multisampled */
    LETTER_COMPONENT = 'k',
} Letter;

typedef enum Syntax { SYNTAX_FUNCTION, SYNTAX_METHOD, SYNTAX_VARIABLE, SYNTAX_SEMANTIC } Syntax;

/* One way to write a built-in. A method's first parameter is its object. */
typedef struct BuiltInForm {
    Language language;
    Syntax syntax;
    const char *name, *letters;
    /* The name of a type; or "0", for that of the first argument; or a scalar and `#`, for that argument's shape; or
     * one of the words that front/lower/externals.c knows, such as "texel". */
    const char *result;
    uint32_t number; /* its row says what this means */
} BuiltInForm;

typedef struct BuiltInInfo {
    const char *name;
    unsigned traits;
    Variation variation;
    BuiltInRule rule;
    const char *extension; /* NULL for none */
    const BuiltInForm *forms;
} BuiltInInfo;

#define FOR_FORMS(form, built_in) for (const BuiltInForm *form = built_in_info(built_in)->forms; form->name; form++)

/* That of BUILT_IN_NONE has no traits, no rule and no forms, and varies. */
const BuiltInInfo *built_in_info(BuiltIn built_in);
Family family_of(BuiltIn built_in);
bool has_trait(BuiltIn built_in, unsigned traits);
/* Whether lanes may use it together that are on different trips of a loop. HLSL forbids that within a quad. */
bool is_wave_operation(BuiltIn built_in, const BuiltInForm *form);

/* Its first form in the language that is no semantic, and whose first parameter takes a `first`; or NULL. `first` is
 * NULL where there are no arguments. */
const BuiltInForm *find_form(BuiltIn built_in, Language language, const Type *first);
bool form_takes_count(const BuiltInForm *form, size_t count);
bool form_takes_first(const BuiltInForm *form, const Type *first);
/* What argument number `index` is for. One that is beyond the letters is a plain input. */
Letter letter_of(const BuiltInForm *form, const Type *first, size_t index);

/* What an HLSL semantic stands for, in any case of letters; else BUILT_IN_NONE. */
BuiltIn system_value_named(const char *semantic, bool is_output);

#endif
