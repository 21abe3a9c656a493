"""What a Dask cluster costs: worker processes on loopback, against as many local threads."""

import argparse
import time

import numpy as np
from common import evolved_strings, hardware, least_seconds
from distributed import Client, LocalCluster

import compstruct as cs
from compstruct.cluster import Spreader, connected


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, default=2)
    workers, strings = parser.parse_args().workers, evolved_strings(20_000)
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    print(f"{hardware()}; {workers} workers\n")
    print("| Strings a generation | One thread, ms | Threads, ms | Dask, ms | Overhead, ms |")
    print("|---" * 5 + "|")
    with (
        LocalCluster(n_workers=workers, **options) as cluster,
        Client(cluster) as client,
        connected(client) as pool,
    ):
        for count in (50, 250, 1_000, 5_000, 20_000):
            batch, spread = strings[:: len(strings) // count], Spreader(pool)
            np.testing.assert_array_equal(spread(cs.Objective(), batch), cs.score(batch))
            time.sleep(1)
            calls = {
                "one": lambda batch=batch: cs.score(batch, workers=1),
                "threads": lambda batch=batch: cs.score(batch, workers=workers),
                "dask": lambda batch=batch, spread=spread: spread(cs.Objective(), batch),
            }
            one, threads, dask = (1e3 * spent for spent in least_seconds(calls, repeats=5).values())
            print(f"| {count:,} | {one:,.0f} | {threads:,.0f} | {dask:,.0f} | {dask - threads:,.0f} |")


if __name__ == "__main__":
    main()
