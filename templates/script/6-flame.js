// Draws a differential flame graph: each box is as wide as one side's figure, and coloured by the change in it.

/** @typedef {{name: string, place: string, changed?: boolean}} FlameFunction */
/** @typedef {{function: number, values: [number, number], text: string, calls?: FlameBox[]}} FlameBox */

/** A box under this many pixels is not drawn until the reader zooms in, so that slivers do not make the graph deep and empty. */
const narrowestFlame = 6;

class FlameGraph extends HTMLElement {
  /** @type {{functions: FlameFunction[], root: FlameBox}} */
  #spec = JSON.parse(this.dataset.flame ?? "");
  /** @type {FlameBox[]} the boxes from the root to the one that fills the width */
  #zoom = [this.#spec.root];
  /** @type {Map<EventTarget | null, FlameBox[]>} the same for each box that is drawn */
  #paths = new Map();
  #flames = all(".flames", this)[0];
  #search = /** @type {HTMLInputElement} */ (all("[type=search]", this)[0]);
  #before = /** @type {HTMLInputElement} */ (all("[type=checkbox]", this)[0]);
  #zoomOut = /** @type {HTMLButtonElement} */ (all(".controls button", this)[0]);

  connectedCallback() {
    this.addEventListener("input", () => this.#draw());
    this.#zoomOut.addEventListener("click", () => this.#zoomTo([this.#spec.root]));
    this.#flames.addEventListener("click", ({ target }) => this.#zoomTo(this.#paths.get(target) ?? this.#zoom));
    this.#flames.addEventListener("keydown", ({ key }) => key === "Escape" && this.#zoomTo([this.#spec.root]));
    for (const type of ["pointerover", "focusin"]) {
      this.#flames.addEventListener(type, ({ target }) => this.#point(this.#paths.get(target) ?? this.#zoom));
    }
    this.#flames.addEventListener("pointerleave", () => this.#point(this.#zoom));
    this.#draw();
  }

  /** @param {FlameBox} box */
  #size(box) {
    return box.values[this.#before.checked ? 0 : 1];
  }

  /** @param {FlameBox} box */
  #describe(box) {
    const { name, place, changed } = this.#spec.functions[box.function];
    return [name, box.text, place, changed && "changed"].filter(Boolean).join(" · ");
  }

  /** @param {FlameBox[]} path */
  #point(path) {
    all(".pointed", this)[0].textContent = this.#describe(path[path.length - 1]);
  }

  /** @param {FlameBox[]} path */
  #zoomTo(path) {
    this.#zoom = path;
    this.#draw();
    all("button", this.#flames)[path.length - 1]?.focus({ preventScroll: true });
  }

  /** @param {FlameBox} box */
  #isFound(box) {
    const { name, place } = this.#spec.functions[box.function];
    const words = this.#search.value.toLowerCase().split(/\s+/).filter(Boolean);
    return words.length > 0 && words.every((word) => `${name} ${place}`.toLowerCase().includes(word));
  }

  /**
   * Adds up the matches, but none within another, so that recursion counts once.
   * @param {FlameBox} box
   * @returns {number}
   */
  #found(box) {
    return this.#isFound(box) ? this.#size(box) : (box.calls ?? []).reduce((sum, call) => sum + this.#found(call), 0);
  }

  /**
   * @param {FlameBox[]} path
   * @param {number} left a share of the graph's width, as is
   * @param {number} width
   */
  #addBox(path, left, width) {
    const box = path[path.length - 1];
    const { name, changed } = this.#spec.functions[box.function];
    const [[base, head], [allBase, allHead]] = [box.values, this.#spec.root.values];
    const button = document.createElement("button");
    button.type = "button";
    button.textContent = (changed ? "✎ " : "") + name;
    button.title = button.ariaLabel = this.#describe(box);
    button.classList.add(head > base ? "grew" : "shrank");
    button.classList.toggle("found", this.#isFound(box));
    button.classList.toggle("above", path.length < this.#zoom.length);
    // The colour is the box's share of the whole growth. A ratio would light up every rare function that chance moved.
    const strength = Math.min(Math.abs(head - base) / Math.abs(allHead - allBase), 1) || 0;
    button.style.cssText = `left:${100 * left}%;width:${100 * width}%;--depth:${path.length - 1};--strength:${strength}`;
    this.#paths.set(button, path);
    this.#flames.append(button);
  }

  /**
   * Draws a box with all that it calls, and returns the depth that this reaches.
   * @param {FlameBox[]} path
   * @param {number} left
   * @param {number} width
   * @returns {number}
   */
  #addCalls(path, left, width) {
    const box = path[path.length - 1];
    let depth = path.length;
    this.#addBox(path, left, width);
    for (const call of box.calls ?? []) {
      const share = (width * this.#size(call)) / this.#size(box) || 0;
      if (share * innerWidth >= narrowestFlame) depth = Math.max(depth, this.#addCalls([...path, call], left, share));
      left += share;
    }
    return depth;
  }

  #draw() {
    const { root } = this.#spec;
    const isSearched = this.#search.value.trim() !== "";
    this.#zoom = this.#zoom.filter((box) => box === root || this.#size(box) > 0);
    this.#paths.clear();
    this.#flames.replaceChildren();
    for (let depth = 1; depth < this.#zoom.length; depth++) this.#addBox(this.#zoom.slice(0, depth), 0, 1);
    this.#flames.style.setProperty("--depth", String(this.#addCalls(this.#zoom, 0, 1)));
    this.#flames.classList.toggle("searched", isSearched);
    this.#zoomOut.disabled = this.#zoom.length === 1;
    const percent = (100 * this.#found(root)) / this.#size(root) || 0;
    all("[role=status]", this)[0].textContent = !isSearched ? "" : percent > 0 ? `Matches take ${percent.toFixed(1)}%` : "No match";
    this.#point(this.#zoom);
  }
}

customElements.define("flame-graph", FlameGraph);
