#include "store/header.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

#include "base/environment.h"
#include "base/integer.h"
#include "kernels/version.h"

#define MARK "pendula work"

_Static_assert(sizeof(pd_header) == 256, "docs/developers/working-files.md promises this layout");

static uint64_t checksum(const pd_header *header)
{
    return XXH3_64bits(header, offsetof(pd_header, checksum));
}

/* A name that does not fit ends in a hash of the whole. */
bool pd_header_name_device(pd_header *header, const pd_study *study, const pd_device *device)
{
    const char *flags = pd_environment("PENDULA_CFLAGS");
    pd_text name = {0};
    if (flags)
        pd_text_print(&name, "PENDULA_CFLAGS=%s", flags);
    if (study->single)
        pd_text_print(&name, "%s%s (%s)", flags ? " on " : "", device->name, device->driver);
    memcpy(header->device, pd_text_string(&name), pd_least(name.length, sizeof header->device));
    if (name.length > sizeof header->device) {
        const size_t room = sizeof "...0123456789abcdef";
        snprintf(header->device + sizeof header->device - room, room, "...%016" PRIx64,
                 XXH3_64bits(name.data, name.length));
    }
    const bool is_whole = !name.failed;
    pd_text_free(&name);
    return is_whole;
}

bool pd_header_init(pd_header *header, const pd_study *study, const pd_device *device)
{
    pd_digits identity;
    *header =
        (pd_header){.format = PD_WORK_FORMAT, .time = study->time, .numerics = PD_NUMERICS_VERSION};
    if (!pd_study_identify(study, &identity) ||
        (device && !pd_header_name_device(header, study, device)))
        return false;
    memcpy(header->mark, MARK, sizeof header->mark);
    memcpy(header->study, identity.text, sizeof header->study);
    snprintf(header->release, sizeof header->release, "%s", pd_version());
    header->checksum = checksum(header);
    return true;
}

void pd_header_take_device(pd_header *header, const pd_header *other)
{
    memcpy(header->device, other->device, sizeof header->device);
    header->checksum = checksum(header);
}

bool pd_header_is_intact(const pd_header *header)
{
    return memcmp(header->mark, MARK, sizeof header->mark) == 0 &&
           header->checksum == checksum(header);
}

/* Format 1 stored a hash of the kernels' source in `numerics`, and only numerics version 1 wrote
 * that format. */
uint64_t pd_header_numerics(const pd_header *header)
{
    return header->format == 1 ? 1 : header->numerics;
}

pd_device_name pd_header_device(const pd_header *header)
{
    pd_device_name device = {""};
    memcpy(device.text, header->device, sizeof header->device);
    return device;
}

bool pd_header_differs(const pd_header *found, const pd_header *wanted, pd_error *whose)
{
    static const char usual[] = "the usual flags";
    if (found->format > PD_WORK_FORMAT)
        pd_error_set(whose, "in format %" PRIu32 ", of a later release", found->format);
    else if (memcmp(found->study, wanted->study, sizeof found->study) != 0)
        pd_error_set(whose, "of another study");
    else if (found->time != wanted->time)
        pd_error_set(whose, "for a time of %s, not %s", pd_number(found->time).text,
                     pd_number(wanted->time).text);
    else if (memcmp(found->device, wanted->device, sizeof found->device) != 0)
        pd_error_set(whose, "by %.160s, whose bits may differ from those by %.160s",
                     found->device[0] ? found->device : usual,
                     wanted->device[0] ? wanted->device : usual);
    else
        return false;
    return true;
}

bool pd_header_differs_in_team(const pd_header *found, const pd_header *wanted, pd_error *whose)
{
    if (memcmp(found->release, wanted->release, sizeof found->release) != 0)
        pd_error_set(whose, "of release %.24s, and this is %.24s", found->release, wanted->release);
    else if (found->format != wanted->format || found->numerics != wanted->numerics)
        pd_error_set(whose, "of another build of release %.24s", found->release);
    else
        return pd_header_differs(found, wanted, whose);
    return true;
}
