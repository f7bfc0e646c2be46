// Plays one stretch of a clip at a time. An <audio> element keeps the pitch when slowed, and
// sounds on a phone whose ringer is off; Web Audio does neither.

const audio = new Audio();
let current = null;

/** Resolve to true if the stretch played to its end, false if it was stopped or could not play. */
export function play(clip, { start = 0, end = clip.duration, rate = 1, onTime } = {}) {
  stop();
  URL.revokeObjectURL(audio.src);
  audio.src = URL.createObjectURL(clip.cut(start, end));
  audio.defaultPlaybackRate = audio.playbackRate = rate;

  return new Promise((resolve) => {
    const playback = {
      position: () => Math.min(start + audio.currentTime, end),
      finish(whole) {
        if (current !== playback) return;
        current = null;
        audio.pause();
        resolve(whole);
      },
    };
    const follow = () => {
      if (current !== playback) return;
      onTime?.(playback.position());
      requestAnimationFrame(follow);
    };
    current = playback;
    audio.onended = () => playback.finish(true);
    audio.onerror = () => playback.finish(false);
    audio.play().then(follow, () => playback.finish(false));
  });
}

export const stop = () => current?.finish(false);

/** Where in the clip the sound has got to, or undefined in silence. */
export const position = () => current?.position();
