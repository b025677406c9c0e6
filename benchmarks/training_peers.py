"""Two peers built from `transformers`: GPT-2 with AdamW, and NanoChat with Muon.

They get our tokeniser, our packed batches and our schedule, so that what differs is model and optimiser.
"""

import math
import time
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch.nn import functional as F
from transformers import GPT2Config, GPT2LMHeadModel, NanoChatConfig, NanoChatForCausalLM, PreTrainedModel

from shitlib.model import examples
from shitlib.model.tokeniser import END, HEADLINE, Tokeniser
from shitlib.transformer import Muon, has_bfloat16
from shitlib.transformer.hardware import precision

CONTEXT = 64
VOCABULARY = 2048
# Where the processor multiplies in 16 bits the peers do so too, with the attention that is fastest then.
BFLOAT16 = has_bfloat16("cpu")


class Recipe(NamedTuple):
    peer: str
    layers: int
    width: int
    rate: float
    tokens: int = VOCABULARY


SWEEP = [
    *(Recipe("GPT-2", *r) for r in [(2, 96, 0.003), (2, 96, 0.008), (2, 96, 0.003, 4096), (3, 128, 0.003)]),
    *(Recipe("NanoChat", *r) for r in [(2, 96, 0.01), (2, 96, 0.02), (2, 96, 0.01, 4096), (3, 128, 0.02)]),
]


class FullMuon(Muon):
    """NanoChat's settings, but in bfloat16 only where that does not cripple it."""

    MOMENTUM = 0.95
    ROUNDS = 5


def build(peer: str, layers: int, width: int, vocabulary: int = VOCABULARY) -> PreTrainedModel:
    heads = width // 32
    shared = {"vocab_size": vocabulary, "bos_token_id": HEADLINE, "eos_token_id": END, "pad_token_id": END}
    shared["attn_implementation"] = "eager" if BFLOAT16 else "sdpa"
    if peer == "GPT-2":
        plain = {"resid_pdrop": 0, "embd_pdrop": 0, "attn_pdrop": 0, "activation_function": "gelu"}
        size = {"n_positions": 256, "n_embd": width, "n_layer": layers, "n_head": heads}
        return GPT2LMHeadModel(GPT2Config(**size, **plain, **shared))
    size = {"hidden_size": width, "intermediate_size": 4 * width, "num_hidden_layers": layers}
    network = NanoChatForCausalLM(NanoChatConfig(num_attention_heads=heads, **size, **shared))
    for name, weight in network.named_parameters():
        if any(part in name for part in ("o_proj", "fc2", "lm_head")):
            torch.nn.init.zeros_(weight)
        else:
            torch.nn.init.normal_(weight, std=1 if "embed" in name else weight.shape[1] ** -0.5)
    return network


def _nats(network: PreTrainedModel, shard: examples.Shard) -> torch.Tensor:
    tokens, positions, targets, weights = shard.tensors(torch.device("cpu"))
    place = torch.arange(tokens.shape[1])
    visible = (place <= place[:, None]) & (place >= (place - positions)[:, :, None])
    mask = torch.where(visible, 0.0, -torch.inf)[:, None]
    scores = network(tokens, position_ids=positions, attention_mask=mask, use_cache=False).logits
    return F.cross_entropy(scores.flatten(0, 1), targets.flatten(), reduction="none") @ weights


def score(recipe: Recipe, seconds: float, train: Sequence[str], test: Sequence[str]) -> float:
    """Bits per character on `test` after `seconds` of training, the tokeniser's included."""
    started = time.perf_counter()
    torch.manual_seed(0)
    tokeniser = Tokeniser.train(train, recipe.tokens)
    rows = [examples.Row(tokens, [], examples.NO_STYLE) for tokens in tokeniser.encode(train)]
    network = build(recipe.peer, recipe.layers, recipe.width, recipe.tokens)
    if recipe.peer == "GPT-2":
        matrices, groups = [], [{"params": list(network.parameters()), "peak": recipe.rate}]
    else:
        matrices = [FullMuon(weight, recipe.rate) for weight in network.model.layers.parameters()]
        groups = [
            {"params": [network.model.embed_tokens.weight], "peak": 0.2},
            {"params": [network.lm_head.weight], "peak": 0.008},
        ]
    adam = torch.optim.AdamW(groups, betas=(0.9, 0.95), weight_decay=0 if matrices else 0.1, fused=True)
    for step, (shard,) in enumerate(examples.batches(rows, CONTEXT, 16, 1, 0), 1):
        left = 1 - (time.perf_counter() - started) / seconds
        if left <= 0:
            break
        scale = min(1, left / 0.7, step / 30)
        network.zero_grad()
        with precision("cpu", BFLOAT16):
            loss = _nats(network, shard) / (16 * CONTEXT)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        for group in adam.param_groups:
            group["lr"] = group["peak"] * scale
        adam.step()
        with torch.no_grad(), precision("cpu", BFLOAT16):
            for rule in matrices:
                rule.update(rule.weight.grad, step, scale)
    posed = [(examples.ask_headline(), [*tokens, END]) for tokens in tokeniser.encode(test)]
    longest = max(CONTEXT, *(len(answer) for _, answer in posed))
    lines = [[posed[i] for i in line] for line in examples.pack([len(a) for _, a in posed], longest)]
    with torch.no_grad():
        nats = sum(
            _nats(network, examples.Shard(lines[i : i + 16], longest)) for i in range(0, len(lines), 16)
        )
    return float(nats) / math.log(2) / sum(len(line) + 1 for line in test)
