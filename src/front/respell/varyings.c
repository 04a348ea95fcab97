/* Gives a semantic to each value that enters or leaves an entry point with none. Slang and DXC both count locations in
 * order of declaration, so any name would do for Vulkan. Direct3D matches names, so the name is the location. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "front/respell/draft.h"
#include "front/syntax/skip.h"

/* No stage has so many. */
enum { MOST_LOCATIONS = 256 };

/* A value that enters or leaves an entry point: a parameter, the result, or a field of one. */
typedef struct Crossing {
    uint32_t name_at;
    TokenRange head;
    const Type *type;
} Crossing;

/* All that enters an entry point, or all that leaves it. */
typedef struct Border {
    Draft *draft;
    Map *given; /* from the token of a name to the semantic that it has been given */
    Stage stage;
    bool is_output;
    VEC(Crossing) crossings;
    Map taken; /* a set: each semantic, with its number and in lower case */
} Border;

static uint64_t locations_of(const Type *type)
{
    return type->kind == TYPE_ARRAY || type->kind == TYPE_MATRIX ? type->count * locations_of(type->element) : 1;
}

static void add_crossings(Border *border, Crossing crossing)
{
    Front *front = border->draft->front;
    if (!crossing.type || crossing.type->kind == TYPE_VOID || border->crossings.count > MOST_LOCATIONS)
        return;
    const Type *inner = innermost(crossing.type);
    if (inner->kind != TYPE_STRUCT || semantic_after(front, crossing.name_at + 1)) {
        PUSH(front->arena, border->crossings, crossing);
        return;
    }
    Decls fields = map_get(&front->decl_of, inner) ? fields_of(front, inner) : (Decls){0};
    FOR_EACH (i, fields)
        add_crossings(border, (Crossing){fields.items[i]->name_at, head_of(fields.items[i]), fields.items[i]->type});
}

static void add_parameter(Border *border, const EntryParameter *parameter)
{
    TokenRange head = {parameter->first, parameter->type_at};
    bool is_output = parameter->qualifiers & (QUALIFIER(W_OUT) | QUALIFIER(W_INOUT));
    bool is_input = !(parameter->qualifiers & QUALIFIER(W_OUT)) && (!is_output || border->stage != STAGE_GEOMETRY);
    if (!parameter->is_uniform && (border->is_output ? is_output : is_input) &&
        find_word(border->draft->front, head, "indices payload") == NO_TOKEN)
        add_crossings(border, (Crossing){parameter->name_at, head, parameter->type});
}

static Name semantic_of(const Border *border, const Crossing *crossing)
{
    const Front *front = border->draft->front;
    Name written = semantic_after(front, crossing->name_at + 1);
    return written ? written : map_get(border->given, &front->tokens[crossing->name_at]);
}

static bool is_target(const char *semantic)
{
    return !strncasecmp(semantic, "SV_Target", strlen("SV_Target"));
}

static bool takes_location(const Border *border, const Crossing *crossing)
{
    Name semantic = semantic_of(border, crossing);
    return find_word(border->draft->front, crossing->head, "builtin") == NO_TOKEN &&
           (!semantic || is_target(semantic) || strncasecmp(semantic, "SV_", strlen("SV_")) != 0);
}

/* Whether the semantic was free, with as many numbers after it as the type needs. */
static bool take_semantic(Border *border, const char *semantic, const Type *type)
{
    Front *front = border->draft->front;
    int length = (int)strlen(semantic);
    while (length && isdigit((unsigned char)semantic[length - 1]))
        length--;
    unsigned long long number = strtoull(semantic + length, NULL, 10);
    bool is_free = true;
    for (uint64_t i = 0; i < locations_of(type) && i < MOST_LOCATIONS && is_free; i++) {
        Name key = intern_format(front->context, "%.*s%llu", length, lower_case(front, semantic), number + i);
        is_free = !map_number(&border->taken, key);
        map_put_number(&border->taken, key, 1);
    }
    return is_free;
}

static void refuse_crossing(Border *border, const Crossing *crossing, const char *where, const char *way_out)
{
    refuse_token(border->draft, crossing->name_at,
                 format_string(border->draft->front->arena, "a value with no semantic %s", where), way_out);
}

