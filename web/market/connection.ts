// The socket of one chart, which comes back by itself after a break. docs/markets.md gives the messages.

export interface Hello {
  readonly type: "hello";
  readonly title: string;
  readonly theme: string;
  readonly last: number;
  readonly indicators: readonly string[];
}

/** The plot's edges, in CSS pixels and in candles. */
export interface Layout {
  readonly type: "layout";
  readonly left: number;
  readonly width: number;
  readonly from: number;
  readonly to: number;
  readonly candles: number;
}

export type Parameters = Partial<Record<"size" | "theme" | "last" | "range" | "indicators" | "crosshair", string>>;

export interface Handlers {
  readonly hello: (hello: Hello) => void;
  readonly layout: (layout: Layout) => void;
  readonly frame: (picture: ImageBitmap) => void;
  /** Null when all is well again. */
  readonly trouble: (text: string | null) => void;
}

const FRAMES_IN_FLIGHT = 6;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 8000;

export class Connection {
  readonly #address: URL;
  readonly #handlers: Handlers;
  #parameters: Parameters;
  #socket: WebSocket | undefined;
  #drawn: Promise<void> = Promise.resolve();
  #retryMs = FIRST_RETRY_MS;
  #timer: number | undefined;

  constructor(address: URL, parameters: Parameters, handlers: Handlers) {
    this.#address = address;
    this.#parameters = parameters;
    this.#handlers = handlers;
    this.#open();
  }

  /** All that has been asked for, as a query that gives the same picture. */
  get query(): URLSearchParams {
    const { crosshair: _, ...lasting } = this.#parameters;
    return new URLSearchParams(lasting);
  }

  change(changes: Parameters): void {
    const { last, range, ...rest } = this.#parameters;
    const movesView = changes.last !== undefined || changes.range !== undefined;
    this.#parameters = { ...(movesView ? rest : this.#parameters), ...changes };
    this.#send(String(new URLSearchParams(changes)));
  }

  close(): void {
    clearTimeout(this.#timer);
    if (!this.#socket) return;
    this.#socket.onclose = this.#socket.onmessage = null;
    this.#socket.close();
  }

  #send(text: string): void {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(text);
  }

  #open(): void {
    const address = new URL(this.#address);
    address.protocol = address.protocol.replace("http", "ws");
    address.searchParams.set("window", String(FRAMES_IN_FLIGHT));
    for (const [name, value] of this.query) address.searchParams.set(name, value);
    const socket = new WebSocket(address);
    this.#socket = socket;
    // Something may have changed while it was connecting.
    socket.onopen = () => this.#send(String(this.query));
    socket.onmessage = ({ data }: MessageEvent<Blob | string>) => {
      if (typeof data === "string") this.#read(JSON.parse(data));
      else this.#draw(data);
    };
    socket.onclose = ({ reason }) => {
      this.#drawn = this.#drawn.then(() => this.#handlers.trouble(reason || "No connection to the chart's server"));
      this.#timer = setTimeout(() => this.#open(), this.#retryMs);
      this.#retryMs = Math.min(2 * this.#retryMs, LONGEST_RETRY_MS);
    };
  }

  #read(message: Hello | Layout | { readonly type: "error"; readonly message: string }): void {
    if (message.type === "hello") this.#handlers.hello(message);
    if (message.type === "layout") this.#handlers.layout(message);
    if (message.type === "error") this.#handlers.trouble(message.message);
  }

  // Frames are decoded side by side, and drawn in their order.
  #draw(bytes: Blob): void {
    this.#retryMs = FIRST_RETRY_MS;
    const decoded = createImageBitmap(bytes).catch(() => null);
    this.#drawn = this.#drawn.then(async () => {
      const picture = await decoded;
      if (picture) this.#handlers.frame(picture);
      this.#handlers.trouble(picture ? null : "This browser cannot show the picture");
      this.#send("ack");
    });
  }
}
