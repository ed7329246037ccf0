"""Compares the header and metadata dumps with llvm-readelf's: check_against_readelf.py FILE..."""
import json
import re
import subprocess
import sys

import yaml


def run(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True).stdout


def compare_header(header, listing):
    flags, *names = re.search(r"Flags: +(.*)", listing)[1].split(", ")
    assert int(header["flags"], 16) == int(flags, 16)
    assert header["abi_version"] == int(re.search(r"ABI Version: +(\d+)", listing)[1])
    assert (header["type"] == "relocatable") == ("REL (Relocatable" in listing)
    # Before V4 a feature is one bit, which llvm-readelf shows by its bare name.
    signs = {"any": "", "on": "+", "off": "-"} if header["abi_version"] >= 2 else {"on": ""}
    ours = [header["processor"]] + [feature + signs[header[feature]]
                                    for feature in ("xnack", "sramecc") if header[feature] in signs]
    if header["generic_version"]:
        ours.append(f"generic_v{header['generic_version']}")
    assert sorted(ours) == sorted(names), (ours, names)


for path in sys.argv[1:]:
    dump = json.loads(run("wavecheck", "--format=json", "--print-amd-header",
                          "--print-amd-metadata", path))["units"][0]["objects"][0]
    compare_header(dump["header"], run("llvm-readelf", "--file-header", path))
    documents = re.findall(r"---\n(.*?)^\.\.\.", run("llvm-readelf", "--notes", path),
                           re.DOTALL | re.MULTILINE)
    theirs = [yaml.safe_load(document) for document in documents]
    ours = [note["metadata"] for note in dump["notes"] if "metadata" in note]
    assert theirs and ours == theirs, (path, ours, theirs)
