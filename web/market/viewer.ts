import { Connection, type Hello, type Layout, type Parameters } from "./connection.ts";
import { listenForGestures } from "./gestures.ts";
import { panned, type Span, zoomed, zoomedLength } from "./span.ts";

const SHORTEST_SIDE = 16;
const LONGEST_SIDE = 8000;

/** Fills an element with a chart that the server draws. */
export class Viewer {
  readonly #host: HTMLElement;
  readonly #canvas = document.createElement("canvas");
  readonly #notice = document.createElement("div");
  readonly #connection: Connection;
  readonly #sizes = new ResizeObserver(() => this.#resize());
  readonly #ended = new AbortController();
  #layout: Layout | undefined;
  #firstLast: number | undefined;
  /** The candles that it is held on or, while it follows the newest, how many it shows: 0 is all. */
  #view: Span | number = 0;
  #frames = 0;

  constructor(host: HTMLElement, address: URL, parameters: Parameters, onHello?: (hello: Hello) => void) {
    this.#host = host;
    this.#addElements();
    const context = this.#canvas.getContext("2d", { alpha: false });
    this.#connection = new Connection(
      address,
      { ...parameters, size: this.#size() },
      {
        hello: (hello) => {
          if (this.#firstLast === undefined) this.#view = this.#firstLast = hello.last;
          this.#canvas.ariaLabel = `Chart of ${hello.title || "prices"}`;
          onHello?.(hello);
        },
        layout: (layout) => {
          this.#layout = layout;
          Object.assign(this.#canvas.dataset, layout);
        },
        frame: (picture) => {
          if (this.#canvas.width !== picture.width) this.#canvas.width = picture.width;
          if (this.#canvas.height !== picture.height) this.#canvas.height = picture.height;
          context?.drawImage(picture, 0, 0);
          picture.close();
          this.#canvas.dataset.frames = String(++this.#frames);
        },
        trouble: (text) => {
          this.#notice.textContent = text;
          this.#notice.hidden = text === null;
          this.#canvas.style.opacity = text === null ? "1" : "0.45";
        },
      },
    );
    listenForGestures(this.#canvas, {
      pan: (pixels) => this.#pan(pixels),
      zoom: (factor, x) => this.#zoom(factor, x),
      point: (at) => this.change({ crosshair: at ? `${at.x},${at.y}` : "" }),
      reset: () => this.showLatest(),
    });
    this.#sizes.observe(host);
    // Zooming the page changes the pixel ratio, and perhaps not the element's size.
    addEventListener("resize", () => this.#resize(), { signal: this.#ended.signal });
  }

  get query(): URLSearchParams {
    return this.#connection.query;
  }

  change(changes: Parameters): void {
    this.#connection.change(changes);
  }

  /** Follows the newest `last` candles, and returns to that after a double click. */
  startFrom(last: number): void {
    this.#firstLast = last;
    this.showLatest();
  }

  showLatest(): void {
    this.#show(this.#firstLast ?? 0);
  }

  close(): void {
    this.#ended.abort();
    this.#sizes.disconnect();
    this.#connection.close();
    this.#canvas.remove();
    this.#notice.remove();
  }

  #addElements(): void {
    if (getComputedStyle(this.#host).position === "static") this.#host.style.position = "relative";
    Object.assign(this.#canvas, { tabIndex: 0, role: "img" });
    this.#canvas.style.cssText =
      "position:absolute;inset:0;width:100%;height:100%;opacity:0;cursor:crosshair;touch-action:pan-y;outline-offset:-2px";
    Object.assign(this.#notice, { hidden: true, role: "status" });
    this.#notice.style.cssText =
      "position:absolute;top:50%;left:50%;translate:-50% -50%;padding:8px 14px;border-radius:4px;" +
      "background:#f0b44c;color:#161a25;font:14px system-ui,sans-serif";
    this.#host.append(this.#canvas, this.#notice);
  }

  #size(): string {
    const side = (pixels: number): number => Math.max(2 * SHORTEST_SIDE, Math.min(pixels, LONGEST_SIDE));
    const [width, height] = [side(this.#host.clientWidth), side(this.#host.clientHeight)];
    const ratio = Math.max(0.5, Math.min(devicePixelRatio, 4, LONGEST_SIDE / Math.max(width, height)));
    return `${width}x${height}@${Math.floor(1000 * ratio) / 1000}`;
  }

  #resize(): void {
    this.change({ size: this.#size() });
  }

  #show(view: Span | number): void {
    this.#view = view;
    this.change(typeof view === "number" ? { last: String(view) } : { range: `${view.from},${view.to}` });
  }

  #pan(pixels: number): void {
    const layout = this.#layout;
    if (!layout || layout.candles === 0) return;
    const span = typeof this.#view === "number" ? layout : this.#view;
    const length = span.to - span.from;
    const moved = panned(span, (-pixels * length) / layout.width, layout.candles);
    // Panning on past the newest candle follows it again.
    const isAtNewest = pixels < 0 && moved.to >= layout.candles;
    if (!isAtNewest) this.#show(moved);
    else if (typeof this.#view !== "number") this.#show(Math.round(length));
  }

  #zoom(factor: number, x: number): void {
    const layout = this.#layout;
    if (!layout || layout.candles === 0) return;
    const share = Math.max(0, Math.min((x - layout.left) / layout.width, 1));
    if (typeof this.#view === "number" && this.#view > 0) this.#show(zoomedLength(this.#view, factor, layout.candles));
    else this.#show(zoomed(typeof this.#view === "number" ? layout : this.#view, factor, share, layout.candles));
  }
}
