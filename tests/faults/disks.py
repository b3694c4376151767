"""A disk that can be full for a while, without touching the machine's own."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil


class SmallDisk:
    """A file system in memory, which a file of ballast fills."""

    def __init__(self, folder):
        self.folder = folder

    @contextmanager
    def full(self, _writers):
        ballast = self.folder / "ballast"
        try:
            with ballast.open("wb", buffering=0) as file, suppress(OSError):
                while True:
                    file.write(bytes(2**20))
            yield
        finally:
            ballast.unlink(missing_ok=True)


class LimitedDisk:
    """An ordinary folder, whose writers are forbidden to write to any file."""

    def __init__(self, folder):
        self.folder = folder

    @contextmanager
    def full(self, writers):
        """`writers` gives the processes, anew, since those started meanwhile inherit the limit."""
        try:
            _limit_file_size(writers(), 0)
            yield
        finally:
            _limit_file_size(writers(), "unlimited")


def _limit_file_size(processes, size):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            command = ["prlimit", f"--pid={process.pid}", f"--fsize={size}:"]
            subprocess.run(command, user=process.uids().real, stderr=subprocess.DEVNULL)


@contextmanager
def scratch_disk(megabytes, may_mount=True):
    """A small disk where this user may mount one, and else a limited one."""
    with tempfile.TemporaryDirectory(prefix="disk-") as name:
        folder = Path(name)
        folder.chmod(0o711)  # PostgreSQL may run as another user.
        mount = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m,mode=711", "tmpfs", folder]
        if may_mount and shutil.which("mount"):
            subprocess.run(mount, capture_output=True)
        if not os.path.ismount(folder):
            yield LimitedDisk(folder)
            return
        try:
            yield SmallDisk(folder)
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)
