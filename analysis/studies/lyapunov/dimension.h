/* The Kaplan-Yorke dimension of each member's Lyapunov spectrum. */
#ifndef PD_ANALYSIS_STUDIES_LYAPUNOV_DIMENSION_H
#define PD_ANALYSIS_STUDIES_LYAPUNOV_DIMENSION_H

#include "result/result.h"

#define PD_KAPLAN_YORKE "kaplan_yorke_dimension"

/* Adds that variable, if the result has a spectrum. */
pd_status pd_derive_kaplan_yorke(pd_result *result, pd_error *error);

#endif
