// What this browser remembers of a worker's run, so that a reload loses nothing.

export class Saved {
  #name;
  values = {};

  constructor(name) {
    this.#name = name;
    try {
      this.values = JSON.parse(localStorage.getItem(name)) ?? {};
    } catch {
      // Storage is blocked. After a reload the worker joins again and carries on.
    }
  }

  update(changes) {
    this.replace({ ...this.values, ...changes });
  }

  replace(values) {
    this.values = values;
    try {
      localStorage.setItem(this.#name, JSON.stringify(values));
    } catch {
      // As above.
    }
  }
}
