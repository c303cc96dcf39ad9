"""The SGNS step on vector lanes.

A batch of pairs shares its noise words, which are taken five at a time so that they stay in registers. Each
(pair, five) has six slots: the context, then the noise words. A slot's loss is weight · −log σ(sign · dot).
"""

import numpy as np

from wordbench import Context
from wordbench.kernels import inline, kernel, lanes
from wordbench.kernels.lanes import WIDTH, Lanes, fold, load, prefetch, splat, store
from wordbench_embedders.sgns.pairs import Episode
from wordbench_embedders.shared.draws import draw
from wordbench_embedders.shared.grid import rounds

GROUP = 5
SLOTS = GROUP + 1


def descend(
    w: np.ndarray,
    c: np.ndarray,
    episode: Episode,
    negative: int,
    batch: int,
    rates: tuple[float, float],
    random: np.random.Generator,
    context: Context,
) -> float:
    """Train on an episode, with a rate that falls between `rates`. Returns the sum of its pairs' losses."""
    parts, seed = len(episode.noise), int(random.integers(2**62))
    rate_by_diagonal = np.linspace(*rates, parts, endpoint=False, dtype=np.float32)
    losses = np.zeros(parts * parts)
    groups = -(-negative // GROUP)
    slots = lanes.padded(groups * batch * SLOTS)
    signs = np.resize(np.array([1] + [-1] * GROUP, np.float32), slots)

    def train(blocks: np.ndarray) -> None:
        scratch = lanes.zeros(batch * w.shape[1]), lanes.zeros(slots * WIDTH), lanes.zeros(slots)
        rows = np.zeros((2, 2 * batch + groups * GROUP), np.int64)
        _train_blocks(w, c, *episode, blocks, rate_by_diagonal, negative, batch, seed, signs, rows, *scratch, losses)

    for lists in rounds(parts, context.threads, random):
        context.map(train, lists)
    return float(losses.sum())


@kernel
def _train_blocks(
    w: np.ndarray,
    c: np.ndarray,
    pairs: np.ndarray,
    starts: np.ndarray,
    noise: np.ndarray,
    noise_weights: np.ndarray,
    blocks: np.ndarray,
    rates: np.ndarray,
    negative: int,
    batch: int,
    seed: int,
    signs: np.ndarray,
    rows: np.ndarray,
    old_w: np.ndarray,
    partial_dots: np.ndarray,
    gains: np.ndarray,
    losses: np.ndarray,
) -> None:
    """`rows` holds the offsets of this batch's and the next one's words, contexts and noise words."""
    dim, groups = w.shape[1], -(-negative // GROUP)
    for visit in range(len(blocks)):
        block, rate = blocks[visit, 0], rates[blocks[visit, 1]]
        part, first, count = block % len(noise), starts[block], starts[block + 1] - starts[block]
        steps, size, loss = -(-count // batch), 0, 0.0
        for step in range(-1, steps):
            # Choose the next batch a step early, so that its vectors arrive while this one is worked on.
            # Its pairs lie `steps` apart, which is far apart in the text.
            now, then, next_size = step & 1, ~step & 1, 0
            if step + 1 < steps:
                for at in range(step + 1, count, steps):
                    rows[then, np.uint64(next_size)] = pairs[np.uint64(first + at), 0] * dim
                    rows[then, np.uint64(batch + next_size)] = pairs[np.uint64(first + at), 1] * dim
                    next_size += 1
                for k in range(negative):
                    slot = draw(seed, (first + step + 1) * negative + k, noise.shape[1])
                    rows[then, np.uint64(2 * batch + k)] = noise[np.uint64(part), np.uint64(slot)] * dim
                for k in range(negative, groups * GROUP):  # spare slots have no weight, but must not leave the block
                    rows[then, 2 * batch + k] = rows[then, 2 * batch]
            if size:
                for group in range(groups):
                    _dots(w, c, rows, now, batch, size, group, old_w, partial_dots)
                    _weigh(rows, now, batch, size, group, negative, noise_weights[part], gains)
                loss += _gains(partial_dots, signs, groups * size * SLOTS, rate, gains)
                for group in range(groups):
                    _update(w, c, rows, now, batch, size, group, old_w, gains)
            size = next_size
        losses[block] = loss


@inline
def _noise_rows(rows: np.ndarray, which: int, batch: int, group: int) -> tuple[int, int, int, int, int]:
    at = np.uint64(2 * batch + group * GROUP)
    return (
        rows[which, at],
        rows[which, at + np.uint64(1)],
        rows[which, at + np.uint64(2)],
        rows[which, at + np.uint64(3)],
        rows[which, at + np.uint64(4)],
    )


@inline
def _dots(
    w: np.ndarray,
    c: np.ndarray,
    rows: np.ndarray,
    now: int,
    batch: int,
    size: int,
    group: int,
    old_w: np.ndarray,
    partial_dots: np.ndarray,
) -> None:
    """Each slot's dot product, as a lane that is yet to be totalled."""
    dim = w.shape[1]
    n1, n2, n3, n4, n5 = _noise_rows(rows, now, batch, group)
    for pair in range(size):
        word, context = rows[now, pair], rows[now, np.uint64(batch + pair)]
        next_word, next_context = rows[1 - now, pair], rows[1 - now, np.uint64(batch + pair)]
        d0 = d1 = d2 = d3 = d4 = d5 = splat(0.0)
        for lane in range(dim // WIDTH):
            j = lane * WIDTH
            prefetch(w, next_word + j)
            prefetch(c, next_context + j)
            x = load(w, word + j)
            store(old_w, pair * dim + j, x)
            d0 += x * load(c, context + j)
            d1 += x * load(c, n1 + j)
            d2 += x * load(c, n2 + j)
            d3 += x * load(c, n3 + j)
            d4 += x * load(c, n4 + j)
            d5 += x * load(c, n5 + j)
        at = (group * size + pair) * SLOTS * WIDTH // 2
        store(partial_dots, at, fold(d0, d1))
        store(partial_dots, at + WIDTH, fold(d2, d3))
        store(partial_dots, at + 2 * WIDTH, fold(d4, d5))


@inline
def _weigh(
    rows: np.ndarray, now: int, batch: int, size: int, group: int, negative: int, weight: float, gains: np.ndarray
) -> None:
    """Each slot's weight. The context counts once, and a noise word that is the context counts for nothing."""
    for pair in range(size):
        at, context = (group * size + pair) * SLOTS, rows[now, np.uint64(batch + pair)]
        gains[np.uint64(at)] = group == 0
        for k in range(GROUP):
            counts = (rows[now, np.uint64(2 * batch + group * GROUP + k)] != context) & (group * GROUP + k < negative)
            gains[np.uint64(at + 1 + k)] = weight if counts else np.float32(0)


@inline
def _fold_four(values: np.ndarray, at: int) -> Lanes:
    low = fold(load(values, at), load(values, at + WIDTH))
    return fold(low, fold(load(values, at + 2 * WIDTH), load(values, at + 3 * WIDTH)))


@inline
def _gains(partial_dots: np.ndarray, signs: np.ndarray, slots: int, rate: float, gains: np.ndarray) -> float:
    """Turn weights into rate · −∂loss/∂dot, and return the loss."""
    one, loss = splat(1.0), splat(0.0)
    for spare in range(slots, -(-slots // WIDTH) * WIDTH):
        gains[spare] = 0
    for at in range(0, slots, WIDTH):
        sign, weight = load(signs, at), load(gains, at)
        margin = sign * fold(_fold_four(partial_dots, at * 8), _fold_four(partial_dots, at * 8 + 4 * WIDTH))
        miss = one / (one + lanes.exp(lanes.minimum(lanes.maximum(margin, splat(-20.0)), splat(20.0))))  # 1 − σ
        store(gains, at, splat(rate) * sign * weight * miss)
        # −log σ(m) = max(−m, 0) − log σ(|m|), and −log p = 2 atanh((1 − p) / (1 + p)).
        doubt = lanes.minimum(miss, one - miss)
        z = doubt / (splat(2.0) - doubt)
        series = splat(2.0) + z * z * (splat(2 / 3) + z * z * (splat(2 / 5) + z * z * splat(0.31)))
        loss += weight * (z * series - lanes.minimum(splat(0.0), margin))
    return lanes.total(loss)


@inline
def _update(
    w: np.ndarray,
    c: np.ndarray,
    rows: np.ndarray,
    now: int,
    batch: int,
    size: int,
    group: int,
    old_w: np.ndarray,
    gains: np.ndarray,
) -> None:
    dim = w.shape[1]
    n1, n2, n3, n4, n5 = _noise_rows(rows, now, batch, group)
    next_noise = _noise_rows(rows, 1 - now, batch, group)
    for lane in range(dim // WIDTH):
        j = lane * WIDTH
        for k in range(GROUP):
            prefetch(c, next_noise[k] + j)
        v1, v2, v3, v4, v5 = load(c, n1 + j), load(c, n2 + j), load(c, n3 + j), load(c, n4 + j), load(c, n5 + j)
        d1 = d2 = d3 = d4 = d5 = splat(0.0)
        for pair in range(size):
            word, context = rows[now, pair] + j, rows[now, np.uint64(batch + pair)] + j
            at = np.uint64((group * size + pair) * SLOTS)
            g0, g1, g2 = splat(gains[at]), splat(gains[at + np.uint64(1)]), splat(gains[at + np.uint64(2)])
            g3, g4, g5 = (
                splat(gains[at + np.uint64(3)]),
                splat(gains[at + np.uint64(4)]),
                splat(gains[at + np.uint64(5)]),
            )
            x, y = load(old_w, pair * dim + j), load(c, context)
            store(w, word, load(w, word) + (g1 * v1 + g2 * v2 + g3 * v3 + g4 * v4 + g5 * v5 + g0 * y))
            store(c, context, y + g0 * x)
            d1, d2, d3, d4, d5 = d1 + g1 * x, d2 + g2 * x, d3 + g3 * x, d4 + g4 * x, d5 + g5 * x
        store(c, n1 + j, load(c, n1 + j) + d1)
        store(c, n2 + j, load(c, n2 + j) + d2)
        store(c, n3 + j, load(c, n3 + j) + d3)
        store(c, n4 + j, load(c, n4 + j) + d4)
        store(c, n5 + j, load(c, n5 + j) + d5)
