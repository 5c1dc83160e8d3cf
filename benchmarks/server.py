"""Load the server with concurrent clients on the loopback address, beside `nlp.pipe`."""

import asyncio
import re
import subprocess
import sys
import time
from itertools import count
from pathlib import Path

import httpx
import psutil
import typer

from .output import seconds_of, write_results
from .speed import Default
from .workloads import read_claims


def main(
    corpus: Path = Path("corpus"),
    output: Path = Path("benchmarks/results/server.json"),
    clients: int = 32,
    seconds: int = 60,
) -> None:
    results, default = {}, Default()
    for name in ("answers/ragtruth-qa", "evidence/healthver"):
        keys = "claim", "articles", "question"
        rows = [{key: row.get(key) for key in keys} for row in read_claims(corpus, name)]
        default(rows[-8:])
        command = [sys.executable, "-m", "spacy_ehian", "serve", "--port", "0"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            try:
                address = re.search(r"http://\S+", process.stderr.readline())[0]
                served = psutil.Process(process.pid)
                labels, found = asyncio.run(_load(address, rows, clients, seconds, served))
            finally:
                process.terminate()
        sent, expected = [rows[n % len(rows)] for n in range(len(labels))], []
        rate = len(sent) / seconds_of(lambda s=sent, e=expected: e.extend(default(s)))
        same = [labels[n] == max(probs, key=probs.get) for n, probs in enumerate(expected)]
        results[name] = {
            **found,
            "against_pipe": found["per_second"] / rate,
            "labels_as_from_pipe": sum(same) / len(same),
        }
        print(name, results[name], flush=True)
    write_results(results, output)


async def _load(
    address: str, rows: list[dict], n_clients: int, seconds: int, server: psutil.Process
) -> tuple[dict[int, str], dict]:
    numbers, labels, memory, started = count(), {}, [], time.perf_counter()

    async def send() -> None:
        async with httpx.AsyncClient(base_url=address, timeout=120, trust_env=False) as client:
            while time.perf_counter() - started < seconds:
                row = {**rows[(number := next(numbers)) % len(rows)], "id": number}
                answer = (await client.post("verify", json=row)).raise_for_status().json()
                if (answer["id"], answer["claim"]) != (number, row["claim"]):
                    raise ValueError("A client got another's answer.")
                labels[number] = answer["veracity"]["label"]
                memory.append(server.memory_info().rss / 1e9)

    await asyncio.gather(*(send() for _ in range(n_clients)))
    quarter = len(memory) // 4
    return labels, {
        "requests": len(labels),
        "per_second": len(labels) / (time.perf_counter() - started),
        "peak_gb_by_quarter": [max(memory[n * quarter : (n + 1) * quarter]) for n in range(4)],
    }


if __name__ == "__main__":
    typer.run(main)
