"""Time and peak memory of every audit, reader and command, with a model that costs nothing.

python benchmarks/own_work.py ../shared/data/sjp-fr [--sizes 200 2000] [--audit-depth=full] [--only gate]

The test cases are repeated up to each size, each copy with a sentence of its own. Every row is a new process.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import zlib
from collections import Counter
from itertools import cycle, islice
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).parents[1]
COMMAND = Path(sys.executable).with_name("sjp-audit")
MODEL = f"{Path(__file__).resolve()}:model"
PARTS = ("gate", "rationales", "readers", "commands")
FORMATS = {
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "jsonl.gz": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "xlsx": lambda frame, path: frame.assign(text=frame["text"].str[:32_000]).to_excel(path, index=False),
}
READ = "import sys; from sjp_audit.loading import load_data; load_data(sys.argv[1])"


def model(texts):
    """Every edit moves it, and one in fifty flips it. That is the limit, so the audits can seldom stop early."""
    return [0.4505 + zlib.crc32(text.encode()) % 10_000 / 200_000 for text in texts]


def write_tables(data, size, folder, *suffixes):
    """In a process of its own, since a child's peak memory starts at its parent's."""
    import pandas as pd

    from sjp_audit.loading import load_data

    cases = islice(cycle(load_data(data).test), int(size))
    frame = pd.DataFrame(
        {**case.metadata, "id": at, "language": case.language, "label": case.label, "text": f"{case.text} Copie {at}."}
        for at, case in enumerate(cases)
    )
    for suffix in suffixes:
        FORMATS[suffix](frame, Path(folder, f"test.{suffix}"))
    marked = frame[: len(frame) // 10]
    FORMATS["jsonl"](marked.assign(spans=marked["text"].map(made_up_spans)), Path(folder, "marked.jsonl"))


def made_up_spans(text):
    """Six stretches by each of two annotators, who nearly agree."""
    step = len(text) // 7
    return [
        {"start": at * step + lag, "end": at * step + step // 2, "label": label, "annotator": annotator}
        for annotator, lag in (("one", 0), ("other", step // 8))
        for at, label in enumerate(("supports", "opposes", "neutral") * 2)
    ]


def measure(name, *command, statuses=(0,)):
    """Prints a row, and gives the seconds. The children's progress goes to stderr."""
    start = time.perf_counter()
    with tempfile.TemporaryFile("w+") as output:
        process = subprocess.Popen(command, cwd=ROOT, stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode, seconds = os.waitstatus_to_exitcode(status), time.perf_counter() - start
        output.seek(0)
        if "Verdict: ERROR" in (printed := output.read()) or process.returncode not in statuses:
            sys.exit(f"{printed[-3000:]}\n{name} broke.")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    print(f"{name:32}{seconds:8.2f} s{usage.ru_utime + usage.ru_stime:8.2f} s of CPU{megabytes:7,.0f} MB", flush=True)
    return seconds


def gate(data, folder, *options):
    junit = folder / "junit.xml"
    inputs = (f"--model={MODEL}", f"--data={data}", f"--audit-report={folder / 'report'}", f"--junitxml={junit}")
    pytest = (sys.executable, "-m", "pytest", "audits", "-p", "no:cacheprovider", f"--audit-cache={folder}")
    seconds = measure("gate", *pytest, *inputs, *options, statuses=(0, 1))
    audits = Counter()
    for test in ElementTree.parse(junit).iter("testcase"):
        audits[test.get("classname").rpartition("test_")[2]] += float(test.get("time"))
    for audit, own in (*audits.most_common(), ("start, reading and report", seconds - audits.total())):
        print(f"  {audit:30}{own:8.2f} s")


def commands(data, folder):
    report, table = folder / "report", f"--data={data}"
    measure("report", COMMAND, "report", report, f"--out={folder / 'page.html'}")
    measure("report --language", COMMAND, "report", report, "--language=fr", f"--out={folder / 'fr.html'}")
    measure("compare", COMMAND, "compare", report, f"--out={folder / 'comparison'}")
    ratchet = f"--ratchet={folder / 'ratchet.json'}"
    measure("accept", COMMAND, "accept", report, "--reason=A benchmark", ratchet)
    measure("check", COMMAND, "check", table, f"--model={MODEL}", statuses=(0, 1))
    measure("export", COMMAND, "export", table, f"--out={folder / 'sets'}")


def once(arguments, folder):
    print(f"\n{arguments.data} as it is")
    if "gate" in arguments.only:
        gate(arguments.data, folder, *arguments.passed_on)
        print("Again, with the studies of the data in the cache")
        gate(arguments.data, folder, *arguments.passed_on)
    if "commands" in arguments.only:
        measure(
            "train --recipe=linear",
            COMMAND,
            "train",
            "--recipe=linear",
            f"--data={arguments.data}",
            f"--out={folder / 'model'}",
        )
        measure("init", COMMAND, "init", folder / "project")
        measure("cache", COMMAND, "cache", f"--cache={folder}")
        measure("--help", COMMAND, "--help")
        for module in sorted((ROOT / "sjp_audit/cli/commands").glob("[a-z]*.py")):
            measure(f"{module.stem} --help", COMMAND, module.stem, "--help")


def at_size(arguments, size, folder):
    print(f"\n{size:,} cases", flush=True)
    write = "import sys, own_work; own_work.write_tables(*sys.argv[1:])"
    suffixes = FORMATS if "readers" in arguments.only else ["parquet"]
    command = [sys.executable, "-c", write, arguments.data, str(size), folder, *suffixes]
    subprocess.run(command, cwd=Path(__file__).parent, check=True)
    if {"gate", "commands"} & {*arguments.only}:  # The commands read its report.
        gate(folder / "test.parquet", folder, *arguments.passed_on)
    if "rationales" in arguments.only:
        print("A tenth of them, with rationales and a baseline")
        chosen = ("-k", "agreement or occlusion or regression", f"--baseline={MODEL}")
        (folder / "marked").mkdir()
        gate(folder / "marked.jsonl", folder / "marked", *chosen, *arguments.passed_on)
    for suffix in FORMATS if "readers" in arguments.only else ():
        measure(f"read {suffix}", sys.executable, "-c", READ, folder / f"test.{suffix}")
    if "commands" in arguments.only:
        commands(folder / "test.parquet", folder)


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to the gate.")
    parser.add_argument("data", type=lambda name: Path(name).resolve(), help="a folder with train, val and test")
    parser.add_argument("--sizes", type=int, nargs="*", default=[200, 2000])
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    arguments, passed_on = parser.parse_known_args()
    arguments.passed_on = passed_on
    with tempfile.TemporaryDirectory() as folder:
        once(arguments, Path(folder))
    for size in arguments.sizes:
        with tempfile.TemporaryDirectory() as folder:
            at_size(arguments, size, Path(folder))


if __name__ == "__main__":
    main()
