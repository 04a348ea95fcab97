/* Splits text into preprocessing tokens. A backslash at the end of a line joins it to the next, anywhere. */
#ifndef DSHADE_PP_LEX_H
#define DSHADE_PP_LEX_H

#include "pp/token.h"

typedef struct Lexer {
    Context *context;
    const Source *source;
    uint32_t at;
    bool starts_line; /* no token has come since the last line end */
} Lexer;

Lexer lexer_at(Context *context, const Source *source, uint32_t at);

/* The next token, on whichever line; TOKEN_END at the end of the text. */
Token lex(Lexer *lexer);

/* The next token of this line. At the line's end it stays there, and gives TOKEN_END. */
Token lex_in_line(Lexer *lexer);

/* Moves past spaces and comments, to a token or a line end. Whether it is a token. */
bool lex_skip_space(Lexer *lexer);

/* Moves to the line's end. Gives the end of its last token, or where it began if there is none. */
uint32_t lex_skip_line(Lexer *lexer);

/* The tokens of a string, without the TOKEN_END. */
Tokens lex_string(Context *context, const char *string);

/* Whether two tokens need a space between them to stay two. */
bool tokens_would_join(const Token *left, const Token *right);

/* Whether two pieces of code, the one ending and the other starting so, need a space between them. */
bool would_join(char last, char first);

bool is_identifier_byte(char byte);

/* Whether it is spelt so. */
bool token_spells(const Token *token, const char *text);

#endif
