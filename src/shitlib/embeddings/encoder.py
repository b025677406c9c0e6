"""A Hugging Face encoder whose vector for a text does not depend on the company it is encoded in.

The last bits of a matrix product change with the shape of the matrices and with how threads share them
out. So a batch holds only texts of one length, runs on one thread, and its products get whole blocks of
rows. No text is padded, which is where the time is saved.
"""

import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from transformers import AutoModel, AutoTokenizer
from transformers.utils import logging

from shitlib.errors import ShitlibError
from shitlib.transformer import torch_threads

MAX_TOKENS = 128
_TOKENS_A_BATCH = 1024
_FIXED_ROWS = 96


class Encoder:
    def __init__(self, folder: Path) -> None:
        logging.disable_progress_bar()
        try:
            self.tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            self.network = AutoModel.from_pretrained(
                folder, use_safetensors=True, trust_remote_code=False, dtype=torch.float32
            ).eval()
        except Exception as error:  # each of the libraries below raises its own kinds
            raise ShitlibError(f"{folder} is no encoder that transformers can load: {error}") from error
        self.network.pooler = None
        self.max_tokens = min(
            MAX_TOKENS, getattr(self.network.config, "max_position_embeddings", 1 << 30) - 2
        )
        pooling = folder / "1_Pooling/config.json"
        self.first_token = pooling.exists() and json.loads(pooling.read_bytes()).get("pooling_mode_cls_token")
        blocks: dict[torch.Size, int | None] = {}
        for parent in list(self.network.modules()):
            for name, layer in parent.named_children():
                if isinstance(layer, nn.Linear):
                    layer.weight.data = layer.weight.data.T.contiguous().T  # faster for few rows
                    if layer.weight.shape not in blocks:
                        blocks[layer.weight.shape] = _steady_block(layer)
                    setattr(parent, name, _Blocked(layer, blocks[layer.weight.shape]))

    def encode(self, texts: list[str]) -> Iterator[tuple[list[str], NDArray[np.float32]]]:
        """Batches of texts with their unit vectors. Torch's threads each take whole batches."""
        # No tokens survive the cut from further in, and the tokenizer would read them all.
        starts = [text[: 64 * MAX_TOKENS] for text in texts]
        tokens = self.tokenizer(starts, truncation=True, max_length=self.max_tokens)["input_ids"]
        batches = []
        by_length = sorted(range(len(texts)), key=lambda at: len(tokens[at]))
        for length, equals in groupby(by_length, lambda at: len(tokens[at])):
            members, size = list(equals), _TOKENS_A_BATCH // max(length, 1)
            batches += [members[start : start + size] for start in range(0, len(members), size)]
        threads = torch.get_num_threads()
        pool = ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(1,))
        try:
            vectors = pool.map(lambda batch: self._vectors([tokens[at] or [0] for at in batch]), batches)
            yield from zip(([texts[at] for at in batch] for batch in batches), vectors, strict=True)
        finally:
            pool.shutdown(cancel_futures=True)
            torch.set_num_threads(threads)

    @torch.inference_mode()
    def _vectors(self, tokens: list[list[int]]) -> NDArray[np.float32]:
        states = self.network(
            input_ids=torch.tensor(tokens)
        ).last_hidden_state.numpy()  # texts, tokens, width
        pooled = [text[0] if self.first_token else text.sum(0, dtype=np.float64) for text in states]
        return np.array([vector / np.sqrt((vector * vector).sum()) for vector in pooled], np.float32)


class _Blocked(nn.Module):
    """A linear layer that sees whole blocks of rows. Without a `steady` block, it sees one shape only."""

    def __init__(self, layer: nn.Linear, steady: int | None) -> None:
        super().__init__()
        self.layer, self.steady = layer, steady

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        rows = states.flatten(0, -2)
        count = len(rows)
        if missing := -count % (self.steady or _FIXED_ROWS):
            rows = torch.cat([rows, rows.new_zeros(missing, rows.shape[1])])
        result = (
            self.layer(rows) if self.steady else torch.cat(list(map(self.layer, rows.split(_FIXED_ROWS))))
        )
        return result[:count].unflatten(0, states.shape[:-1])


@torch.inference_mode()
def _steady_block(layer: nn.Linear) -> int | None:
    """A number of rows in whose multiples this machine's matrix library gives each row the same bits."""
    rows = torch.randn(_TOKENS_A_BATCH, layer.in_features, generator=torch.Generator().manual_seed(0))
    with torch_threads(1):
        whole = layer(rows)
        for block in (4, 16):
            if all(
                layer(rows[1 : 1 + n * block]).equal(whole[1 : 1 + n * block])
                for n in (1, 2, 3, 4, 5, 6, 7, 31)
            ):
                return block
    return None
