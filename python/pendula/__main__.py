"""The `pendula` command: becomes the tool that the package holds."""

import os
import signal
import sys

from ._files import TOOL, nvrtc_folders


def main() -> None:
    folders = [*nvrtc_folders(), os.environ.get("LD_LIBRARY_PATH", "")]
    if folders[0]:
        os.environ["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, folders))
    for ignored_by_python in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(TOOL, [str(TOOL), *sys.argv[1:]])


if __name__ == "__main__":
    main()
