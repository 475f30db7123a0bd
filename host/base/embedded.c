#include "base/embedded.h"

#include <stdio.h>
#include <string.h>

const char *pd_embedded_text(const char *folder, const char *name, const char *extension)
{
    char path[256];
    if (snprintf(path, sizeof path, "%s/%s%s", folder, name, extension) >= (int)sizeof path)
        return NULL;
    for (const pd_embedded_file *file = pd_embedded_files; file->path; file++)
        if (strcmp(file->path, path) == 0)
            return file->text;
    return NULL;
}
