// A clip's samples. The server sends every clip as mono 16-bit WAV with a plain 44-byte header.

const HEADER_BYTES = 44;
// Silence after a cut, so that no browser swallows its last samples when it stops or slows down.
const TAIL_SECONDS = 0.12;
const COLUMN_SECONDS = 0.004;

export class Clip {
  constructor(wav) {
    this.header = wav.slice(0, HEADER_BYTES);
    this.rate = new DataView(wav).getUint32(24, true);
    this.samples = new Int16Array(wav, HEADER_BYTES);
    this.duration = this.samples.length / this.rate;
  }

  /** A WAV file of just this stretch. Playing it cannot run past `end`, as a timer would. */
  cut(start, end) {
    const part = this.samples.subarray(Math.round(start * this.rate), Math.round(end * this.rate));
    const tail = new Int16Array(Math.round(TAIL_SECONDS * this.rate));
    const bytes = part.byteLength + tail.byteLength;
    const header = new DataView(this.header.slice(0));
    header.setUint32(4, bytes + HEADER_BYTES - 8, true);
    header.setUint32(40, bytes, true);
    return new Blob([header, part, tail], { type: "audio/wav" });
  }

  /** The waveform as an SVG path: x in seconds, y from -1 to 1. */
  outline() {
    const width = Math.round(COLUMN_SECONDS * this.rate);
    const peaks = [];
    for (let from = 0; from < this.samples.length; from += width) {
      const column = this.samples.subarray(from, from + width);
      peaks.push(column.reduce((peak, sample) => Math.max(peak, Math.abs(sample)), 0));
    }
    const loudest = peaks.reduce((a, b) => Math.max(a, b), 1);
    const side = (sign) =>
      peaks.map((peak, index) => {
        // The power lifts quiet consonants, where words often begin and end, into view.
        const height = Math.max((peak / loudest) ** 0.7, 0.008);
        return `${((index + 0.5) * width) / this.rate},${(sign * height).toFixed(3)}`;
      });
    return `M${[...side(1), ...side(-1).reverse()].join(" ")}Z`;
  }
}
