"""Sentences to vectors: the last state of a recurrent network."""

from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

from bigmost.config.networks import TextOptions
from bigmost.models.interface import Inputs

Tree = tuple[torch.Tensor, torch.Tensor, torch.Tensor, list[int]]
"""Prefixes, numbered by length: each one's last word, and its parent's index among the prefixes
one word shorter; the index of each whole sentence; and the count of each length."""

MIN_BFLOAT16_STATE = 256
"""On a CPU, a smaller bfloat16 product takes longer to set up than it saves."""
BLOCK_COLUMNS = 256
MIN_SHARED_STATE = 1024
"""From this size, prefixes with one parent share its product with the weight, on a CPU."""


class SentenceEncoder(nn.Module):
    def __init__(
        self, options: TextOptions, inputs: Inputs, rnn_class: type[nn.GRU | nn.LSTM] = nn.GRU
    ) -> None:
        super().__init__()
        self.embedding = nn.Embedding(len(inputs.words), options.embedding)
        self.rnn = rnn_class(options.embedding, options.state, batch_first=True)
        self.rnn_parameters = list(self.rnn.parameters())  # torch.compile cannot trace an nn.RNN
        self.uses_tree = inputs.fast_paths and rnn_class is nn.GRU
        # The second quarter of an LSTM's gates, or third of a GRU's, is the forget or update gate.
        self.rnn_parameters[-1].data[options.state : 2 * options.state] += options.memory_bias

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        """Map tokens with axes (…, word) to states with axes (…, unit)."""
        sentences = tokens.flatten(end_dim=-2)
        if self.uses_tree and tokens.is_cpu:
            is_large = self.rnn.hidden_size >= MIN_BFLOAT16_STATE
            with torch.autocast("cpu", enabled=is_large and torch.is_autocast_enabled("cpu")):
                states = self._run_on_tree(build_prefix_tree(sentences))
        elif self.uses_tree:
            states = self._run_on_tree(build_prefix_chains(sentences))
        else:
            states = self.rnn(self.embedding(sentences))[0].transpose(0, 1).flatten(0, 1)
            states = states.index_select(0, build_prefix_chains(sentences)[2])
        return states.view(*tokens.shape[:-1], -1)

    def _run_on_tree(self, tree: Tree) -> torch.Tensor:
        words, parents, ends, level_sizes = tree
        word_weight, state_weight, word_bias, state_bias = self.rnn_parameters
        from_words = F.linear(self.embedding.weight, word_weight, word_bias)
        states = _TreeGru.apply(
            from_words.float().index_select(0, words),
            state_weight.to(from_words.dtype),
            state_bias,
            parents,
            level_sizes,
        )
        return states.index_select(0, ends)


def build_prefix_tree(sentences: torch.Tensor) -> Tree:
    """List each distinct prefix once, which saves a CPU most of the GRU's steps."""
    tokens = sentences.numpy()
    base = tokens.max() + 1
    indices, ends = np.zeros((2, len(tokens)), dtype=np.int64)
    levels: list[np.ndarray] = []
    for column in tokens.T[(tokens > 0).any(axis=0)]:
        is_active = column > 0
        level, indices[is_active] = np.unique(
            indices[is_active] * base + column[is_active], return_inverse=True
        )
        ends[is_active] = sum(map(len, levels)) + indices[is_active]
        levels.append(level)
    parents, words = map(torch.from_numpy, np.divmod(np.concatenate(levels), base))
    return words, parents, torch.from_numpy(ends), [len(level) for level in levels]


def build_prefix_chains(sentences: torch.Tensor) -> Tree:
    """Give each sentence its own prefixes, so that no shape depends on the words.

    This costs a GPU nothing: it is bound by reading the weights, once per time step.
    """
    count, length = sentences.shape
    indices = torch.arange(count, device=sentences.device)
    ends = ((sentences > 0).sum(dim=1) - 1) * count + indices
    return sentences.T.flatten(), indices.repeat(length), ends, [count] * length


