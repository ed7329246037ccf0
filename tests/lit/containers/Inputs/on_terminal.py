"""Runs a command with a terminal as standard error, and prints what it wrote there.

The command's standard input gets ours and then stays open a while, so the run is a long one.
"""
import os
import pty
import subprocess
import sys
import time

ours, theirs = pty.openpty()
process = subprocess.Popen(sys.argv[1:], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL,
                           stderr=theirs, env={**os.environ, "TERM": "xterm"})
data = sys.stdin.buffer.read()
# More than a pipe holds, so the write ends only once the command is reading.
process.stdin.write(data + bytes(1 << 20))
process.stdin.flush()
time.sleep(0.7)
process.communicate()
os.write(theirs, b"END")
written = b""
while not written.endswith(b"END"):
    written += os.read(ours, 4096)
print(repr(written))
sys.exit(process.returncode)
