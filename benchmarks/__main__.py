import argparse
import importlib
import os

PARTS = ("engine", "routes", "interface", "classroom", "partitions")

if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks", description="Print the performance tables.")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="only the rows whose names hold this text")
    args = parser.parse_args()
    if not set(args.parts) <= set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")
    os.environ |= {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}  # for us and the peers alike
    for part in args.parts or PARTS:
        print(f"\n## {part}\n", flush=True)
        importlib.import_module(f"benchmarks.{part}").run(args.seed, args.only)
