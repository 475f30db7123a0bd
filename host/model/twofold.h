/* Numbers of about 30 digits, as the sum of two doubles (Dekker, 1971). Unlike a C library's
 * quadruple precision, they give the same bits everywhere. */
#ifndef PD_MODEL_TWOFOLD_H
#define PD_MODEL_TWOFOLD_H

#include "model/operations.h"

typedef struct {
    double high, low;
} pd_twofold;

pd_twofold pd_twofold_sub(pd_twofold a, pd_twofold b);

/* As pd_operate. Where that is not finite, this is the same. */
pd_twofold pd_operate_twofold(pd_operation operation, pd_twofold a, pd_twofold b, pd_twofold c);

#endif
