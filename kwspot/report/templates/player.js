// Plays spans from decoded samples: unlike an <audio> element, a buffer stops on the very sample.
const waiting = new Map();
let context;
let playing; // {button, source}

function clipLoaded(name, base64) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  waiting.get(name)(context.decodeAudioData(bytes.buffer));
}

const clips = new Map();
function load(name) {
  if (!clips.has(name)) {
    clips.set(name, new Promise((resolve, reject) => {
      waiting.set(name, resolve);
      const script = Object.assign(document.createElement("script"), {src: `tasks/${name}.js`});
      script.onerror = reject;
      document.head.append(script);
    }));
  }
  return clips.get(name);
}

function stop() {
  playing?.source?.stop();
  playing?.playhead?.remove();
  playing?.button.classList.remove("playing");
  playing = undefined;
}

async function play(button) {
  const again = playing?.button === button;
  stop();
  if (again) return;
  context ??= new AudioContext();
  const section = button.closest("section");
  const turn = (playing = {button});
  const buffer = await load(section.dataset.clip).catch(() => {
    button.textContent = "No sound: keep this page beside its tasks folder";
  });
  if (!buffer || playing !== turn) return;

  const start = Number(button.dataset.start);
  const length = Number(button.dataset.end) - start;
  turn.source = new AudioBufferSourceNode(context, {buffer});
  turn.source.connect(context.destination);
  turn.source.onended = () => playing === turn && stop();
  turn.source.start(0, start, length);
  button.classList.add("playing");

  const {left, right, duration} = section.dataset;
  const at = (time) => ({left: `${100 * (Number(left) + ((right - left) * time) / duration)}%`});
  turn.playhead = Object.assign(document.createElement("div"), {className: "playhead"});
  section.querySelector(".plot").append(turn.playhead);
  turn.playhead.animate([at(start), at(start + length)], {duration: 1000 * length, fill: "forwards"});
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (button) play(button);
});
document.addEventListener("keydown", (event) => event.key === "Escape" && stop());
