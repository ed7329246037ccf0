"""Opens a report in Chromium, runs a script there, and prints what it passes to say()."""
import html
import os
import pathlib
import re
import subprocess
import sys
import tempfile

HELPERS = """
const say = (...words) =>
  parent.document.getElementById("said").append(words.join(" ") + "\\n");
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
    # A window gets its size at some time after it opens. A frame has it from the start.
    framed = html.escape(f"{page}<script>{{{HELPERS}{script}}}</script>")
    copy.write_text('<!doctype html><meta charset="utf-8"><pre id="said"></pre>'
                    f'<iframe width="1400" height="900" srcdoc="{framed}"></iframe>')
    browser = subprocess.run(
        ["chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
         "--disable-background-networking", "--disable-component-update", "--disable-sync",
         *(["--no-sandbox"] if os.geteuid() == 0 else []), f"--user-data-dir={folder}/profile",
         "--disable-dev-shm-usage", "--password-store=basic", "--dump-dom", copy.as_uri()],
        env={**os.environ, "HOME": folder}, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
        text=True, check=True, timeout=300)
print(html.unescape(re.search(r'<pre id="said">(.*?)</pre>', browser.stdout, re.S)[1]))
