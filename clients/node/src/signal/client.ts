import { setTimeout as sleep } from "node:timers/promises";
import { withDeadline } from "../deadline.ts";
import { Turns } from "../turns.ts";
import type * as Commands from "./commands.ts";
import type { SignalInput } from "./commands.ts";
import { Connection } from "./connection.ts";
import { hasCode, SignalError } from "./error.ts";
import { type CurveKeys, type KeyFiles, readKeys } from "./keys.ts";
import { decodeReply, encodeRequest, type Reply } from "./messages.ts";

interface Patience {
  /** For a whole call, its waiting included: 60 s unless given. */
  readonly timeoutMs?: number;
  /** How long a call goes on trying a service that cannot be reached: 2 s unless given. */
  readonly reconnectMs?: number;
}

export interface SignalClientOptions extends Patience {
  /** tcp://127.0.0.1:5555 unless given. */
  readonly address?: string;
  /** Calls at the service at once: 16 unless given. Further ones wait here. */
  readonly concurrency?: number;
  readonly keys?: KeyFiles;
}

export interface CallOptions extends Patience {
  /** Aborting also ends the work in the service. */
  readonly signal?: AbortSignal | undefined;
}

const FIRST_PAUSE_MS = 25;
const LONGEST_PAUSE_MS = 500;
// An open socket keeps Node running, so a program that forgets `close` ends this much later.
const IDLE_MS = 1000;
// Each takes three of ZeroMQ's 1,023 sockets, and one that is closed lingers for a moment.
const MOST_CONCURRENCY = 128;
// The service answers these at once, so here too they do not wait behind work.
const INSTANT_COMMANDS = ["ping", "stats", "memory", "metrics"];

/** A client of `warpglass signal serve`. It connects when it is called, and again whenever it must. */
export class SignalClient {
  readonly address: string;
  readonly timeoutMs: number;
  private readonly reconnectMs: number;
  private readonly keys: CurveKeys | undefined;
  private readonly workTurns: Turns;
  private readonly instantTurns = new Turns(2);
  /** With the timers that close them. */
  private readonly idle = new Map<Connection, ReturnType<typeof setTimeout>>();
  private readonly closing = new AbortController();

  constructor({ address, timeoutMs, reconnectMs, concurrency = 16, keys }: SignalClientOptions = {}) {
    if (!Number.isInteger(concurrency) || concurrency < 1 || concurrency > MOST_CONCURRENCY) {
      throw new RangeError(`concurrency must be a whole number from 1 to ${MOST_CONCURRENCY}, not ${concurrency}`);
    }
    this.address = address ?? "tcp://127.0.0.1:5555";
    this.timeoutMs = timeoutMs ?? 60_000;
    this.reconnectMs = reconnectMs ?? 2000;
    this.keys = keys && readKeys(keys);
    this.workTurns = new Turns(concurrency);
  }

  ping(options?: CallOptions): Promise<Commands.Pong> {
    return this.request({ command: "ping" }, [], options);
  }

  stats(options?: CallOptions): Promise<Commands.ServiceStats> {
    return this.request({ command: "stats" }, [], options);
  }

  memory(options?: CallOptions): Promise<Commands.ServiceMemory> {
    return this.request({ command: "memory" }, [], options);
  }

  async cleanup(options?: CallOptions): Promise<void> {
    await this.request({ command: "cleanup" }, [], options);
  }

  psd(samples: SignalInput, params?: Commands.PsdParams, options?: CallOptions): Promise<Commands.Psd> {
    return this.compute("psd", samples, params, options);
  }

  spectrogram(
    samples: SignalInput,
    params?: Commands.SpectrogramParams,
    options?: CallOptions,
  ): Promise<Commands.Plane<"spectrogram">> {
    return this.compute("spectrogram", samples, params, options);
  }

  wvd(samples: SignalInput, params?: Commands.WvdParams, options?: CallOptions): Promise<Commands.Plane<"wvd">> {
    return this.compute("wvd", samples, params, options);
  }