def _multiply_matrices(rows: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
    """With few `rows` and a large `weight`, MKL is up to 3× faster on blocks of its columns."""
    block_count, remainder = divmod(weight.shape[1], BLOCK_COLUMNS)
    uses_mkl = rows.is_cpu and rows.dtype == torch.float32
    if remainder or block_count < 4 or len(rows) == 1 or not uses_mkl:
        return rows @ weight
    blocks = weight.unflatten(1, (block_count, -1)).transpose(0, 1)
    return rows.expand(block_count, -1, -1).bmm(blocks).transpose(0, 1).flatten(1)


def _shares_products(weight: torch.Tensor) -> bool:
    return weight.is_cpu and weight.shape[1] >= MIN_SHARED_STATE


class _TreeGru(torch.autograd.Function):
    """The GRU recurrence over a tree.

    Its backward pass is written out so that the large recurrent weight gets its gradient from
    one matrix product over all steps; autograd would write and add up one for each step.
    """

    @staticmethod
    def forward(
        ctx: Any,
        from_words: torch.Tensor,
        weight: torch.Tensor,
        bias: torch.Tensor,
        parents: torch.Tensor,
        level_sizes: list[int],
    ) -> torch.Tensor:
        units, is_shared = weight.shape[1], _shares_products(weight)
        previous = from_words.new_zeros(level_sizes[0], units)
        mixed = bias.expand(level_sizes[0], -1)
        steps: list[tuple[torch.Tensor, ...]] = []
        for words, parent in zip(
            from_words.split(level_sizes), parents.split(level_sizes), strict=True
        ):
            if steps:
                previous = steps[-1][0].index_select(0, parent)
                rows = steps[-1][0] if is_shared else previous
                mixed = _multiply_matrices(rows.to(weight.dtype), weight.T) + bias
                mixed = mixed.index_select(0, parent) if is_shared else mixed
            gates = torch.sigmoid(words[:, :-units] + mixed[:, :-units])
            candidate = torch.addcmul(words[:, -units:], gates[:, :units], mixed[:, -units:]).tanh()
            state = torch.lerp(candidate, previous, gates[:, units:])
            steps.append((state, previous, gates, candidate, mixed[:, -units:]))
        states, *saved = [torch.cat([step[part] for step in steps]) for part in range(5)]
        ctx.level_sizes = level_sizes
        ctx.save_for_backward(weight, parents, states, *saved)
        return states

    @staticmethod
    def backward(ctx: Any, gradient: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        weight, parents, states, previous, gates, candidate, mixed = ctx.saved_tensors
        reset, update = gates.chunk(2, dim=1)
        # The derivatives of each state by the inputs of its reset gate, update gate and candidate.
        by_candidate = (1 - update) * (1 - candidate * candidate)
        by_reset = by_candidate * mixed * reset * (1 - reset)
        by_update = (previous - candidate) * update * (1 - update)
        slopes = torch.stack([by_reset, by_update, by_candidate * reset], dim=1)

        totals, slope, update_gates, parent = [
            list(each.split(ctx.level_sizes)) for each in (gradient, slopes, update, parents)
        ]
        is_shared, parent_gradients = _shares_products(weight), []
        for level in range(len(totals) - 1, 0, -1):
            total, before = totals[level], totals[level - 1]
            to_mixed = (slope[level] * total[:, None]).flatten(1)
            if is_shared:
                sums = to_mixed.new_zeros(len(before), len(weight))
                parent_gradients.append(sums.index_add_(0, parent[level], to_mixed))
                before = before + _multiply_matrices(sums.to(weight.dtype), weight)
                to_before = total * update_gates[level]
            else:
                product = _multiply_matrices(to_mixed.to(weight.dtype), weight)
                to_before = torch.addcmul(product, total, update_gates[level])
            totals[level - 1] = before.index_add(0, parent[level], to_before)
        to_states = torch.cat(totals)

        to_products = to_mixed = (slopes * to_states[:, None]).flatten(1)
        to_words = torch.cat([to_mixed[:, : gates.shape[1]], by_candidate * to_states], dim=1)
        if parent_gradients:
            to_products = torch.cat(parent_gradients[::-1])
            previous = states[: len(to_products)]
        to_weight = to_products.to(weight.dtype).T @ previous.to(weight.dtype)
        return to_words, to_weight, to_mixed.sum(dim=0), None, None
