/* Computes each indicator from R. The methods are those of:
 *
 *   exponents   Benettin, Galgani, Giorgilli and Strelcyn, Meccanica 15, 9 (1980)
 *   SALI        Skokos, J. Phys. A 34, 10029 (2001)
 *   GALI        Skokos, Bountis and Antonopoulos, Physica D 231, 30 (2007)
 *   MEGNO       Cincotta and Simo, Astron. Astrophys. Suppl. 147, 205 (2000) */
#include "study/types/indicators.h"

#include <math.h>
#include <string.h>

#include "kernels/protocol.h"
#include "study/linear.h"

enum { MOST_VECTORS = 2 * PD_MAX_COORDINATES };

static double logarithm(double x)
{
    return pd_operate(PD_LOG, x, 0, 0);
}

static double exponential(double x)
{
    return pd_operate(PD_EXP, x, 0, 0);
}

/* ---- The initial tangent vectors ---- */

static void normalise(size_t length, double *vector)
{
    double largest = 0;
    for (size_t i = 0; i < length; i++)
        largest = fmax(largest, fabs(vector[i]));
    for (size_t i = 0; i < length; i++)
        vector[i] /= largest;
    const double norm = pd_length((int)length, vector);
    for (size_t i = 0; i < length; i++)
        vector[i] /= norm;
}

/* The basis is symplectic, in the order v1, ..., vn, J vn, ..., J v1. The QR method's exponents of
 * a Hamiltonian flow then pair up at any time, and not only in the limit. With only n `states`, the
 * first n vectors are a basis of those. */
void pd_complete_basis(size_t n, size_t states, double *vectors)
{
    const size_t size = 2 * n;
    for (size_t j = 0; j < n; j++) {
        double *vector = vectors + j * size, *partner = vectors + (size - 1 - j) * size;
        for (size_t v = 0; j > 0 && v < states; v++) /* pseudo-random, to avoid any symmetry */
            vector[v] = pd_operate(PD_SIN, (double)((j * size + v) * (j * size + v)), 0, 0);
        for (size_t round = 0; round < 4 * j; round++) { /* Gram-Schmidt, twice for round-off */
            const size_t i = round / 2 % j;
            const double *other = vectors + (round % 2 ? size - 1 - i : i) * size;
            const double overlap = pd_dot(size, vector, other);
            for (size_t v = 0; v < size; v++)
                vector[v] -= overlap * other[v];
        }
        normalise(size, vector);
        for (size_t k = 0; k < n; k++) {
            partner[k] = vector[n + k];
            partner[n + k] = -vector[k];
        }
    }
}

/* ---- R ---- */

enum { SUM_OF_MEGNO = 1, DIAGONAL = 2 };

/* ln R_jj. The entry is stored as a mantissa and an exponent, so that it cannot overflow. */
static double log_of_diagonal(const pd_r_factor *factor, size_t j)
{
    const double *entry = factor->numbers + DIAGONAL + 2 * j;
    return logarithm(entry[0]) + entry[1] * logarithm(PD_QR_UNIT);
}

double pd_log_of_growth(const pd_r_factor *factor)
{
    return log_of_diagonal(factor, 0);
}

/* Column j of R. Its true entries are column[i] PD_QR_UNIT^column[-1]. */
static const double *column_of(const pd_r_factor *factor, size_t j)
{
    return factor->numbers + DIAGONAL + 2 * factor->vectors + j * (1 + factor->vectors) + 1;
}

/* ln sin a = ln(R_jj / |column j|), where a is the angle between vector j and the span of the
 * earlier vectors. R_jj is stored with its own exponent, so this stays accurate however small a
 * gets. */
static double log_of_sine(const pd_r_factor *factor, size_t j)
{
    const double *column = column_of(factor, j);
    const double log_of_length =
        logarithm(pd_dot(j + 1, column, column)) / 2 + column[-1] * logarithm(PD_QR_UNIT);
    const double log_of_height = log_of_diagonal(factor, j);
    return log_of_height == -INFINITY ? -INFINITY : fmin(log_of_height - log_of_length, 0);
}

/* ---- The indicators ---- */

static void lyapunov(const pd_r_factor *factor, double *values)
{
    *values = pd_log_of_growth(factor) / factor->time;
}