  cwd(samples: SignalInput, params?: Commands.CwdParams, options?: CallOptions): Promise<Commands.Plane<"cwd">> {
    return this.compute("cwd", samples, params, options);
  }

  fam(samples: SignalInput, params?: Commands.FamParams, options?: CallOptions): Promise<Commands.Fam> {
    return this.compute("fam", samples, params, options);
  }

  rfDNA(samples: SignalInput, params?: Commands.RfDnaParams, options?: CallOptions): Promise<Commands.RfDna> {
    return this.compute("rf_dna", samples, params, options);
  }

  cumulants(
    samples: SignalInput,
    params?: Commands.CumulantsParams,
    options?: CallOptions,
  ): Promise<Commands.Cumulants> {
    return this.compute("cumulants", samples, params, options);
  }

  scan(samples: SignalInput, params?: Commands.ScanParams, options?: CallOptions): Promise<Commands.Scan> {
    return this.compute("scan", samples, params, options);
  }

  /** Any request of the protocol. `frames` follow its JSON, from number 1, and those of the reply become typed arrays. */
  async request<Result = Reply>(
    request: { readonly command: string; readonly [key: string]: unknown },
    frames: readonly ArrayBufferView[] = [],
    { signal, timeoutMs = this.timeoutMs, reconnectMs = this.reconnectMs }: CallOptions = {},
  ): Promise<Result> {
    const bytes = frames.map(({ buffer, byteOffset, byteLength }) => Buffer.from(buffer, byteOffset, byteLength));
    const message = [encodeRequest(request), ...bytes];
    const turns = INSTANT_COMMANDS.includes(request.command) ? this.instantTurns : this.workTurns;
    let setback = "";
    const late = () =>
      new SignalError("timeout", `${request.command} got no answer from ${this.address} in ${timeoutMs} ms${setback}`);

    return withDeadline(timeoutMs, late, [signal, this.closing.signal], async (deadline) => {
      let downSinceMs: number | undefined;
      for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS)) {
        try {
          return decodeReply(await turns.run(deadline, () => this.exchange(message, deadline))) as Result;
        } catch (error) {
          // Every command may be repeated. The time is not counted anew, or one that ends the service would for ever.
          if (hasCode(error, "unavailable")) {
            downSinceMs ??= performance.now();
            if (performance.now() - downSinceMs >= reconnectMs) throw error;
          } else if (!hasCode(error, "busy")) throw error;
          setback = `; meanwhile, ${error.message}`;
        }
        await sleep(pauseMs, undefined, { signal: deadline });
      }
    });
  }

  /** Open calls fail with the code `closed`. */
  close(): void {
    this.closing.abort(new SignalError("closed", "the client is closed"));
    for (const connection of this.idle.keys()) this.wake(connection).close();
  }

  private async compute<Result>(command: string, samples: SignalInput, params?: object, options?: CallOptions) {
    const request = { command, params, binary: true };
    if (samples instanceof Float32Array) return this.request<Result>(request, [samples], options);
    if ("capture" in samples) return this.request<Result>({ ...request, capture: samples.capture }, [], options);
    if (!ArrayBuffer.isView(samples.data)) {
      throw new SignalError("invalid", "samples must be a Float32Array of I and Q, { data, format } or { capture }");
    }
    return this.request<Result>({ ...request, iq: { frame: 1, format: samples.format } }, [samples.data], options);
  }

  private async exchange(message: readonly (string | Uint8Array)[], signal: AbortSignal): Promise<Uint8Array[]> {
    const spare = [...this.idle.keys()].findLast((connection) => !connection.isClosed);
    const connection = spare ? this.wake(spare) : new Connection(this.address, this.keys);
    const reply = await connection.exchange(message, signal);
    const timer = setTimeout(() => this.wake(connection).close(), this.closing.signal.aborted ? 0 : IDLE_MS);
    this.idle.set(connection, timer);
    return reply;
  }

  private wake(connection: Connection): Connection {
    clearTimeout(this.idle.get(connection));
    this.idle.delete(connection);
    return connection;
  }
}
