#include "base/json.h"

static void break_line(Json *json)
{
    text_format(json->text, "\n%*s", 2 * (int)json->depth, "");
}

void json_raw(Json *json, const char *key, const char *value)
{
    text_add(json->text, json->needs_comma ? "," : "");
    if (json->depth && json->depth == json->broken_depth)
        break_line(json);
    else if (json->needs_comma)
        text_add(json->text, " ");
    if (key)
        text_format(json->text, "\"%s\": ", key);
    text_add(json->text, value);
    json->needs_comma = true;
}

void json_open(Json *json, const char *key, char bracket, JsonStyle style)
{
    json_raw(json, key, (char[]){bracket, '\0'});
    json->broken_depth += style == LINE_BY_LINE && json->broken_depth == json->depth;
    json->depth++;
    json->needs_comma = false;
}

void json_close(Json *json, char bracket)
{
    if (json->broken_depth == json->depth--) {
        json->broken_depth--;
        if (json->needs_comma)
            break_line(json);
    }
    text_format(json->text, "%c%s", bracket, json->depth ? "" : "\n");
    json->needs_comma = true;
}

void json_string(Json *json, const char *key, const char *string)
{
    json_raw(json, key, string ? "\"" : "null");
    if (!string)
        return;
    for (; *string; string++)
        text_format(json->text, (unsigned char)*string < ' ' || *string == '"' || *string == '\\' ? "\\u%04x" : "%c",
                    *string);
    text_add(json->text, "\"");
}

void json_integer(Json *json, const char *key, int64_t number)
{
    json_raw(json, key, "");
    text_format(json->text, "%lld", (long long)number);
}

void json_bool(Json *json, const char *key, bool truth)
{
    json_raw(json, key, truth ? "true" : "false");
}
