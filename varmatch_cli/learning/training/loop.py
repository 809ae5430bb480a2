"""The one training loop, which every network shares."""

import logging
import math
from collections.abc import Callable
from pathlib import Path
from random import Random

import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn

from varmatch_cli.support.files import atomic_write
from varmatch_cli.support.progress import track

CHECKPOINT_STEPS = 50

log = logging.getLogger("varmatch")


def fit(
    name: str,
    network: nn.Module,
    loss: Callable[[Random], Tensor],
    steps: int,
    rate: float,
    seed: int,
    folder: Path,
) -> None:
    """Each step has its own seed, so a run that resumes ends where an unbroken one does."""
    optimizer = torch.optim.AdamW(network.parameters(), rate, weight_decay=0.02)
    checkpoint = folder / f"{name}.safetensors"
    done = _restore(checkpoint, network, optimizer) if checkpoint.exists() else 0
    if done:
        log.info("%s: resuming after step %d", name, done)
    recent = []
    for step in track(range(done + 1, steps + 1), f"Training the {name}"):
        warm_up, decay = min(1, 20 * step / steps), (1 + math.cos(math.pi * (step - 1) / steps)) / 2
        optimizer.param_groups[0]["lr"] = rate * warm_up * decay
        optimizer.zero_grad()
        rng = Random(f"{seed} {name} {step}")
        torch.manual_seed(rng.getrandbits(32))
        value = loss(rng)
        value.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimizer.step()
        recent.append(value.item())
        if step % CHECKPOINT_STEPS == 0 or step == steps:
            _save(checkpoint, step, network, optimizer)
        if step % max(1, steps // 10) == 0:
            log.info("%s: step %d of %d, loss %.3f", name, step, steps, sum(recent) / len(recent))
            recent = []


def _save(path: Path, step: int, network: nn.Module, optimizer: torch.optim.Optimizer) -> None:
    tensors = {f"weights/{name}": tensor for name, tensor in network.state_dict().items()}
    for parameter, state in optimizer.state_dict()["state"].items():
        tensors |= {f"{parameter}/{name}": tensor for name, tensor in state.items()}
    with atomic_write(path) as temporary:
        temporary.write_bytes(
            save(
                {"step/step": torch.tensor(step)}
                | {k: v.cpu().contiguous() for k, v in tensors.items()}
            )
        )


def _restore(path: Path, network: nn.Module, optimizer: torch.optim.Optimizer) -> int:
    groups: dict[str, dict[str, Tensor]] = {}
    for key, tensor in load_file(path).items():
        group, name = key.split("/")
        groups.setdefault(group, {})[name] = tensor
    network.load_state_dict(groups.pop("weights"))
    step = int(groups.pop("step")["step"])
    optimizer.load_state_dict(
        optimizer.state_dict() | {"state": {int(k): v for k, v in groups.items()}}
    )
    return step
