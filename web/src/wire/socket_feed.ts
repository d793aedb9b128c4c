import { Feed, FeedError } from "./feed";
import { decodeFrame, type Message } from "./frames";
import { type CatalogUpdate, type Hello, type Notices, PROTOCOL, type Requests, type Subscription } from "./types";

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 3000;
const PING_MS = 2000;
// A link that has died without a word is given up after so many pings.
const FIRST_PATIENCE = 4;
// The server works on no more for one viewer.
const MOST_ASKED = 16;

interface Question {
  readonly type: string;
  readonly ask: object;
  readonly resolve: (answer: never) => void;
  readonly reject: (error: FeedError) => void;
  isSent: boolean;
}

/** A feed from a server. It reconnects by itself, and goes on from the last rows that it got. */
export class SocketFeed extends Feed {
  private socket: WebSocket | null = null;
  private subscription: Subscription | null = null;
  private readonly questions = new Map<number, Question>();
  private nextId = 1;
  private sequence: number | null = null;
  private pauseMs = FIRST_PAUSE_MS;
  private unansweredPings = 0;
  private patience = FIRST_PATIENCE;
  private hasEnded = false;
  private readonly pinger = setInterval(() => this.ping(), PING_MS);

  /** `address` is the http or https address of the server's `ws` route. */
  constructor(private readonly address: URL) {
    super();
    this.connect();
  }

  ask<Type extends keyof Requests>(type: Type, ask: Requests[Type]["ask"]): Promise<Requests[Type]["answer"]> {
    return new Promise((resolve, reject) => {
      if (this.isOver) return reject(new FeedError("disconnected", "There is no connection to warpglass."));
      this.questions.set(this.nextId++, { type, ask, resolve, reject, isSent: false });
      this.sendQuestions();
    });
  }

  subscribe(subscription: Subscription): void {
    this.subscription = subscription;
    if (this.connection.state === "open") this.send({ type: "subscribe", ...subscription });
  }

  close(): void {
    this.stop({ state: "closed" });
  }

  private get isOver(): boolean {
    return this.connection.state === "closed" || this.connection.state === "refused";
  }

  private connect(): void {
    if (this.isOver) return;
    const address = new URL(this.address);
    address.protocol = address.protocol.replace("http", "ws");
    const socket = new WebSocket(address, PROTOCOL);
    socket.binaryType = "arraybuffer";
    socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) =>
      this.receive(typeof data === "string" ? (JSON.parse(data) as Message) : decodeFrame(new Uint8Array(data)));
    socket.onclose = () => void this.recover();
    this.socket = socket;
    this.unansweredPings = 0;
  }

  private hangUp(): void {
    if (!this.socket) return;
    this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
    this.socket = null;
  }

  private stop(connection: Notices["connection"]): void {
    this.hangUp();
    clearInterval(this.pinger);
    this.become(connection);
    for (const { reject } of this.questions.values()) {
      reject(new FeedError("disconnected", "There is no connection to warpglass."));
    }
    this.questions.clear();
  }

  private async recover(): Promise<void> {
    const wasOpen = this.connection.state === "open";
    this.hangUp();
    if (this.hasEnded) return this.close();
    for (const [id, question] of this.questions) {
      // It may have been carried out, and a second `step` would be one too many.
      if (question.isSent && question.type === "debug") {
        this.questions.delete(id);
        question.reject(new FeedError("disconnected", "The connection broke before the answer came."));
      }
      question.isSent = false;
    }
    if (wasOpen) this.become({ state: "reconnecting" });
    const why = wasOpen ? null : await this.refusal();
    if (this.isOver) return;
    if (why) return this.stop({ state: "refused", why });
    setTimeout(() => this.connect(), this.pauseMs);
    this.pauseMs = Math.min(2 * this.pauseMs, LONGEST_PAUSE_MS);
  }

  // A browser keeps to itself why a handshake failed, so ask again in plain HTTP. With POST it sends the Origin too.
  private async refusal(): Promise<string | null> {
    try {
      const response = await fetch(this.address, { method: "POST", signal: AbortSignal.timeout(LONGEST_PAUSE_MS) });
      return response.status === 401 || response.status === 403 ? await response.text() : null;
    } catch {
      return null;
    }
  }

  private ping(): void {
    if (!this.socket) return;
    if (++this.unansweredPings > this.patience) {
      // It may only be so slow that one answer takes this long.
      this.patience *= 2;
      void this.recover();
    } else if (this.connection.state === "open") this.send({ type: "ping" });
  }

  private send(message: object): void {
    this.socket?.send(JSON.stringify(message));
  }

  private sendQuestions(): void {
    if (this.connection.state !== "open") return;
    let asked = 0;
    for (const [id, question] of this.questions) {
      // Commands jump the queue, so that `continue` never waits for a report.
      if (question.type !== "debug" && ++asked > MOST_ASKED) continue;
      if (!question.isSent) this.send({ ...question.ask, type: question.type, id });
      question.isSent = true;
    }
  }

  private greet(hello: Hello): void {
    if (hello.session !== this.hello?.session) {
      this.catalog.clear();
      this.sequence = null;
    }
    this.hello = hello;
    this.pauseMs = FIRST_PAUSE_MS;
    this.become({ state: "open" });
    if (this.subscription) this.send({ type: "subscribe", ...this.subscription, after: this.sequence ?? undefined });
    this.tell("hello", hello);
    this.sendQuestions();
  }

  private settle(message: Message): void {
    const question = this.questions.get(message.id as number);
    if (!question) return;
    if (message.code === "busy") {
      setTimeout(() => {
        question.isSent = false;
        this.sendQuestions();
      }, FIRST_PAUSE_MS);
      return;
    }
    this.questions.delete(message.id as number);
    if (message.type === "answer") question.resolve(message as never);
    else question.reject(new FeedError(message.code as string, message.message as string));
    this.sendQuestions();
  }

  private receive(message: Message): void {
    this.unansweredPings = 0;
    if (message.type !== "answer" && typeof message.sequence === "number") this.sequence = message.sequence;
    if (message.type === "catalog") this.catalog.apply(message as CatalogUpdate);
    if (message.type === "ended") this.hasEnded = true;
    if (message.type === "hello") this.greet(message as unknown as Hello);
    else if (typeof message.id === "number") this.settle(message);
    else this.tell(message.type as keyof Notices, message as never);
  }
}