/* The exponents ln R_jj / t, in descending order. */
static void spectrum(const pd_r_factor *factor, double *values)
{
    for (size_t j = 0; j < factor->vectors; j++) {
        const double exponent = log_of_diagonal(factor, j) / factor->time;
        size_t at = j;
        for (; at > 0 && values[at - 1] < exponent; at--)
            values[at] = values[at - 1];
        values[at] = exponent;
    }
}

/* For a symmetric positive semidefinite matrix A, which is overwritten. The largest eigenvalue is
 * the limit of trace(A^m)^(1/m), and each round doubles m by squaring. */
static double log_of_largest_eigenvalue(size_t size, double a[][MOST_VECTORS])
{
    double sum = 0, weight = 1;
    for (int round = 0; round < 60; round++) {
        double trace = 0, square[MOST_VECTORS][MOST_VECTORS];
        for (size_t i = 0; i < size; i++)
            trace += a[i][i];
        sum += weight * logarithm(trace);
        if (round > 0 && trace > 1 - 0x1p-50) /* only one eigenvalue is left */
            break;
        for (size_t i = 0; i < size; i++)
            for (size_t j = 0; j < size; j++)
                square[i][j] = pd_dot(size, a[i], a[j]) / (trace * trace);
        for (size_t i = 0; i < size; i++)
            memcpy(a[i], square[i], size * sizeof(double));
        weight /= 2;
    }
    return sum;
}

/* ln(the largest singular value of M) / t. V is orthogonal, so M has the singular values of R,
 * whose squares are the eigenvalues of R' R. */
static void ftle(const pd_r_factor *factor, double *values)
{
    const size_t size = factor->vectors;
    double units = -INFINITY, gram[MOST_VECTORS][MOST_VECTORS];
    for (size_t j = 0; j < size; j++)
        units = fmax(units, column_of(factor, j)[-1]);
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j <= i; j++) {
            const double *a = column_of(factor, i), *b = column_of(factor, j);
            const double scale = pd_operate(PD_POW, PD_QR_UNIT, a[-1] + b[-1] - 2 * units, 0);
            gram[i][j] = gram[j][i] = scale * pd_dot(j + 1, a, b);
        }
    *values =
        (log_of_largest_eigenvalue(size, gram) / 2 + units * logarithm(PD_QR_UNIT)) / factor->time;
}

/* SALI = min(|v1 - v2|, |v1 + v2|) = sin a sqrt(2 / (1 + |cos a|)), for unit vectors at an angle a.
 */
static void sali(const pd_r_factor *factor, double *values)
{
    const double *column = column_of(factor, 1);
    const double cosine = fabs(column[0]) / pd_length(2, column);
    *values = exponential(log_of_sine(factor, 1)) * sqrt(2 / (1 + cosine));
}

/* GALI_k is the volume spanned by the first k unit vectors: the product of the sines above. */
static void gali(const pd_r_factor *factor, double *values)
{
    double log_of_volume = 0;
    for (size_t j = 1; j < factor->vectors; j++) {
        log_of_volume += log_of_sine(factor, j);
        values[j - 1] = exponential(log_of_volume);
    }
}

static void megno(const pd_r_factor *factor, double *values)
{
    *values = factor->numbers[SUM_OF_MEGNO] / factor->time;
}

const pd_indicator pd_indicators[PD_INDICATOR_COUNT] = {
    [PD_LYAPUNOV] = {"lyapunov", "largest Lyapunov exponent", .is_rate = true, .vectors = 1,
                     .rule_of_version_1 = "lyapunov > ", .compute = lyapunov},
    [PD_SPECTRUM] = {"spectrum", "Lyapunov exponents", .is_rate = true, .numbered = "index",
                     .first = 1, .rule_of_version_1 = "spectrum1 > ", .compute = spectrum},
    [PD_FTLE] = {"ftle", "finite-time Lyapunov exponent", .is_rate = true, .needs_triangle = true,
                 .rule_of_version_1 = "ftle > ", .compute = ftle},
    [PD_SALI] = {"sali", "smaller alignment index", .vectors = 2, .needs_triangle = true,
                 .rule_of_version_1 = "sali < 1e-8", .compute = sali},
    [PD_GALI] = {"gali", "generalised alignment index", .needs_triangle = true, .numbered = "k",
                 .first = 2, .rule_of_version_1 = "gali2 < 1e-8", .compute = gali},
    [PD_MEGNO] = {"megno", "mean exponential growth factor of nearby orbits", .vectors = 1,
                  .rule_of_version_1 = "megno > 3", .compute = megno},
};
