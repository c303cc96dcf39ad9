"""The two inner loops of the search. Both work on a tile: one row for each question word, one column a candidate."""

import numpy as np

from wordbench.kernels import inline, kernel, lanes
from wordbench.kernels.lanes import WIDTH, Lanes, any_above, load, maximum, splat, store
from wordbench_tasks.analogy.methods import ADD, CLASSIFY, EPSILON, MULTIPLY

TILE = 256


@kernel
def sparse_products(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    word_starts: np.ndarray,
    words: np.ndarray,
    word_values: np.ndarray,
    sums: np.ndarray,
    tile: np.ndarray,
) -> None:
    """Dot products of candidates, stored by row, with the question words, stored by column. `sums` starts as zeros."""
    for candidate in range(len(starts) - 1):
        for cell in range(starts[candidate], starts[candidate + 1]):
            value, column = values[cell], columns[cell]
            for other in range(word_starts[column], word_starts[column + 1]):
                sums[words[other]] += value * word_values[other]
        for word in range(len(sums)):
            tile[word, candidate] = sums[word]
            sums[word] = 0


@inline
def _join(rule: int, fit: Lanes, cosine: Lanes) -> Lanes:
    """fit + cosine for ADD, fit · (cosine + 1) for MULTIPLY and fit · cosine for CLASSIFY, without a branch."""
    added = splat(np.float32(rule == ADD))
    return fit * (cosine * (splat(1.0) - added) + splat(np.float32(rule != CLASSIFY))) + cosine * added


@kernel
def scan(
    tile: np.ndarray,
    first_row: int,
    scales: np.ndarray,
    groups: np.ndarray,
    rule: int,
    terms: tuple[np.ndarray, ...],
    queries: tuple[np.ndarray, ...],
    leaders: tuple[np.ndarray, ...],
    room: tuple[np.ndarray, ...],
) -> None:
    """Improve each query's best answer with a tile of dot products.

    Each lane stands for every sixteenth candidate. A query skips the tile when in no lane the best fit, joined with the
    cue's best cosine, can beat the answer it has.
    """
    term_starts, term_words, term_weights, biases = terms
    query_starts, cues, barred = queries
    best, best_rows, best_barred, best_barred_rows = leaders
    peaks, fits, scores = room
    for word in range(len(tile)):
        highest = splat(0.0 if rule == CLASSIFY else -1.0)  # a product is bounded only by factors above zero
        for lane in range(0, TILE, WIDTH):
            cosine = load(tile, word * TILE + lane) * load(scales, lane)
            store(tile, word * TILE + lane, cosine)
            highest = maximum(highest, cosine)
        store(peaks, word * WIDTH, highest)

    one = splat(1.0)
    for relation in range(len(biases)):
        first, last = term_starts[relation], term_starts[relation + 1]
        highest = splat(-np.inf)
        if last - first == 2 and rule != CLASSIFY:  # one example, which is nearly always the case
            b, a = term_words[first] * TILE, term_words[first + 1] * TILE
            b_weight, a_weight = splat(term_weights[first]), splat(term_weights[first + 1])
            for lane in range(0, TILE, WIDTH):
                if rule == MULTIPLY:  # cos′ is doubled throughout, which changes no ranking
                    fit = (load(tile, b + lane) + one) / (load(tile, a + lane) + splat(1 + 2 * EPSILON))
                else:
                    fit = splat(biases[relation]) + b_weight * load(tile, b + lane) + a_weight * load(tile, a + lane)
                store(fits, lane, fit)
                highest = maximum(highest, fit)
        else:
            for lane in range(0, TILE, WIDTH):
                fit = splat(biases[relation])
                for term in range(first, last):
                    fit = fit + splat(term_weights[term]) * load(tile, term_words[term] * TILE + lane)
                if rule == CLASSIFY:
                    fit = one / (one + lanes.exp(splat(0.0) - fit))
                store(fits, lane, fit)
                highest = maximum(highest, fit)

        for query in range(query_starts[relation], query_starts[relation + 1]):
            cue = cues[query]
            if not any_above(_join(rule, highest, load(peaks, cue * WIDTH)), splat(best[query])):
                continue
            for lane in range(0, TILE, WIDTH):
                joined = _join(rule, load(fits, lane), load(tile, cue * TILE + lane))
                if not any_above(joined, splat(best[query])):
                    continue
                store(scores, 0, joined)
                for column in range(lane, lane + WIDTH):
                    score = scores[column - lane]
                    if score <= best[query] or scales[column] == 0:
                        continue
                    group = groups[first_row + column]
                    if group != barred[query, 0] and group != barred[query, 1] and group != barred[query, 2]:
                        best[query], best_rows[query] = score, first_row + column
                    elif score > best_barred[query]:
                        best_barred[query], best_barred_rows[query] = score, first_row + column
