"""Types at a real shell and compares what Tab does with --help: complete.py SHELL SCRIPT."""
import os
import pty
import re
import select
import shutil
import subprocess
import sys

shell, script = sys.argv[1:]
PATIENCE_SECONDS = 120
# Control-T prints the line as it stands between two marks, and clears it.
SHELLS = {
    "bash": (["bash", "--norc", "--noprofile", "-i"],
             f"source '{script}'; show() {{ printf '<%s>%s<end>' line \"$READLINE_LINE\"; "
             "READLINE_LINE=; }; bind -x '\"\\C-t\": show'"),
    "zsh": (["zsh", "-f", "-i"],
            "fpath=($PWD/functions $fpath); autoload compinit; compinit -u -D; bindkey -e; "
            "unsetopt auto_list; show() { printf '<%s>%s<end>' line \"$BUFFER\"; BUFFER=; }; "
            "zle -N show; bindkey '^T' show"),
}


def read_until(pattern):
    seen = ""
    while not (match := re.search(pattern, seen)):
        assert select.select([terminal], [], [], PATIENCE_SECONDS)[0], f"stuck after {seen!r}"
        seen += os.read(terminal, 4096).decode(errors="replace")
    return match


def expect(typed, completed):
    os.write(terminal, f"wavecheck {typed}\t\x14".encode())
    line = read_until(r"<line>wavecheck (.*?)<end>")[1]
    assert line.rstrip("= ") == completed, f"{typed!r} became {line!r}, not {completed!r}"


def expect_each(before, words):
    """Each word is completed from all but its last letter, where only it begins that way."""
    distinct = [word for word in words if sum(w.startswith(word[:-1]) for w in words) == 1]
    assert distinct, before
    for word in distinct:
        expect(before + word[:-1], before + word)


os.makedirs("functions", exist_ok=True)
shutil.copyfile(script, "functions/_wavecheck")
command, setup = SHELLS[shell]
child, terminal = pty.fork()
if child == 0:
    os.execvpe(command[0], command, {"PATH": os.environ["PATH"], "TERM": "xterm", "PS1": "ready> ",
                                     "HOME": os.getcwd(), "INPUTRC": os.devnull})
read_until("ready> ")
os.write(terminal, f"{setup}; PS1=set'up> '\n".encode())
read_until("setup> ")

text = subprocess.check_output(["wavecheck", "--help"], text=True)
expect_each("", re.findall(r"^  ([a-z]+) ", text, re.MULTILINE))
expect_each("", re.findall(r"^  (?:-., )?(--[a-z-]+)", text, re.MULTILINE))
expect_each("--format=", re.search(r"^Formats: (.*)", text, re.MULTILINE)[1].split("|"))
expect("--fail-on w", "--fail-on warning")
expect("check --color=n", "check --color=never")
expect("--color ker", "--color kernel.o")
expect("--sort=occ", "--sort=occupancy")
expect("explain vgpr-undera", "explain vgpr-underallocated")
expect("kern", "kernel.o")
expect("check -o kern", "check -o kernel.o")
expect("--output=kern", "--output=kernel.o")
os.write(terminal, b"exit\n")
os.waitpid(child, 0)
