/* Tokens, as the preprocessor leaves them. */
#ifndef DSHADE_PP_TOKEN_H
#define DSHADE_PP_TOKEN_H

#include "base/source.h"

typedef enum TokenKind {
    TOKEN_END,
    TOKEN_IDENTIFIER,  /* keywords too */
    TOKEN_NUMBER,      /* a preprocessing number, so `1.0.xxx` and `0.xx` are one token each */
    TOKEN_STRING,      /* with its quotes; character literals too */
    TOKEN_PUNCTUATION, /* the longest match, so `>>` and `::` are one token each, and `[[` is two */
    TOKEN_OTHER,
} TokenKind;

typedef struct Token {
    Name text;
    Span span;
    TokenKind kind;
    bool starts_line, follows_space;
    bool unexpandable; /* it named a macro inside that macro's own expansion */
} Token;

typedef VEC(Token) Tokens;

#endif
