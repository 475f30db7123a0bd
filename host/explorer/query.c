#include "explorer/query.h"

#include <math.h>

#include "base/text.h"

pd_status pd_query_numbers(pd_query query, pd_argument argument, double *numbers, size_t *groups,
                           pd_error *error)
{
    const char *text = query.find(query.context, argument.name);
    size_t count = 0;
    for (const char *at = text ? text : "", *end = NULL; *at; at = end + (*end == ',')) {
        if (count == argument.most * argument.group)
            return pd_fail(error, PD_BAD_INPUT, "'%s' has more than %zu numbers", argument.name,
                           count);
        numbers[count] = pd_read_number(at, &end);
        if (end == at || (*end && *end != ',') || !isfinite(numbers[count++]))
            return pd_fail(error, PD_BAD_INPUT, "'%s' takes only finite numbers and commas",
                           argument.name);
    }
    if (count % argument.group != 0 || count < argument.least * argument.group)
        return pd_fail(error, PD_BAD_INPUT, "'%s' has %zu numbers, and takes them %zu at a time",
                       argument.name, count, argument.group);
    if (groups)
        *groups = count / argument.group;
    return PD_OK;
}

pd_status pd_expect_whole(const char *name, double number, double least, double most,
                          pd_error *error)
{
    if (number >= least && number <= most && number == floor(number))
        return PD_OK;
    return pd_fail(error, PD_BAD_INPUT, "'%s' has %s where it needs a whole number from %s to %s",
                   name, pd_number(number).text, pd_number(least).text, pd_number(most).text);
}
