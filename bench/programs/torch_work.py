"""What `./dev bench gpu` runs in a share, or on the bare driver.

Usage: torch_work.py train large|small|graph    Print the steps done so far, until killed
       torch_work.py fill                       Take memory until it is refused, and print how much
"""
import json
import sys
import time
from collections.abc import Callable

import torch


def trainer(size: str) -> Callable[[], torch.Tensor]:
    """One step of a transformer. The large one keeps the card busy, and the small one the CPU."""
    width, batch = (1024, 16) if size == "large" else (256, 8)
    torch.manual_seed(1)
    layer = torch.nn.TransformerEncoderLayer(width, 8, 4 * width, dropout=0, batch_first=True)
    model = torch.nn.TransformerEncoder(layer, 6).cuda().bfloat16()
    optimiser = torch.optim.SGD(model.parameters(), lr=0.01)
    inputs, wanted = torch.randn(2, batch, width, width, device="cuda", dtype=torch.bfloat16)

    def step() -> torch.Tensor:
        optimiser.zero_grad()
        loss = torch.nn.functional.mse_loss(model(inputs), wanted)
        loss.backward()
        optimiser.step()
        return loss.detach()

    return step


def as_graph(step: Callable[[], torch.Tensor]) -> Callable[[], torch.Tensor]:
    with torch.cuda.stream(torch.cuda.Stream()):
        for _ in range(3):
            step()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        loss = step()

    def replay() -> torch.Tensor:
        graph.replay()
        return loss

    return replay


def train(size: str) -> None:
    step = as_graph(trainer(size)) if size == "graph" else trainer(size)
    steps = 0
    while True:
        for _ in range(4):
            loss = step()
        if not loss.isfinite().item():
            sys.exit("the loss is not a number")
        steps += 4
        print(json.dumps({"at_us": time.monotonic_ns() // 1000, "done": steps}), flush=True)


def fill() -> None:
    total = torch.cuda.mem_get_info()[1]
    pieces = []
    try:
        # A shim that refuses nothing must not take the whole card.
        while len(pieces) << 26 < 2 * total:
            pieces.append(torch.ones(1 << 26, dtype=torch.uint8, device="cuda"))
    except torch.OutOfMemoryError:
        pass
    taken = len(pieces) << 26
    pieces.clear()
    torch.cuda.empty_cache()
    again = torch.ones(taken // 2, dtype=torch.uint8, device="cuda")
    if again[-1000:].sum().item() != 1000:
        sys.exit("the memory did not hold what was written")
    print(json.dumps({"total_mib": total >> 20, "taken_mib": taken >> 20}))


if __name__ == "__main__":
    if sys.argv[1] == "fill":
        fill()
    else:
        train(sys.argv[2])
