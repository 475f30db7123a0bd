#include "run/shell.h"

#include <string.h>

void pd_add_shell_word(pd_text *text, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:=@_";
    if (*word && !word[strspn(word, plain)]) {
        pd_text_add(text, word);
        return;
    }
    pd_text_add(text, "'");
    for (; *word; word++)
        if (*word == '\'')
            pd_text_add(text, "'\\''");
        else
            pd_text_add_bytes(text, word, 1);
    pd_text_add(text, "'");
}