static void give_semantic(Border *border, const Crossing *crossing, uint64_t location)
{
    Front *front = border->draft->front;
    bool gives_targets = border->stage == STAGE_FRAGMENT && border->is_output;
    const Type *inner = innermost(crossing->type);
    if (inner->kind == TYPE_MATRIX &&
        (inner->count != inner->element->count || (border->stage == STAGE_VERTEX && !border->is_output)))
        refuse_crossing(border, crossing, "that is such a matrix,",
                        "Slang gives each column a location, and DXC each row; pass vectors");
    for (;; location++) {
        Name semantic = intern_format(front->context, "%s%llu", gives_targets ? "SV_Target" : "LOCATION",
                                      (unsigned long long)location);
        if (take_semantic(border, semantic, crossing->type)) {
            map_put(border->given, &front->tokens[crossing->name_at], semantic);
            put_after(border->draft, skip_attributes(front, crossing->name_at + 1) - 1,
                      format_string(front->arena, " : %s", semantic));
            return;
        }
        if (gives_targets || location > MOST_LOCATIONS) {
            refuse_crossing(border, crossing, "at a location that is taken", "give it a semantic");
            return;
        }
    }
}

/* DXC counts a result before the parameters, and sorts by semantic between the two stages of tessellation. */
static void check_order(Border *border, size_t before_result)
{
    Front *front = border->draft->front;
    bool is_sorted = border->stage == (border->is_output ? STAGE_TESSCONTROL : STAGE_TESSEVALUATION);
    const Crossing *last = NULL;
    FOR_EACH (i, border->crossings) {
        const Crossing *crossing = &border->crossings.items[i];
        if (!takes_location(border, crossing) || !semantic_of(border, crossing) ||
            is_target(semantic_of(border, crossing)) || find_word(front, crossing->head, "location") != NO_TOKEN)
            continue;
        bool moves = last && (is_sorted ? strcmp(semantic_of(border, last), semantic_of(border, crossing)) > 0
                                        : i >= before_result && last < &border->crossings.items[before_result]);
        if (moves)
            refuse_token(border->draft, crossing->name_at,
                         "a value that DXC would give another location than Slang does",
                         "give each a [[vk::location]]");
        last = crossing;
    }
}

static void complete_border(Border *border, const EntryHead *entry)
{
    Front *front = border->draft->front;
    FOR_EACH (i, entry->parameters)
        add_parameter(border, &entry->parameters.items[i]);
    size_t before_result = border->crossings.count;
    add_parameter(border, &entry->result);
    bool lacks_any = false, gives_targets = border->stage == STAGE_FRAGMENT && border->is_output;
    FOR_EACH (i, border->crossings) {
        const Crossing *crossing = &border->crossings.items[i];
        Name semantic = semantic_of(border, crossing);
        bool is_given = !semantic_after(front, crossing->name_at + 1);
        lacks_any |= is_given;
        if (semantic && !strcasecmp(semantic, "SV_Position") && innermost(crossing->type)->count != 4 &&
            (border->is_output || border->stage != STAGE_VERTEX))
            refuse_token(border->draft, crossing->name_at, "an SV_Position of this type", "make it a float4");
        if (semantic && (!take_semantic(border, semantic, crossing->type) || is_target(semantic) != gives_targets) &&
            is_given)
            refuse_crossing(border, crossing, "in a struct that serves in two such ways", "declare a struct for each");
    }
    uint64_t location = 0;
    Map seen = {.arena = front->arena};
    FOR_EACH (i, border->crossings) {
        const Crossing *crossing = &border->crossings.items[i];
        const Token *token = &front->tokens[crossing->name_at];
        if (!semantic_of(border, crossing))
            give_semantic(border, crossing, location);
        else if (map_number(&seen, token) && map_get(border->given, token))
            refuse_crossing(border, crossing, "in a struct that an entry point takes twice",
                            "declare a struct for each");
        map_put_number(&seen, token, 1);
        location += takes_location(border, crossing) ? locations_of(crossing->type) : 0;
    }
    if (lacks_any)
        check_order(border, before_result);
}

void give_semantics(Draft *draft)
{
    Front *front = draft->front;
    EntryHeads entries = find_entries(front);
    Map given = {.arena = front->arena};
    FOR_EACH (i, entries) {
        Stage stage = entries.items[i].stage;
        for (int is_output = 0; is_output < 2 && (stage < STAGE_COMPUTE || stage == STAGE_MESH); is_output++)
            complete_border(&(Border){draft, &given, stage, is_output, .taken = {.arena = front->arena}},
                            &entries.items[i]);
    }
}
