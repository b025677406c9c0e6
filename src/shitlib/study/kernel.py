"""The kernel that a notebook runs in."""

import os
import subprocess
import sys
import tempfile
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager

# Reads the kernel's process group, then waits. Only the death of the runner closes the pipe unannounced.
WATCHDOG = 'read group && { read dismissed || kill -s KILL -- "-$group"; }; rm -rf "$0"'

# A step's kernel lives for seconds, and mostly imports. That makes many objects and little garbage, so the
# collector looks seldom, and not at all on the way out. No debugger will attach, so none is loaded.
LAUNCH = """
import atexit, gc, runpy, sys
gc.set_threshold(100_000)
atexit.register(gc.freeze)
sys.modules["debugpy"] = None
runpy.run_module("ipykernel_launcher", run_name="__main__", alter_sys=True)
"""


class OwnKernel(AsyncKernelManager):
    """A kernel of this very Python, whichever kernels the user has installed, that dies with this process.

    Left to itself, a kernel notices a killed parent a second later at best, and writes on without the lock.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(**options, kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
        self._watchdog: subprocess.Popen[bytes] | None = None

    def format_kernel_cmd(self, extra_arguments: list[str] | None = None) -> list[str]:
        return [sys.executable, "-P", "-c", LAUNCH, "-f", self.connection_file, *(extra_arguments or [])]

    async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
        if os.name == "posix":
            # Sockets in a folder of our own are closed to other users, unlike a port.
            folder = tempfile.mkdtemp(prefix="shitlib-", dir="/tmp")
            self.transport, self.ip = "ipc", f"{folder}/kernel"
            self.connection_file = f"{folder}/connection.json"
            self._watchdog = subprocess.Popen(
                ["/bin/sh", "-c", WATCHDOG, folder],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        # What cells write arrives as messages. The process itself only adds tracebacks about Ctrl-C.
        await super().start_kernel(**options, stderr=subprocess.DEVNULL)
        if self._watchdog and self._watchdog.stdin:
            self._watchdog.stdin.write(f"{self.pid}\n".encode())

    @property
    def pid(self) -> int:
        """The kernel's process, which leads a group of its own."""
        return int(self.provisioner.pid)  # type: ignore[union-attr]

    async def cleanup_resources(self, restart: bool = False) -> None:  # type: ignore[override]
        await super().cleanup_resources(restart)
        if self._watchdog:
            self._watchdog.communicate(b"done\n")
            self._watchdog = None
