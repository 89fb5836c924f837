"""A Dask cluster of two worker processes on the loopback address."""

from contextlib import contextmanager

from distributed import Client, LocalCluster


@contextmanager
def local_client():
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            scheduler_port=0,
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            worker_dashboard_address=None,
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client
