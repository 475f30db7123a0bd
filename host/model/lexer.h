/* Cuts an expression into tokens. */
#ifndef PD_MODEL_LEXER_H
#define PD_MODEL_LEXER_H

#include <stddef.h>

typedef enum {
    PD_TOKEN_END,
    PD_TOKEN_NUMBER,
    PD_TOKEN_NAME,
    PD_TOKEN_SYMBOL,
    PD_TOKEN_STRAY
} pd_token_kind;

/* A token holds more than any name, even one behind `initial_`, so a cut one matches none. */
enum { PD_MAX_NAME_BYTES = 64, PD_TOKEN_BYTES = PD_MAX_NAME_BYTES + 16 };

typedef struct {
    pd_token_kind kind;
    const char *start, *end;
    char text[PD_TOKEN_BYTES]; /* in its usual spelling: ** is ^, and ° is deg */
    double value;              /* of a number */
} pd_token;

/* The first token at or after `at`. */
pd_token pd_next_token(const char *at);

#endif
