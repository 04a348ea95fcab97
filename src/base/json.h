/* Writes JSON. Each function takes the key of its value, which is NULL in an array and at the top. */
#ifndef DSHADE_BASE_JSON_H
#define DSHADE_BASE_JSON_H

#include "base/text.h"

/* Start one as `{.text = text}`. */
typedef struct Json {
    Text *text;
    size_t depth, broken_depth; /* the open brackets, and how many of the outermost give each value a line */
    bool needs_comma;
} Json;

typedef enum JsonStyle { ON_ONE_LINE, LINE_BY_LINE } JsonStyle;

/* `bracket` is '{' or '['. */
void json_open(Json *json, const char *key, char bracket, JsonStyle style);
void json_close(Json *json, char bracket);

/* NULL gives null. */
void json_string(Json *json, const char *key, const char *string);
void json_integer(Json *json, const char *key, int64_t number);
void json_bool(Json *json, const char *key, bool truth);
/* Text that is JSON already. */
void json_raw(Json *json, const char *key, const char *value);

#endif
