"""The commands `hat` and `hat-opt`."""

import signal
import sys

from . import _native


def run(is_opt: bool) -> int:
    # Python would act on Ctrl-C only when the command has ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(sys.argv, is_opt)


def hat() -> int:
    return run(is_opt=False)


def hat_opt() -> int:
    return run(is_opt=True)
