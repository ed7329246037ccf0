"""Gives the placeholder kernels and functions of a file hostile names of the same length."""
import sys

NAMES = [
    b'say "hi", \\N & |x|',
    b"</script><script>document.title='run'</script>",
    b"=cmd|' /c calc'!A1",
    b"\x1b[31mred\x07\r\nnext",
    b"bad\xff\xfeutf8",
    b"[link](http://x) *b* `c` <b>",
]

with open(sys.argv[1], "rb") as file:
    data = file.read()
for index, name in enumerate(NAMES):
    data = data.replace(b"name%d" % index + b"x" * 45, name.ljust(50, b"x"))
with open(sys.argv[2], "wb") as file:
    file.write(data)
