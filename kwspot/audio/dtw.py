"""Dynamic time warping of heard frames onto rendered words, with a pause allowed around each word.

The states are a pause, the first word's frames, a pause, and so on to a last pause. Each heard
frame stays in its state, moves on by one, or skips one, so speech may be any amount slower than
the rendering and up to twice as fast. One vector operation a frame keeps this fast without a
compiler.
"""

import numpy as np

# Costs, in the scores' own unit (nats).
_STAY, _SKIP, _PAUSE = 0.7, 0.7, 6.0


def warp(scores: np.ndarray, pauses: np.ndarray, *, open_ended: bool = False) -> np.ndarray:
    """The best state for each frame.

    `scores` is (frames, states) and `pauses` marks the states that are pauses. An `open_ended`
    path may begin at any pause and end in any state; otherwise it covers every word, which takes
    at least half as many frames as there are states.
    """
    frames, states = scores.shape
    stay = np.where(pauses, 0, _STAY).astype(np.float32)
    step = np.where(pauses, _PAUSE, 0).astype(np.float32)
    skip = np.where(np.roll(pauses, 1), 0, _SKIP + step).astype(np.float32)

    totals = np.full((frames, states + 2), -np.inf, np.float32)  # two unreachable states first
    first = pauses if open_ended else np.arange(states) < 2
    totals[0, 2:][first] = scores[0, first]
    before = zip(totals[:, 2:], totals[:, 1:-1], totals[:, :-2], strict=True)
    for row, score, (same, back, two_back) in zip(totals[1:, 2:], scores[1:], before, strict=False):
        np.maximum(same - stay, back - step, out=row)
        np.maximum(row, two_back - skip, out=row)
        row += score

    last = 0 if open_ended else states - 2
    state = last + int(totals[-1, 2 + last :].argmax())
    path = [state]
    costs = np.stack([skip, step, stay], axis=1)
    for row in totals[-2::-1]:
        state += int((row[state : state + 3] - costs[state]).argmax()) - 2
        path.append(state)
    return np.array(path[::-1])
