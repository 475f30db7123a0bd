#include "support/encoder.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/run.h"

void use_encoder(const char *script)
{
    unlink(scratch_path("ffmpeg").text);
    if (script)
        assert_int_equal(
            chmod(
                scratch_file("ffmpeg", text_of("#!/bin/sh\nPATH=/bin:/usr/bin\n%s\n", script)).text,
                0700),
            0);
    assert_int_equal(setenv("PATH", scratch_path("").text, 1), 0);
}

recording read_recording(const char *folder, const char *name)
{
    const char *size = strstr(read_text(scratch_path("ffmpeg.arguments").text), "-video_size ");
    char *rest = NULL;
    recording video = {.width = strtoul(size + strlen("-video_size "), &rest, 10)};
    video.height = strtoul(rest + 1, NULL, 10);
    assert_ok(pd_file_read(pd_path_join(folder, name).text, 1 << 28, &video.bytes, &error));
    video.count = video.bytes.length / (4 * video.width * video.height);
    assert_int_equal(video.bytes.length, video.count * 4 * video.width * video.height);
    assert_true(video.width % 2 == 0 && video.height % 2 == 0);
    return video;
}

uint32_t recorded_pixel(const recording *video, size_t frame, size_t x, size_t y)
{
    uint32_t pixel;
    memcpy(&pixel, video->bytes.data + 4 * ((frame * video->height + y) * video->width + x), 4);
    return pixel & 0xffffff;
}
