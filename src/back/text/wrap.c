#include "back/text/wrap.h"

#include <string.h>

enum { NARROWEST_LINE = 60, LONG_ITEM = 48, DEEPEST_BREAK = 12 };

/* The places to break at, from the best. */
typedef enum Joint { JOINT_COMMA, JOINT_CHOICE, JOINT_LOGIC, JOINT_SUM, JOINT_PRODUCT, JOINT_NONE } Joint;

typedef struct Wrapper {
    Text *text;
    size_t line_start, width;
    int first_indent;
    const char *margin; /* after `first_indent` on each line */
} Wrapper;

/* Of the space at `at`. */
static Joint joint_at(const char *at)
{
    if (*at != ' ')
        return JOINT_NONE;
    if (at[-1] == ',')
        return JOINT_COMMA;
    if (!strncmp(at, " && ", 4) || !strncmp(at, " || ", 4))
        return JOINT_LOGIC;
    if (!at[1] || at[2] != ' ')
        return JOINT_NONE;
    return strchr("?:", at[1])   ? JOINT_CHOICE
           : strchr("+-", at[1]) ? JOINT_SUM
           : strchr("*/", at[1]) ? JOINT_PRODUCT
                                 : JOINT_NONE;
}

/* The next place after `at`, or after the bracket that starts there with all that it holds. */
static const char *skip(const char *at, const char *end)
{
    int depth = 0;
    do
        depth += (*at == '(' || *at == '[' || *at == '{') - (*at == ')' || *at == ']' || *at == '}');
    while (++at < end && depth > 0);
    return at;
}

static const char *next_joint(const char *at, const char *end, Joint joint)
{
    do
        at = skip(at, end);
    while (at < end && joint_at(at) != joint);
    return at;
}

static bool fits(const Wrapper *wrapper, size_t length)
{
    return wrapper->text->length - wrapper->line_start + length <= wrapper->width;
}

static void break_line(Wrapper *wrapper, int indent)
{
    text_add(wrapper->text, "\n");
    wrapper->line_start = wrapper->text->length;
    text_format(wrapper->text, "%*s%s%*s", wrapper->first_indent, "", wrapper->margin, indent - wrapper->first_indent,
                "");
}

static void wrap(Wrapper *wrapper, const char *first, const char *end, size_t after, int indent);

/* It has no joint outside brackets, so the longest of those is opened. */
static void wrap_inside(Wrapper *wrapper, const char *first, const char *end, size_t after, int indent)
{
    const char *open = first, *close = first;
    for (const char *at = first; at < end; at = skip(at, end))
        if (skip(at, end) - at > close - open) {
            open = at;
            close = skip(at, end);
        }
    if (close - open < 3) {
        text_append(wrapper->text, first, (size_t)(end - first));
        return;
    }
    text_append(wrapper->text, first, (size_t)(open + 1 - first));
    wrap(wrapper, open + 1, close - 1, after + (size_t)(end - close) + 1, indent);
    text_append(wrapper->text, close - 1, (size_t)(end - close) + 1);
}

/* `after` characters will follow on its last line. A line that it starts is indented by `indent`. */
static void wrap(Wrapper *wrapper, const char *first, const char *end, size_t after, int indent)
{
    Joint joint = JOINT_NONE;
    if (fits(wrapper, (size_t)(end - first) + after) || indent > wrapper->first_indent + DEEPEST_BREAK * INDENT) {
        text_append(wrapper->text, first, (size_t)(end - first));
        return;
    }
    for (const char *at = skip(first, end); at < end; at = skip(at, end))
        joint = joint_at(at) < joint ? joint_at(at) : joint;
    if (joint == JOINT_NONE) {
        wrap_inside(wrapper, first, end, after, indent);
        return;
    }
    /* A list with long items has each on a line of its own. */
    size_t long_items = 0, line = wrapper->line_start;
    for (const char *at = first; at < end && joint == JOINT_COMMA; at = next_joint(at, end, joint))
        long_items += next_joint(at, end, joint) - at > LONG_ITEM;
    for (const char *at = first, *next; at < end; at = next) {
        next = next_joint(at, end, joint);
        size_t rest = next == end ? after : 0, length = (size_t)(next - at) + rest;
        /* What must be broken anyway may start on a line that has next to nothing yet. */
        bool stays = wrapper->text->length - wrapper->line_start < (size_t)indent + INDENT &&
                     (size_t)indent + length > wrapper->width;
        bool breaks =
            long_items > 1 || (at > first && (wrapper->line_start != line || !(stays || fits(wrapper, length))));
        if (breaks)
            break_line(wrapper, indent);
        else if (at > first)
            text_add(wrapper->text, " ");
        line = wrapper->line_start;
        wrap(wrapper, at + (at > first), next, rest,
             breaks || (!stays && (at > first || joint != JOINT_COMMA)) ? indent + INDENT : indent);
    }
}

static size_t width_at(int indent)
{
    return indent + NARROWEST_LINE < LINE_WIDTH ? LINE_WIDTH : (size_t)indent + NARROWEST_LINE;
}

void wrap_code(Text *text, int indent, const char *margin, const char *code)
{
    Wrapper wrapper = {text, text->length, width_at(indent), indent, margin};
    text_format(text, "%*s%s", indent, "", margin);
    wrap(&wrapper, code, code + strlen(code), 0, indent + INDENT);
    text_add(text, "\n");
}

void wrap_comment(Text *text, int indent, const char *prose)
{
    size_t room = width_at(indent) - (size_t)indent - strlen("// ");
    while (*prose) {
        size_t length = strnlen(prose, room + 1), end = length > room ? room : length;
        while (length > room && end && prose[end] != ' ')
            end--;
        end = end ? end : strcspn(prose, " ");
        text_format(text, "%*s// %.*s\n", indent, "", (int)end, prose);
        prose += end + (prose[end] == ' ');
    }
}

bool extend_line(Text *text, const char *part)
{
    size_t start = text->length - 1;
    while (start && text->bytes[start - 1] != '\n')
        start--;
    if (text->length - start + strlen(part) + 1 > LINE_WIDTH)
        return false;
    text->length -= strlen(";\n");
    text_format(text, ", %s;\n", part);
    return true;
}
