"""A real S3-compatible server on loopback."""

import json
import signal
from contextlib import contextmanager
from pathlib import Path

import httpx

from tests.support.programs import free_port, listening, program, running, wait_until

BUCKET, ACCESS_KEY, SECRET_KEY = "reviews", "rxpulse", "not/a+secret"


@contextmanager
def s3_server(folder):
    """Yields its address. It has one empty bucket."""
    keys = [{"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}]
    identity = {"name": "tests", "credentials": keys, "actions": ["Admin", "Read", "Write", "List"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    ports = {
        f"{part}.port{kind}": free_port()
        for part in ("master", "volume", "filer", "s3")
        for kind in ("", ".grpc")
    }
    options = ports | {
        "ip": "127.0.0.1",
        "ip.bind": "127.0.0.1",
        "dir": folder,
        "master.telemetry": "false",
        "master.peers": "none",  # else the first write waits for an election
        "master.volumeSizeLimitMB": 64,
        "volume.max": 100,
        "volume.minFreeSpace": "100MiB",
        "s3.config": folder / "s3.json",
        "s3.port.iceberg": 0,
    }
    command = [program("weed"), "server", "-s3", *(f"-{name}={value}" for name, value in options.items())]
    try:
        # In order, it would take half a minute to stop.
        with running(command, folder / "log", signal.SIGKILL, cwd=folder) as process:
            wait_until(lambda: process.poll() is not None or listening(ports["s3.port"]))
            assert process.poll() is None, (folder / "log").read_text()
            bucket = f"http://127.0.0.1:{ports['filer.port']}/buckets/{BUCKET}/"
            httpx.post(bucket, trust_env=False).raise_for_status()
            yield f"http://127.0.0.1:{ports['s3.port']}"
    finally:
        for port in ports.values():
            for socket in Path("/tmp").glob(f"seaweedfs-*-{port}.sock"):
                socket.unlink()


def use_bucket(monkeypatch, endpoint, prefix):
    given = {
        "URL": f"s3://{BUCKET}/{prefix}",
        "ENDPOINT": endpoint,
        "ACCESS_KEY": ACCESS_KEY,
        "SECRET_KEY": SECRET_KEY,
    }
    for name, value in given.items():
        monkeypatch.setenv(f"RXPULSE_S3_{name}", value)
    # The library has no switch for this look-up. Were it made after all, it would stay on our own server.
    monkeypatch.setenv("AWS_METADATA_ENDPOINT", endpoint)
