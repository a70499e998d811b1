"""Relays UCI to a real engine, but its first few processes die, hang or babble at their third search."""

import os
import subprocess
import sys
import time
from pathlib import Path

engine, fault, times, folder = sys.argv[1:]
faulty = len(list(Path(folder).glob("*.pid"))) < int(times)
real = subprocess.Popen([engine], stdin=subprocess.PIPE, text=True, bufsize=1)
Path(folder, f"{os.getpid()}.pid").write_text(f"{os.getpid()} {real.pid}")
searches = 0
for line in sys.stdin:
    searches += line.startswith("go")
    if faulty and searches == 3:
        Path(folder, "failed").touch()
        if fault == "babble":
            print("bestmove (none)", flush=True)
        if fault != "die":
            time.sleep(600)
        real.kill()
        break
    real.stdin.write(line)
