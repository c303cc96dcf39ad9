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
from wordbench_embedders.shared.grid import sweep

GROUP = 5
SLOTS = GROUP + 1
LARGE_EPISODE = 3_000_000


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

    # For each part and each five, the weights of a pair's slots. The context counts once, and spare slots not at all.
    weights = lanes.zeros(parts, groups, WIDTH)
    weights[:, 0, 0] = 1
    used = np.arange(groups * GROUP).reshape(groups, GROUP) < negative
    weights[:, :, 1:SLOTS] = episode.noise_weights[:, None, None] * used

    # A tuple's length is part of its type, so this compiles the row length in. That costs two seconds once, and saves
    # a tenth of the time, which is worth it for a large corpus.
    row_lanes = (0,) * (w.shape[1] // WIDTH) if len(episode.neighbours) > LARGE_EPISODE and w.shape[1] <= 512 else ()

    def train(blocks: np.ndarray) -> None:
        rows = lanes.zeros(2, 2 * (2 * batch + groups * GROUP)).view(np.int64)
        numbers = lanes.zeros(2, groups * WIDTH + lanes.padded(batch))
        numbers[:] = -1
        old_w, partial_dots, gains = map(lanes.zeros, (batch * w.shape[1], slots * WIDTH // 2, slots + WIDTH))
        scratch = rows, numbers, old_w, partial_dots, gains
        text = episode.neighbours, episode.starts, episode.noise
        _train_blocks(w, c, row_lanes, *text, weights, blocks, rate_by_diagonal, batch, seed, signs, *scratch, losses)

    sweep(parts, 2 * len(episode.neighbours) * groups * w.shape[1], train, random, context)
    return float(losses.sum())


@kernel
def _train_blocks(
    w: np.ndarray,
    c: np.ndarray,
    row_lanes: tuple[int, ...],
    neighbours: np.ndarray,
    starts: np.ndarray,
    noise: np.ndarray,
    weights: np.ndarray,
    blocks: np.ndarray,
    rates: np.ndarray,
    batch: int,
    seed: int,
    signs: np.ndarray,
    rows: np.ndarray,
    numbers: np.ndarray,
    old_w: np.ndarray,
    partial_dots: np.ndarray,
    gains: np.ndarray,
    losses: np.ndarray,
) -> None:
    """`rows` holds the offsets of this batch's and the next one's words, contexts and noise words.

    `numbers` holds a lane for each five noise words, and then the contexts, as floats that lanes can compare.
    """
    dim = len(row_lanes) * WIDTH or w.shape[1]
    parts, groups = len(noise), weights.shape[1]
    for visit in range(len(blocks)):
        block, rate = blocks[visit, 0], rates[blocks[visit, 1]]
        part = block % parts
        mirror = part * parts + block // parts  # whose pairs belong here the other way round
        forward = starts[block + 1] - starts[block]
        count = forward + starts[mirror + 1] - starts[mirror]
        first, mirror_first = starts[block], starts[mirror] - forward
        steps, size, loss = -(-count // batch), 0, 0.0
        for step in range(-1, steps):
            # Choose the next batch a step early, so that its vectors arrive while this one is worked on.
            # Its pairs lie `steps` apart, which is far apart in the text.
            now, then, next_size = step & 1, ~step & 1, 0
            at = step + 1 if step + 1 < steps else count
            while at < count:
                turned = at >= forward
                pair = np.uint64(at + (mirror_first if turned else first))
                prefetch(neighbours, 2 * np.int64(pair) + WIDTH)
                word, context = neighbours[pair, np.uint64(turned)], neighbours[pair, np.uint64(not turned)]
                rows[then, np.uint64(next_size)], rows[then, np.uint64(batch + next_size)] = word * dim, context * dim
                numbers[then, np.uint64(groups * WIDTH + next_size)] = context
                next_size += 1
                at += steps
            for group in range(groups):
                for k in range(GROUP):
                    slot = draw(
                        seed, ((step + 1) * parts * parts + block) * groups * GROUP + group * GROUP + k, noise.shape[1]
                    )
                    word = noise[np.uint64(part), np.uint64(slot)]
                    rows[then, np.uint64(2 * batch + group * GROUP + k)] = word * dim
                    numbers[then, group * WIDTH + 1 + k] = word
            if size:
                for group in range(groups):
                    _weigh(numbers, now, size, group, groups, load(weights, (part * groups + group) * WIDTH), gains)
                    _dots(w, c, dim, rows, now, batch, size, group, old_w, partial_dots)
                loss += _gains(partial_dots, signs, groups * size * SLOTS, rate, gains)
                for group in range(groups):
                    _update(w, c, dim, rows, now, batch, size, group, old_w, gains)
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
    dim: int,
    rows: np.ndarray,
    now: int,
    batch: int,
    size: int,
    group: int,
    old_w: np.ndarray,
    partial_dots: np.ndarray,
) -> None:
    """Each slot's dot product, as a lane that is yet to be totalled."""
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
    numbers: np.ndarray, now: int, size: int, group: int, groups: int, weights: Lanes, gains: np.ndarray
) -> None:
    """Each slot's weight, which is zero for a noise word that is the context. Each store overlaps the last."""
    noise = load(numbers, now * numbers.shape[1] + group * WIDTH)
    for pair in range(size):
        gap = noise - splat(numbers[now, np.uint64(groups * WIDTH + pair)])
        store(gains, (group * size + pair) * SLOTS, weights * lanes.minimum(gap * gap, splat(1.0)))
    store(gains, (group + 1) * size * SLOTS, splat(0.0))


@inline
def _fold_four(values: np.ndarray, at: int) -> Lanes:
    low = fold(load(values, at), load(values, at + WIDTH))
    return fold(low, fold(load(values, at + 2 * WIDTH), load(values, at + 3 * WIDTH)))


@inline
def _gains(partial_dots: np.ndarray, signs: np.ndarray, slots: int, rate: float, gains: np.ndarray) -> float:
    """Turn weights into rate · −∂loss/∂dot, and return the loss."""
    one, loss = splat(1.0), splat(0.0)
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
    dim: int,
    rows: np.ndarray,
    now: int,
    batch: int,
    size: int,
    group: int,
    old_w: np.ndarray,
    gains: np.ndarray,
) -> None:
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
