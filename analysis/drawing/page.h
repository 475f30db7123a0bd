/* What a user can ask of a figure's page. */
#ifndef PD_ANALYSIS_PAGE_H
#define PD_ANALYSIS_PAGE_H

typedef enum { PD_PNG, PD_PDF, PD_SVG } pd_format;

/* Sizes up to the first are inches, and from the second on they are pixels. */
enum { PD_MOST_INCHES = 50, PD_LEAST_PIXELS = 100 };
enum { PD_MAX_PIXELS = 32767 }; /* along a side: Cairo's limit */

/* The figure decides whatever is 0. */
typedef struct {
    pd_format format;
    double size[2];
    double dpi;
} pd_page_request;

#endif
