/* Breaks long lines. */
#ifndef DSHADE_BACK_TEXT_WRAP_H
#define DSHADE_BACK_TEXT_WRAP_H

#include "base/text.h"

enum { INDENT = 4, LINE_WIDTH = 120 };

/* Appends `code` and a line end. It breaks at the loosest operators or commas first, and inside brackets last. */
void wrap_code(Text *text, int indent, const char *margin, const char *code);
/* Appends `prose` as `//` comments. */
void wrap_comment(Text *text, int indent, const char *prose);
/* Adds a part to the declaration on the last line, if there is room. */
bool extend_line(Text *text, const char *part);

#endif
