"""Runs the ballast command that $METERED names, and appends what it cost to the file $METER. For Linux.

If the file $METER.kill exists, the step that removes it kills its own executor.
"""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path


def busy_seconds() -> float:
    """Returns the processor time of the whole machine so far."""
    user, nice, system, _idle, _waiting, hard, soft = map(int, Path("/proc/stat").read_text().split()[1:8])
    return (user + nice + system + hard + soft) / os.sysconf("SC_CLK_TCK")


def find_executor() -> int:
    """Returns the id of the Java process that runs this step."""
    process = os.getppid()
    while b"CoarseGrainedExecutorBackend" not in Path(f"/proc/{process}/cmdline").read_bytes():
        process = int(Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[1])
    return process


def main() -> int:
    words, log = sys.argv[1:], os.environ["METER"]
    busy, started = busy_seconds(), time.time()
    child = subprocess.Popen([os.environ["METERED"], *words])
    executor = find_executor() if words[0] == "shard-step" else 0
    if executor and Path(words[-2], "mail-6").exists():  # the third round
        with suppress(FileNotFoundError):
            os.unlink(log + ".kill")
            os.kill(executor, signal.SIGKILL)
    _, status, usage = os.wait4(child.pid, 0)
    sent = sum(file.stat().st_size for file in Path(words[-1], "outbox").glob("*"))
    cost = {"command": words[0], "busy": busy, "time": started, "seconds": usage.ru_utime + usage.ru_stime, "peak": 1024 * usage.ru_maxrss}
    with open(log, "a") as file:
        print(json.dumps({**cost, "sent": sent, "executor": executor}), file=file)
    return os.waitstatus_to_exitcode(status)


if __name__ == "__main__":
    sys.exit(main())
