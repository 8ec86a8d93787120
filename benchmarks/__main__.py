import argparse
import importlib
import os
import subprocess
import sys

PARTS = (
    "engine",
    "space",
    "cliffs",
    "routes",
    "interface",
    "figures",
    "classroom",
    "visitors",
    "partitions",
    "false_picks",
    "coverage",
)

if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks", description="Print the performance tables.")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="only the rows whose names hold this text")
    args = parser.parse_args()
    if not set(args.parts) <= set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")
    os.environ |= {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}  # for us and the peers alike
    if len(args.parts) == 1:
        print(f"\n## {args.parts[0]}\n", flush=True)
        importlib.import_module(f"benchmarks.{args.parts[0]}").run(args.seed, args.only)
    else:  # a process each, so that no part's memory or modules affect the next
        for part in args.parts or PARTS:
            command = [sys.executable, "-m", "benchmarks", part, f"--seed={args.seed}", f"--only={args.only}"]
            subprocess.run(command, check=True)
