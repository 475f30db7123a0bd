/* The initialiser finds members' initial states on the host, by the search of
 * kernels/starts/search.h. */
#ifndef PD_STUDY_INITIALISER_H
#define PD_STUDY_INITIALISER_H

#include "study/assembly.h"
#include "study/layout.h"
#include "study/shell.h"

/* One member's initial state. The pointers are valid until the initialiser's next use. */
typedef struct {
    pd_start_class kind;
    const pd_state *state;
    const double *entry; /* as kernels/protocol.h lays it out */
} pd_start;

/* An initialiser. Not thread-safe: each thread needs its own. */
struct pd_initialiser;

pd_status pd_initialiser_create(const pd_pass *pass, pd_initialiser **initialiser, pd_error *error);
void pd_initialiser_free(pd_initialiser *initialiser);

pd_start pd_start_of(pd_initialiser *initialiser, uint64_t member);

/* Only the quantities that the study gives, which include all parameters. */
const double *pd_given_quantities(pd_initialiser *initialiser, uint64_t member);

/* The survey of the member's shell; NULL if the member has values that the model does not allow. */
const pd_shell_survey *pd_shell_of(pd_initialiser *initialiser, uint64_t member);

/* The settings of the search, which the kernel of start_program.h follows too. */
pd_start_rules pd_start_rules_of(const pd_pass *pass);
pd_mirroring pd_mirroring_of(const pd_study *study);

/* ---- The last two steps of loading a study ---- */

/* Fills in study->start_equations and each pass's `derived`, once the passes are compiled. */
pd_status pd_derive_start_equations(pd_study *study, pd_model *model, pd_error *error);
/* Tries a sample of the members, and rejects the study if they all have values that the model does
 * not allow, all fail assembly, or all are singular. */
pd_status pd_check_starts(const pd_study *study, pd_error *error);

#endif
