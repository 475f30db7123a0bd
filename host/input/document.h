/* Parses a YAML or JSON file into a tree of entries, and applies --set options to the tree. */
#ifndef PD_INPUT_DOCUMENT_H
#define PD_INPUT_DOCUMENT_H

#include "input/tree.h"

/* Parses one document whose top level is a mapping. `source` names the file in messages. The whole
 * tree, with a copy of `source`, lives in `arena`. */
pd_status pd_document_parse(pd_arena *arena, const char *source, const char *bytes, size_t length,
                            pd_entry **root, pd_error *error);

/* Applies "DOTTED.KEY=YAML VALUE", creating any missing mappings. `KEY=null` removes the key. */
pd_status pd_document_set(pd_arena *arena, pd_entry *root, const char *setting, pd_error *error);

/* Likewise puts the array under its key. */
pd_status pd_document_set_array(pd_arena *arena, pd_entry *root, const pd_study_array *array,
                                pd_error *error);

/* Parses normalised text (see encoding.h), which it may alter, as an entry nested in `depth`
 * collections. `*entry` is NULL if the text holds none. If `origin.line` is 0, as for a --set
 * option, every entry gets the location `origin`. */
pd_status pd_entry_parse(pd_arena *arena, pd_location origin, pd_text *text, int depth,
                         pd_entry **entry, pd_error *error);

#endif
