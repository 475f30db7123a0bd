#include "base/leftovers.h"

#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/global_lock.h"

typedef struct leftover {
    struct leftover *next;
    pid_t child;   /* 0 for a folder */
    char folder[]; /* empty for a child */
} leftover;

static leftover *first;

/* If memory runs out, the leftover goes unlisted. */
static void add(pid_t child, const char *folder)
{
    const size_t bytes = strlen(folder) + 1;
    leftover *added = malloc(sizeof *added + bytes);
    if (!added)
        return;
    added->child = child;
    memcpy(added->folder, folder, bytes);
    pd_lock_globally(PD_LEFTOVERS_LOCK);
    added->next = first;
    first = added;
    pd_unlock_globally(PD_LEFTOVERS_LOCK);
}

static void forget(pid_t child, const char *folder)
{
    pd_lock_globally(PD_LEFTOVERS_LOCK);
    leftover **link = &first;
    while (*link && ((*link)->child != child || strcmp((*link)->folder, folder) != 0))
        link = &(*link)->next;
    leftover *found = *link;
    if (found)
        *link = found->next;
    pd_unlock_globally(PD_LEFTOVERS_LOCK);
    free(found);
}

static int remove_found(const char *path, const struct stat *found, int kind, struct FTW *walk)
{
    (void)found, (void)kind, (void)walk;
    (void)remove(path);
    return 0;
}

static void remove_tree(const char *folder)
{
    nftw(folder, remove_found, 4, FTW_DEPTH | FTW_PHYS);
}

/* A process group would be simpler, but Ctrl-C would no longer reach it. */
void pd_terminate(pid_t process)
{
    char path[64], children[256] = "";
    snprintf(path, sizeof path, "/proc/%d/task/%d/children", process, process);
    FILE *list = fopen(path, "re");
    if (list) {
        (void)!fread(children, 1, sizeof children - 1, list);
        fclose(list);
    }
    kill(process, SIGTERM);
    char *next = children;
    for (long child; (child = strtol(next, &next, 10)) > 0 && *next == ' ';)
        pd_terminate((pid_t)child);
}

void pd_leftovers_add_child(pid_t child)
{
    add(child, "");
}

void pd_leftovers_forget_child(pid_t child)
{
    forget(child, "");
}

void pd_leftovers_add_folder(const char *folder)
{
    add(0, folder);
}

void pd_leftovers_remove_folder(const char *folder)
{
    remove_tree(folder);
    forget(0, folder);
}

/* The newest go first, so a compiler is stopped before its folder is removed. */
void pd_leftovers_abandon(void)
{
    pd_lock_globally(PD_LEFTOVERS_LOCK);
    for (const leftover *each = first; each; each = each->next)
        if (each->child)
            pd_terminate(each->child);
        else
            remove_tree(each->folder);
}
