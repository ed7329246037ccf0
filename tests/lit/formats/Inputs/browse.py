"""Opens a report in Chromium, runs a script there, and prints what it passes to say()."""
import html
import os
import pathlib
import re
import subprocess
import sys
import tempfile

HELPERS = """
const say = (...words) => document.getElementById("said").append(words.join(" ") + "\\n");
const texts = (query) => [...document.querySelectorAll(query)].map((node) => node.textContent);
const column = (n) => texts(`.row span:nth-child(${n})`);
const click = (query, text) =>
  [...document.querySelectorAll(query)].find((node) => node.textContent.startsWith(text)).click();
function enter(id, text) {
  document.getElementById(id).value = text;
  for (const kind of ["input", "change"])
    document.getElementById(id).dispatchEvent(new Event(kind));
}
"""

page, script = (pathlib.Path(path).read_text() for path in sys.argv[1:3])
with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
    copy = pathlib.Path(folder, "page.html")
    copy.write_text(f'{page}<pre id="said"></pre><script>{{{HELPERS}{script}}}</script>')
    dom = subprocess.run(
        ["chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
         "--disable-background-networking", "--disable-component-update", "--disable-sync",
         *(["--no-sandbox"] if os.geteuid() == 0 else []), f"--user-data-dir={folder}/profile",
         "--window-size=1400,900", "--dump-dom", copy.as_uri()],
        capture_output=True, text=True, check=True, timeout=300).stdout
print(html.unescape(re.search(r'<pre id="said">(.*?)</pre>', dom, re.S)[1]))
