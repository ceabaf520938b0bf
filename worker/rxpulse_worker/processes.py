"""What Windows does its own way. It cannot signal a process group, so there we walk the family tree."""

import sys
from contextlib import suppress

if sys.platform == "win32":
    import subprocess

    import psutil

    GROUP_FLAGS = subprocess.CREATE_NEW_PROCESS_GROUP  # keeps Ctrl+C for the parent

    def kill_family(pid: int) -> None:
        with suppress(psutil.Error):
            head = psutil.Process(pid)
            for member in (*head.children(recursive=True), head):
                with suppress(psutil.Error):
                    member.kill()

    def lower_priority() -> None:
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)

else:
    import os
    import signal

    GROUP_FLAGS = 0

    def kill_family(pid: int) -> None:
        """The group also holds those whose parent has died, which the tree no longer shows."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)

    def lower_priority() -> None:
        os.nice(5)
