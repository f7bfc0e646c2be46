"""Dynamic time warping of heard frames onto rendered words, with a pause allowed around each word.

The states are a pause, the first word's frames, a pause, and so on to a last pause. Each heard
frame stays in its state, moves on by one, or skips one, so speech may be any amount slower than
the rendering and up to twice as fast. One vector operation a frame keeps this fast without a
compiler.
"""

import numpy as np

# Costs, in the scores' own unit (nats).
_STAY, _SKIP, _PAUSE = 0.7, 0.7, 6.0


def warp(scores: np.ndarray, pauses: np.ndarray, *, local: bool = False) -> np.ndarray:
    """The best state for each frame. `scores` is (frames, states); `pauses` marks those states.

    The path covers every word, which takes at least half as many frames as there are states.
    A `local` one is the best run of any words over any frames, with state 0 for the other frames.
    """
    frames, states = scores.shape
    stay = np.where(pauses, 0, _STAY).astype(np.float32)
    step = np.where(pauses, _PAUSE, 0).astype(np.float32)
    skip = np.where(np.roll(pauses, 1), 0, _SKIP + step).astype(np.float32)

    totals = np.full((frames, states + 2), -np.inf, np.float32)  # two unreachable states first
    afresh = np.where(pauses, 0, -np.inf).astype(np.float32)
    totals[0, 2:4] = scores[0, :2]
    before = zip(totals[:, 2:], totals[:, 1:-1], totals[:, :-2], strict=True)
    for row, score, (same, back, two_back) in zip(totals[1:, 2:], scores[1:], before, strict=False):
        np.maximum(same - stay, back - step, out=row)
        np.maximum(row, two_back - skip, out=row)
        row += score
        if local:
            np.maximum(row, afresh, out=row)

    last = int(totals.max(axis=1).argmax()) if local else frames - 1
    lowest = 0 if local else states - 2
    state = lowest + int(totals[last, 2 + lowest :].argmax())
    costs = np.stack([stay, step, skip], axis=1).tolist()
    path = np.zeros(frames, int)
    for frame in range(last, -1, -1):
        path[frame] = state
        if not frame or (local and pauses[state] and totals[frame, 2 + state] == 0):
            break
        two_back, back, same = totals[frame - 1, state : state + 3].tolist()
        to_stay, to_step, to_skip = costs[state]
        moves = [same - to_stay, back - to_step, two_back - to_skip]
        state -= moves.index(max(moves))
    return path
