"""Runs the console blocks of a Markdown page, and compares their output: run_page.py PAGE"""
import re
import subprocess
import sys

lines = "".join(re.findall(r"```console\n(.*?)```", open(sys.argv[1]).read(), re.S)).splitlines()
script = "\n".join(line[2:] for line in lines if line.startswith("$ "))
shown = [line for line in lines if not line.startswith("$ ")]
assert script and shown
pattern = "".join(r"(.*\n)*?" if line == "..." else
                  ".*".join(map(re.escape, line.split("..."))) + r"\n" for line in shown)
output = subprocess.check_output(["bash", "-ec", script], text=True)
assert re.fullmatch(pattern, output), output
