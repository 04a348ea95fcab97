/* What the parts of the report share. */
#ifndef DSHADE_DRIVER_REPORT_STATE_H
#define DSHADE_DRIVER_REPORT_STATE_H

#include "back/reflect/reflect.h"
#include "base/json.h"
#include "driver/report/report.h"
#include "front/interface/outline.h"

/* One name by which the shader knows something that the host supplies: a resource, a block's instance, a member of a
 * block that has none, or a buffer reference. */
typedef struct Supply {
    const char *name, *role;
    const char *of; /* the name that a twin, a buffer of marks or a counter belongs to; else NULL */
    bool must_stay;
    const Global *global;          /* NULL where the first reading lacks it */
    const Twin *as_twin;           /* where it is one */
    const StageValue *stage_value; /* that it is the twin of; else NULL */

    const Descriptor *descriptor; /* NULL where there is no module; then so is all that follows */
    const HostMember *member;     /* set where the supply is one member of the descriptor's block */
    const HostShape *shape;       /* of what it holds; for a buffer reference, of what it leads to */
    bool is_reference;
    unsigned use;
} Supply;

typedef VEC(Supply) Supplies;

typedef struct EntryReport {
    EntryPoint entry;
    const Kernel *kernel;   /* NULL unless it was replaced by a derivative, or by checks */
    SpirvModule module;     /* with no words where none could be made */
    Reflection *reflection; /* NULL then */
    Supplies supplies;
    Strings unused; /* what the file declares for a host, but this entry point does not reach */
} EntryReport;

/* supplies.c */
void list_supplies(Arena *arena, const Translation *translation, const Outline *outline, EntryReport *report);
/* NULL where there is none. */
Supply *find_supply(Supplies supplies, const char *name);

/* mapping_json.c */
/* Unless it `is_narrow`, HLSL's halves and its min16 types have 32 bits. */
const char *host_scalar_name(Scalar scalar, bool is_narrow);

/* views.c */
/* The floats that lie in a twin which is declared as integers. */
const HostShape *shape_behind_view(Arena *arena, const Twin *twin, const HostShape *declared, Language language);

/* shapes_json.c */
/* `is_in_memory` is false for a type that has no layout, such as an input's. */
void write_shape(Json *json, const char *key, const HostShape *shape, bool is_in_memory);
/* The keys that tell an array's length. */
void write_length(Json *json, const HostShape *array);

/* bindings_json.c */
void write_bindings(Json *json, const EntryReport *report, Language language);

/* mapping_json.c */
void write_mapping(Json *json, const Mapping *mapping, Language language, bool has_16_bit_types);

/* stage_json.c */
/* Its group, constants, inputs, outputs and needs. */
void write_stage(Json *json, const EntryReport *report);

#endif
