import { execFile } from "node:child_process";
import { resolve } from "node:path";
import { withDeadline } from "../deadline.ts";
import { SignalError } from "../signal/error.ts";
import { decodeReply, encodeRequest, type Reply } from "../signal/messages.ts";
import { Turns } from "../turns.ts";

// Each uses every core.
const MOST_AT_ONCE = 2;
const MOST_REPLY_BYTES = 256 << 20;

/** Answers a request as the service would, by `warpglass signal serve --once`. All of it goes by standard input. */
export class LocalCommand {
  private readonly turns = new Turns(MOST_AT_ONCE);

  constructor(
    private readonly program: string,
    private readonly root: string,
  ) {}

  request(request: object, timeoutMs: number, signal: AbortSignal | undefined): Promise<Reply> {
    const late = () => new SignalError("timeout", `${this.program} did not finish in ${timeoutMs} ms`);
    return withDeadline(timeoutMs, late, [signal], async (deadline) =>
      decodeReply([await this.turns.run(deadline, () => this.run(encodeRequest(request), deadline))]),
    );
  }

  private run(input: string, signal: AbortSignal): Promise<Uint8Array> {
    const words = ["signal", "serve", "--once", "--root", resolve(this.root)];
    const options = { signal, killSignal: "SIGKILL", encoding: "buffer", maxBuffer: MOST_REPLY_BYTES } as const;
    return new Promise((succeed, fail) => {
      const child = execFile(this.program, words, options, (error, output, remarks) => {
        if (!error) return succeed(output);
        const why = remarks.toString().trim() || error.message;
        const code = child.pid === undefined ? "unavailable" : "failed";
        fail(new SignalError(code, `the signal service is down, and ${this.program} failed in its place: ${why}`));
      });
      // A command that ends before it has read this tells why by itself.
      child.stdin?.on("error", () => {}).end(input);
    });
  }
}
