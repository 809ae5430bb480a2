"""The one training loop, which every network shares."""

import logging
import math
import time
from collections.abc import Callable
from pathlib import Path
from random import Random

import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn

from varmatch_cli.support.files import atomic_write
from varmatch_cli.support.progress import track

CHECKPOINT_STEPS = 50
REPORTS = 10  # lines of the log for a whole run
WARM_UP = 0.05  # of the run; Adam's first estimates of the gradient's scale are poor
WEIGHT_DECAY = 0.02
MAX_GRADIENT_NORM = 2.0  # a batch with an extreme column must not undo many steps

log = logging.getLogger("varmatch")


def fit(
    name: str,
    network: nn.Module,
    loss: Callable[[Random], Tensor],
    steps: int,
    rate: float,
    seed: int,
    folder: Path,
    *,
    seconds: float = math.inf,
    after_step: Callable[[int], None] | None = None,
) -> None:
    """Each step has its own seed, so a run that resumes ends where an unbroken one does.

    A run that would take more than `seconds` lowers its rate by the clock, and ends on time.
    """
    optimizer = torch.optim.AdamW(network.parameters(), rate, weight_decay=WEIGHT_DECAY)
    checkpoint = folder / f"{name}.safetensors"
    done = _restore(checkpoint, network, optimizer) if checkpoint.exists() else 0
    if done:
        log.info("%s: resuming after step %d", name, done)
    recent = []
    start = time.monotonic()
    for step in track(range(done + 1, steps + 1), f"Training the {name}"):
        time_spent = (time.monotonic() - start) / seconds
        if time_spent >= 1:
            break
        warm_up = min(1, max(step / steps, time_spent) / WARM_UP)
        decay = (1 + math.cos(math.pi * max((step - 1) / steps, time_spent))) / 2
        optimizer.param_groups[0]["lr"] = rate * warm_up * decay
        optimizer.zero_grad()
        rng = Random(f"{seed} {name} {step}")
        torch.manual_seed(rng.getrandbits(32))
        value = loss(rng)
        value.backward()
        nn.utils.clip_grad_norm_(network.parameters(), MAX_GRADIENT_NORM)
        optimizer.step()
        recent.append(value.detach())  # reading it now would wait for a GPU
        if step % CHECKPOINT_STEPS == 0 or step == steps:
            _save(checkpoint, step, network, optimizer)
        if step % max(1, steps // REPORTS) == 0:
            mean = torch.stack(recent).mean().item()
            log.info("%s: step %d of %d, loss %.3f", name, step, steps, mean)
            recent = []
        if after_step:
            after_step(step)


def _save(path: Path, step: int, network: nn.Module, optimizer: torch.optim.Optimizer) -> None:
    tensors = {f"weights/{name}": tensor for name, tensor in network.state_dict().items()}
    for parameter, state in optimizer.state_dict()["state"].items():
        tensors |= {f"{parameter}/{name}": tensor for name, tensor in state.items()}
    tensors["step/step"] = torch.tensor(step)
    stored = save({name: tensor.cpu().contiguous() for name, tensor in tensors.items()})
    with atomic_write(path) as temporary:
        temporary.write_bytes(stored)


def _restore(path: Path, network: nn.Module, optimizer: torch.optim.Optimizer) -> int:
    """Load a checkpoint into the network and the optimizer, and return its step."""
    groups: dict[str, dict[str, Tensor]] = {}
    for key, tensor in load_file(path).items():
        group, name = key.split("/")
        groups.setdefault(group, {})[name] = tensor
    network.load_state_dict(groups.pop("weights"))
    step = int(groups.pop("step")["step"])
    state = {int(parameter): moments for parameter, moments in groups.items()}
    optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
    return step
