/* Stands in for server.c in a build that lacks libmicrohttpd or Leaflet. */
#include "base/error.h"

pd_status pd_explorer_start(const pd_study *study, const pd_run_options *options, unsigned port,
                            pd_explorer **explorer, pd_error *error)
{
    (void)study, (void)options, (void)port;
    *explorer = NULL;
    return pd_fail(error, PD_FAILED,
                   "this pendula was built without the explorer; install libmicrohttpd and Leaflet "
                   "(Debian's libmicrohttpd-dev and libjs-leaflet), and build it again");
}

const char *pd_explorer_address(const pd_explorer *explorer)
{
    (void)explorer;
    return "";
}

void pd_explorer_stop(pd_explorer *explorer)
{
    (void)explorer;
}
