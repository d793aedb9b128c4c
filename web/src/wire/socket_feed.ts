import { Feed, FeedError } from "./feed.ts";
import { decodeMessage, type Message } from "./frames.ts";
import type { CatalogUpdate, Hello, Notices, Requests, Subscription } from "./types.ts";

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 3000;
const PING_MS = 2000;
// A link that has died without a word is given up after so many pings.
const FIRST_PATIENCE = 4;
// The server works on no more for one viewer.
const MOST_ASKED = 16;

export interface Socket {
  send(text: string): void;
  close(): void;
}

/** How a browser, or Node, reaches the server. */
export interface Dialer {
  open(onMessage: (data: string | Uint8Array) => void, onClose: () => void): Socket;
  /** What the server said, if it was the token or the address that failed the last socket. */
  refusal(): Promise<string | null>;
}

interface Question {
  readonly type: string;
  readonly ask: object;
  readonly resolve: (answer: never) => void;
  readonly reject: (error: unknown) => void;
  isSent: boolean;
}

const noConnection = () => new FeedError("disconnected", "There is no connection to warpglass.");

/** A feed from a server. It reconnects by itself, and goes on from the last rows that it got. */
export class SocketFeed extends Feed {
  private socket: Socket | null = null;
  private subscription: Subscription | null = null;
  private readonly questions = new Map<number, Question>();
  private nextId = 1;
  private sequence: number | null = null;
  private pauseMs = FIRST_PAUSE_MS;
  private unansweredPings = 0;
  private patience = FIRST_PATIENCE;
  private hasEnded = false;
  private retry: ReturnType<typeof setTimeout> | undefined;
  private readonly pinger = setInterval(() => this.ping(), PING_MS);

  constructor(private readonly dialer: Dialer) {
    super();
    this.connect();
  }

  /** Aborting gives up the answer. The server still does the work. */
  ask<Type extends keyof Requests>(
    type: Type,
    ask: Requests[Type]["ask"],
    { signal }: { readonly signal?: AbortSignal | undefined } = {},
  ): Promise<Requests[Type]["answer"]> {
    const id = this.nextId++;
    const abort = (): void => {
      this.questions.get(id)?.reject(signal?.reason);
      this.questions.delete(id);
      this.sendQuestions();
    };
    const answer = new Promise<Requests[Type]["answer"]>((resolve, reject) => {
      signal?.throwIfAborted();
      if (this.isOver) throw noConnection();
      signal?.addEventListener("abort", abort);
      this.questions.set(id, { type, ask, resolve, reject, isSent: false });
      this.sendQuestions();
    });
    return signal ? answer.finally(() => signal.removeEventListener("abort", abort)) : answer;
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
    const socket = this.dialer.open(
      (data) => this.socket === socket && this.receive(decodeMessage(data)),
      () => this.socket === socket && void this.recover(),
    );
    this.socket = socket;
    this.unansweredPings = 0;
  }

  private hangUp(): void {
    const socket = this.socket;
    this.socket = null;
    socket?.close();
  }

  private stop(connection: Notices["connection"]): void {
    if (this.isOver) return;
    this.hangUp();
    clearInterval(this.pinger);
    clearTimeout(this.retry);
    this.become(connection);
    for (const { reject } of this.questions.values()) reject(noConnection());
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
    const why = wasOpen ? null : await this.dialer.refusal();
    if (this.isOver) return;
    if (why) return this.stop({ state: "refused", why });
    this.retry = setTimeout(() => this.connect(), this.pauseMs);
    this.pauseMs = Math.min(2 * this.pauseMs, LONGEST_PAUSE_MS);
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
    const isResumed = hello.session === this.hello?.session;
    if (!isResumed) {
      this.catalog.clear();
      this.sequence = null;
    }
    this.hello = hello;
    this.pauseMs = FIRST_PAUSE_MS;
    this.become({ state: "open" });
    if (this.subscription) this.send({ type: "subscribe", ...this.subscription, after: this.sequence ?? undefined });
    this.tell("hello", hello);
    // The connection broke before its first rows, so the server cannot know where to go on from.
    if (isResumed && hello.is_live && this.subscription && this.sequence === null) this.tell("gap", hello.extent);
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
