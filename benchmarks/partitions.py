"""Ten million rows by 50 columns of Parquet (4 GB, in a temporary folder) through PAC and its CV curve."""

import json
import subprocess
import sys
import tempfile
import threading
import time
from typing import Any

import numpy as np
import pandas as pd
import psutil

from .browser import ROOT
from .measure import resident, row

FILES, ROWS, COLUMNS = 100, 100_000, 50
READ = (
    "import dask.dataframe as dd, sys; dd.read_parquet(sys.argv[1]).map_partitions(lambda f: "
    "f.to_numpy().shape[0]).compute()"
)


def timed(*arguments: str) -> tuple[float, float, str]:
    """Seconds, peak megabytes and output of a Python process."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], cwd=ROOT, stdout=subprocess.PIPE, text=True)
    with resident(process.pid) as memory:
        output = process.communicate()[0]
    assert process.returncode == 0
    return time.perf_counter() - start, max(memory), output


def run(seed: int, only: str) -> None:
    from dask.distributed import Client, LocalCluster

    rng = np.random.default_rng(seed)
    with tempfile.TemporaryDirectory() as folder:
        for i in range(FILES):
            frame = pd.DataFrame(rng.standard_normal((COLUMNS, ROWS)).T).add_prefix("x")
            y = frame.iloc[:, :10] @ 0.5 ** np.arange(10) + rng.standard_normal(ROWS)
            frame.assign(y=y).to_parquet(f"{folder}/{i:03}.parquet", use_dictionary=False)
        select = ["-m", "core", "select", f"{folder}/*.parquet", "--target", "y", "--folds", "10", "--json"]
        row("What", "Seconds", "Peak MB", "Against reading", header=True)
        reading, memory, _ = min(timed("-c", READ, folder) for _ in range(2))
        row("Reading it with Dask", f"{reading:.1f}", f"{memory:,.0f}", "")
        seconds, memory, output = min(timed(*select) for _ in range(2))
        row(
            "PAC with its CV curve, on threads",
            f"{seconds:.1f}",
            f"{memory:,.0f}",
            f"{seconds / reading:.1f}×",
        )

        with (
            LocalCluster(
                n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, silence_logs=50
            ) as cluster,
            Client(cluster) as client,
        ):
            victim, killed = psutil.Process(cluster.workers[0].pid), threading.Event()

            def kill_midway() -> None:
                """In the second pass, when the worker holds moments that nothing else has."""

                def holds(dask_scheduler: Any) -> bool:
                    held = [task for task in dask_scheduler.tasks.values() if task.state == "memory"]
                    return any("Summary" in str(task.type) for task in held)

                while not client.run_on_scheduler(holds):
                    time.sleep(0.05)
                time.sleep(1)
                victim.kill()
                killed.set()

            threading.Thread(target=kill_midway, daemon=True).start()
            seconds, _, survived = timed(*select, "--scheduler", cluster.scheduler_address)
        expected, got = (pd.json_normalize(json.loads(text), "cv").error for text in (output, survived))
        same = (
            killed.is_set()
            and json.loads(output)["selected"] == json.loads(survived)["selected"]
            and np.allclose(expected, got, rtol=1e-12)
        )
        row(
            f"The same on two workers, one killed midway (same answer: {'yes' if same else 'NO'})",
            f"{seconds:.1f}",
            "",
            "",
        )
