"""Timing whole processes."""
import dataclasses
import os
import pathlib
import statistics
import subprocess
import tempfile
import time
from typing import Sequence, Union

Command = Sequence[Union[str, pathlib.Path]]

ROOT = pathlib.Path(__file__).resolve().parent.parent
WAVECHECK = ROOT / "build" / "wavecheck"


@dataclasses.dataclass
class Result:
    seconds: float
    megabytes: float


def require_success(command: Command, status: int) -> None:
    """wavecheck's status 1 means findings, and the job was still done."""
    if status != 0 and not (status == 1 and command[0] == WAVECHECK):
        raise SystemExit(f"{command[0]} {command[1]} ... exited with status {status}")


def wall_seconds(command: Command) -> float:
    arguments = [str(word) for word in command]
    discard = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_WRONLY, 0) for fd in (1, 2)]
    start = time.perf_counter()
    _, status = os.waitpid(os.posix_spawnp(arguments[0], arguments, os.environ,
                                           file_actions=discard), 0)
    seconds = time.perf_counter() - start
    require_success(command, os.waitstatus_to_exitcode(status))
    return seconds


def peak_megabytes(command: Command) -> float:
    """Through GNU time, because a child of this process would inherit this one's peak."""
    with tempfile.NamedTemporaryFile("r") as log:
        done = subprocess.run(["/usr/bin/time", "-q", "-f", "%M", "-o", log.name, *command],
                              stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=False)
        require_success(command, done.returncode)
        return int(log.read()) * 1024 / 1e6


def measure(command: Command, budget_seconds: float = 2.0) -> Result:
    """The median of at least three runs, after one that warms the caches and takes the peak."""
    megabytes = peak_megabytes(command)
    times: list[float] = []
    while len(times) < 3 or (sum(times) < budget_seconds and len(times) < 300):
        times.append(wall_seconds(command))
    return Result(statistics.median(times), megabytes)


def format_seconds(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_heading(*cells: str) -> None:
    print_row(*cells)
    print_row(*["---"] * len(cells))


def prepare() -> None:
    subprocess.run([ROOT / "scripts" / "install-deps", "build", "demo", "test", "bench"],
                   check=True)
    for step in (["-S", ".", "-B", "build"], ["--build", "build", "--target", "wavecheck"]):
        subprocess.run(["cmake", *step], cwd=ROOT, stdout=subprocess.DEVNULL, check=True)
