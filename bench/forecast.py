"""The networks beside PyTorch, ONNX Runtime and OpenBLAS, and forecasts at scale."""

import os
import statistics
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import onnxruntime
import torch

from commands import seconds, seconds_and_megabytes
from driver import BUILD
from paper_network import BATCH, INPUTS, SLOTS, STEPS, PaperNetwork, learn

TRACES = Path(__file__).parent.parent / "examples" / "traces"
WINDOWS, EPOCHS = 3900, 60  # the example has more steps than that with a sample
ROUNDS = 5


def median_seconds(work: Callable[[], object], times: int) -> float:
    taken = []
    for _ in range(times):
        start = time.perf_counter()
        work()
        taken.append(time.perf_counter() - start)
    return statistics.median(taken)


def ours(program: str, *words: object) -> float:
    return float(subprocess.check_output([BUILD / program, *map(str, words)]).split()[0])


def torch_batch(threads: int) -> float:
    """The best of its two CPU back ends, with the fused optimizer."""
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    windows, targets = torch.rand(STEPS, BATCH, INPUTS), torch.rand(BATCH, SLOTS)
    times = []
    for torch.backends.mkldnn.enabled in (True, False):
        network = PaperNetwork()
        optimizer = torch.optim.Adam(network.parameters(), lr=0.01, fused=True)
        times.append(median_seconds(partial(learn, network, optimizer, windows, targets), 31))
    return min(times)


def onnx_window(folder: Path) -> Callable[[], float]:
    """One thread is its fastest for so small a model, and all that we use."""
    window = torch.rand(STEPS, 1, INPUTS)
    path = str(folder / "paper.onnx")
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(PaperNetwork().eval(), (window,), path, input_names=["x"], dynamo=False)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options)
    binding = session.io_binding()
    binding.bind_cpu_input("x", window.numpy())
    binding.bind_output(session.get_outputs()[0].name)
    return partial(median_seconds, partial(session.run_with_iobinding, binding), 1001)


def compare(
    work: str, peer: Callable[[], float], own: Callable[[], float], rounds: int = ROUNDS
) -> None:
    """The two take turns, so that a slow spell of the machine hits both."""
    peers, owns = zip(*((peer(), own()) for _ in range(rounds)), strict=True)
    theirs, mine = statistics.median(peers), statistics.median(owns)
    print(f"| {work} | {1e3 * theirs:.4g} | {1e3 * mine:.4g} | {theirs / mine:.1f} |", flush=True)


def write_copies(folder: Path, copies: int) -> int:
    """The example's experiments again and again, under other names. Returns the requests."""
    for table in ("jobs.csv", "transfers.csv"):
        header, *rows = (TRACES / table).read_text().splitlines(keepends=True)
        with (folder / table).open("w") as out:
            out.write(header)
            for copy in range(copies):
                out.writelines(f"{copy}-{row}" for row in rows)
    return copies * len(rows)


def report(threads: int) -> None:
    print(f"PyTorch {torch.__version__}, ONNX Runtime {onnxruntime.__version__}\n")
    print("| work | peer, ms | ours, ms | times as fast |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        model = folder / "model"
        train = [str(BUILD / "stripecast"), "forecast", "train", "-q", "--step=0.5", f"-o{model}"]
        for n in sorted({1, threads}):
            own = partial(ours, "network-driver", "batch", n)
            compare(f"a training batch, threads: {n}", partial(torch_batch, n), own)
        window = partial(ours, "network-driver", "window")
        compare("a window", onnx_window(folder), window, 41)  # its rounds are short
        compare(
            f"training to the end, threads: {threads} (peer: its batch × {EPOCHS} epochs)",
            lambda: torch_batch(threads) * EPOCHS * WINDOWS / BATCH,
            partial(seconds, [*train, str(TRACES), f"--threads={threads}"]),
        )
        print("\n| running jobs | one step, ms |\n|---|---|")
        for jobs in (100, 1000, 10000):
            step = statistics.median(ours("forecast-step", model, jobs) for _ in range(ROUNDS))
            print(f"| {jobs:,} | {1e3 * step:.2f} |")
        requests = write_copies(folder, 164)
        taken, peak = seconds_and_megabytes([*train, name, f"--threads={threads}"], folder)
        print(f"\nTraining on {requests:,} requests: {taken:.0f} s, {peak:.0f} MB\n")
    print("| product | shape | times as fast as OpenBLAS |\n|---|---|---|", flush=True)
    settings = {"OPENBLAS_NUM_THREADS": "1"}
    if "avx512vl" in Path("/proc/cpuinfo").read_text():
        settings["OPENBLAS_CORETYPE"] = "SkylakeX"  # it takes AVX2 on a model that it does not know
    subprocess.run(
        [BUILD / "products", os.environ["OPENBLAS_LIBRARY"]], env=os.environ | settings, check=True
    )
