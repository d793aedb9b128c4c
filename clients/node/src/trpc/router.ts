import { TRPCError, type TRPCProcedureBuilder, type TRPCUnsetMarker as Unset } from "@trpc/server";
import { SignalClient } from "../signal/client.ts";
import type { Capture, Cumulants, Fam, Plane, Psd, RfDna } from "../signal/commands.ts";
import { hasCode, SignalError, type SignalErrorCode } from "../signal/error.ts";
import { INPUTS } from "./inputs.ts";
import { type CamelKeys, camelKeys, snakeKeys } from "./key_case.ts";
import { LocalCommand } from "./local_command.ts";

export type CaptureId = string | number;
/** A path, from the root or absolute, with whatever the file does not say of itself. Null or undefined for none. */
export type ResolvedCapture = string | Omit<Capture, "start" | "length"> | null | undefined;

export interface SignalRouterOptions<Context, Meta, Overrides> {
  /** Every procedure is built on it, so its middleware guards them all. */
  readonly procedure: TRPCProcedureBuilder<Context, Meta, Overrides, Unset, Unset, Unset, Unset, false>;
  /** The folder that holds the captures here, as `--root` does for the service. */
  readonly root: string;
  readonly resolveCapture: (
    id: CaptureId,
    context: NoInfer<Omit<Context, keyof Overrides> & Overrides>,
  ) => ResolvedCapture | Promise<ResolvedCapture>;
  /** One for tcp://127.0.0.1:5555 unless given. */
  readonly client?: SignalClient;
  /** The executable that stands in when the service is down: `warpglass` in PATH unless given, and none for false. */
  readonly fallback?: string | false;
}

export type Analysis<Reply> = CamelKeys<Reply> & { readonly answeredBy: "service" | "command" };

interface Call {
  readonly input: { readonly captureId: CaptureId; readonly startSample: number; readonly numSamples: number };
  readonly ctx: unknown;
  readonly signal: AbortSignal | undefined;
}

const STATUS_PATIENCE_MS = 5000;

const TRPC_CODES: Partial<Record<SignalErrorCode, TRPCError["code"]>> = {
  invalid: "BAD_REQUEST",
  timeout: "TIMEOUT",
  unavailable: "SERVICE_UNAVAILABLE",
  closed: "SERVICE_UNAVAILABLE",
};

function rethrow(error: unknown): never {
  if (!(error instanceof SignalError)) throw error;
  throw new TRPCError({ code: TRPC_CODES[error.code] ?? "INTERNAL_SERVER_ERROR", cause: error });
}

/** Procedures to mount: `t.router({ signal: signalRouter({ procedure: t.procedure, root, resolveCapture }) })`. */
export function signalRouter<Context, Meta, Overrides>(options: SignalRouterOptions<Context, Meta, Overrides>) {
  const { procedure, root, resolveCapture, client = new SignalClient(), fallback = "warpglass" } = options;
  const local = fallback === false ? null : new LocalCommand(fallback, root);

  // Replies come as decimals, which are shorter in tRPC's JSON than 32-bit floats made doubles would be.
  async function answer(request: { readonly command: string }, signal: AbortSignal | undefined) {
    try {
      const reply = await client.request(request, [], { signal, ...(local && { reconnectMs: 0 }) });
      return { ...reply, answered_by: "service" };
    } catch (error) {
      if (!local || !hasCode(error, "unavailable")) throw error;
      return { ...(await local.request(request, client.timeoutMs, signal)), answered_by: "command" };
    }
  }

  const analyse =
    <Reply>(command: string) =>
    async ({ input: { captureId, startSample, numSamples, ...params }, ctx, signal }: Call) => {
      const found = await resolveCapture(captureId, ctx as Parameters<typeof resolveCapture>[1]);
      if (!found) throw new TRPCError({ code: "NOT_FOUND", message: `there is no capture ${captureId}` });
      const capture = {
        ...(typeof found === "string" ? { path: found } : found),
        start: startSample,
        length: numSamples,
      };
      const request = { command, capture, params: snakeKeys(params) };
      return camelKeys(await answer(request, signal).catch(rethrow)) as unknown as Analysis<Reply>;
    };

  return {
    status: procedure.query(async ({ signal }) => {
      const patience = { signal, reconnectMs: 0, timeoutMs: STATUS_PATIENCE_MS };
      try {
        const [stats, memory] = await Promise.all([client.stats(patience), client.memory(patience)]);
        return { connected: true as const, ...camelKeys({ stats, memory }) };
      } catch (error) {
        if (!(error instanceof SignalError)) throw error;
        return { connected: false as const, error: error.message };
      }
    }),
    psd: procedure.input(INPUTS.psd).mutation(analyse<Psd<number[]>>("psd")),
    wvd: procedure.input(INPUTS.wvd).mutation(analyse<Plane<"wvd", number[], number[]>>("wvd")),
    cwd: procedure.input(INPUTS.cwd).mutation(analyse<Plane<"cwd", number[], number[]>>("cwd")),
    fam: procedure.input(INPUTS.fam).mutation(analyse<Fam<number[], number[]>>("fam")),
    rfDNA: procedure.input(INPUTS.rfDNA).mutation(analyse<RfDna<number[]>>("rf_dna")),
    cumulants: procedure.input(INPUTS.cumulants).mutation(analyse<Cumulants>("cumulants")),
    cleanup: procedure.mutation(async ({ signal }) => {
      try {
        await client.cleanup({ signal, reconnectMs: 0 });
        return { connected: true };
      } catch (error) {
        // A service that is down holds no memory, and nor does a command that has ended.
        return hasCode(error, "unavailable") ? { connected: false } : rethrow(error);
      }
    }),
  };
}
