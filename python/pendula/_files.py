"""Where the package's compiled parts are, and NVIDIA's compiler."""

import sys
from pathlib import Path

LIBRARY = Path(__file__).with_name("libpendula.so")
TOOL = Path(__file__).with_name("bin") / "pendula"


def nvrtc_folders() -> list[str]:
    """Those of NVIDIA's wheels: nvidia/cu13/lib, and before CUDA 13 nvidia/cuda_nvrtc/lib."""
    found = (file for top in sys.path for file in Path(top).glob("nvidia/*/lib/libnvrtc.so.*"))
    return list(dict.fromkeys(str(file.parent.absolute()) for file in found))
