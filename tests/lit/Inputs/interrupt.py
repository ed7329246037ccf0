"""Runs a command, signals it at a chosen moment, and fails unless the signal ends it.

interrupt.py SIGNAL --holding FOLDER COMMAND...   once it has a file in FOLDER open
interrupt.py SIGNAL --after FILE COMMAND...       once FILE exists
"""
import contextlib
import os
import pathlib
import signal
import subprocess
import sys
import time


def holds(process, folder):
    with contextlib.suppress(FileNotFoundError):
        files = pathlib.Path(f"/proc/{process.pid}/fd").iterdir()
        return any(os.readlink(file).startswith(os.path.realpath(folder)) for file in files)
    return False


def main(name, moment, path, *command):
    number = signal.Signals[f"SIG{name}"]
    # A background job has SIGINT ignored, one under nohup SIGHUP, and children inherit that.
    if number != signal.SIGKILL:
        signal.signal(number, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [number])
    with subprocess.Popen(command) as process:
        while not (holds(process, path) if moment == "--holding" else os.path.exists(path)):
            assert process.poll() is None, "it ended too soon"
            time.sleep(0.01)
        process.send_signal(number)
    assert process.returncode == -number, process.returncode


main(*sys.argv[1:])
