"""LSTM training beside PyTorch's, on one core: `python -m bench.forecasting.lstm [--torch PYTHON]`.

Both train one layer of 64 over the same simulated events (17 categories, about 13 events a user), with the
same embeddings, dropout, loss, clipping and Adam, and about 1,024 events to an update. PyTorch gets batches
of users of similar length, built before its clock starts. The first epoch, in which JAX compiles, is shown
apart.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

USERS, DAYS, EPOCHS = 30_000, 45, 4


def ours(sample: Path) -> list[float]:
    import numpy as np

    from foldwise.forecasting.events import Events, microseconds
    from foldwise.forecasting.neural import inputs, lstm, training_loop
    from foldwise.forecasting.settings import Settings
    from foldwise.forecasting.simulate import invent

    settings, random = Settings("lstm"), np.random.default_rng(0)
    events = Events.of(invent(range(USERS), DAYS))
    encoded = inputs.encode(events, events.codes_in(events.categories), microseconds(settings.window))
    np.savez(sample, **encoded._asdict())
    parameters = lstm.initial(settings, len(events.categories), random)
    state, rates = training_loop.fresh_state(parameters), []
    for _ in range(EPOCHS):
        start = time.perf_counter()
        parameters, state, loss = lstm.train_epoch(settings, random, parameters, state, encoded)
        rates.append(len(events) / (time.perf_counter() - start))
    return [*rates, float(np.exp(loss / (encoded.target >= 0).sum()))]


def peer(sample: Path) -> list[float]:
    import numpy as np
    import torch
    from torch import nn

    torch.set_num_threads(1)
    torch.manual_seed(0)
    columns = dict(np.load(sample))
    categories, events = int(columns["category"].max()) + 1, len(columns["gap"])
    firsts = np.flatnonzero(columns["position"] == 0)
    lengths = np.diff(firsts, append=events)
    order = np.argsort(lengths)
    batches = []
    for users in np.split(order, np.flatnonzero(np.diff(lengths[order].cumsum() // 1024)) + 1):
        place = np.arange(lengths[users].max())[:, None]
        real = place < lengths[users]
        batch = {name: column[np.where(real, firsts[users] + place, 0)] for name, column in columns.items()}
        batch["target"] = np.where(real, batch["target"], -1).astype(np.int64)
        batches.append({name: torch.from_numpy(column) for name, column in batch.items()})

    shapes = {"category": (categories, 53), "weekday": (7, 7), "period": (3, 3)}
    embeddings = nn.ModuleDict({name: nn.Embedding(*shape) for name, shape in shapes.items()})
    recurrent, decoder = nn.LSTM(64, 64), nn.Sequential(nn.Dropout(0.1), nn.Linear(64, categories))
    parameters = list(nn.ModuleList([embeddings, recurrent, decoder]).parameters())
    adam, rates = torch.optim.Adam(parameters, 0.005, fused=True), []
    for _ in range(EPOCHS):
        start, total = time.perf_counter(), 0.0
        for number in torch.randperm(len(batches)).tolist():
            batch = batches[number]
            inputs = [table(batch[name]) for name, table in embeddings.items()] + [batch["gap"][..., None]]
            logits = decoder(recurrent(torch.cat(inputs, -1))[0]).flatten(0, 1)
            loss = nn.functional.cross_entropy(
                logits, batch["target"].flatten(), ignore_index=-1, reduction="sum"
            )
            adam.zero_grad()
            (loss / len(logits)).backward()
            nn.utils.clip_grad_norm_(parameters, 5.0)
            adam.step()
            total += loss.item()
        rates.append(events / (time.perf_counter() - start))
    return [*rates, float(np.exp(total / (columns["target"] >= 0).sum()))]


def main(torch_python: str, rounds: int) -> None:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    rates: dict[str, list[float]] = {"ours": [], "peer": []}
    with tempfile.TemporaryDirectory() as scratch:
        for _ in range(rounds):
            for side, python, name in (
                ("ours", sys.executable, "Foldwise"),
                ("peer", torch_python, "PyTorch"),
            ):
                command = [python, "-m", "bench.forecasting.lstm", "--side", side, f"{scratch}/sample.npz"]
                first, *later, perplexity = json.loads(subprocess.check_output(command))
                rates[side] += later
                print(
                    f"{name:9} {median(later):9,.0f} events a second "
                    f"(first epoch {first:,.0f}), perplexity {perplexity:.3f}"
                )
    print(f"{median(rates['ours']) / median(rates['peer']):.2f} times PyTorch, on simulated events")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--torch", default=sys.executable, help="a Python that has PyTorch and NumPy")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--side", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.side:
        print(json.dumps({"ours": ours, "peer": peer}[arguments.side[0]](Path(arguments.side[1]))))
    else:
        main(arguments.torch, arguments.rounds)
