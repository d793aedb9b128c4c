// The debug channel: what the page may ask of the recorder, and the state that the recorder answers with.
// docs/breakpoints.md gives the meaning. Times are nanoseconds from the feed's origin. All names are text from
// programs and users.

export type BreakAction = "mark" | "save" | "hold";
/** "auto" leaves it to the recorder, which may trace in windows. Attach is "on", and detach "off". */
export type TracingChoice = "auto" | "on" | "off";
export type SourceName = "trace" | "training" | "stacks" | "counters" | "sensors" | "process";

/** Sent as `feed.ask("debug", { command })`. The read-only token is refused every one. */
export type DebugRequest =
  | { readonly type: "set_tracing"; readonly pid: number; readonly tracing: TracingChoice }
  | { readonly type: "set_source"; readonly source: SourceName; readonly on: boolean }
  /** Without a pid it applies to every program. */
  | { readonly type: "add_breakpoint"; readonly rule: string; readonly action: BreakAction; readonly pid?: number }
  | { readonly type: "enable_breakpoint"; readonly breakpoint: number; readonly on: boolean }
  | { readonly type: "remove_breakpoint"; readonly breakpoint: number }
  | { readonly type: "hold"; readonly pid: number }
  /** Lets `count` launches or marks through, 1 unless given, and holds again. */
  | { readonly type: "step"; readonly pid: number; readonly count?: number }
  /** Without a pid, every held program. */
  | { readonly type: "continue"; readonly pid?: number }
  /** Fills `probe.devices`. Send it when the launch form opens. */
  | { readonly type: "find_devices" }
  | { readonly type: "launch"; readonly device: string; readonly kernel: string; readonly size: number };

export type DebugResult =
  { readonly ok: true } | { readonly ok: false; readonly message: string; readonly fix: string };

/** The event of the debug channel. Sent whole on subscribing, and again at each change, at most ten times a second. */
export interface DebugState {
  readonly programs: readonly Program[];
  readonly sources: readonly SourceSwitch[];
  readonly breakpoints: readonly Breakpoint[];
  /** The latest 50, newest first. */
  readonly hits: readonly Hit[];
  readonly holds: readonly Hold[];
  readonly probe: Probe;
  /** What a rule may name. */
  readonly fields: readonly RuleField[];
}

export interface Program {
  readonly pid: number;
  readonly command: string;
  readonly tracing: TracingChoice;
  /** Whether it is traced at this moment. */
  readonly is_traced: boolean;
}

export interface SourceSwitch {
  readonly source: SourceName;
  readonly title: string;
  readonly on: boolean;
}

export interface Breakpoint {
  readonly id: number;
  readonly rule: string;
  readonly action: BreakAction;
  readonly pid: number | null;
  readonly on: boolean;
  readonly hits: number;
  /** Names in the rule that nothing has given a value yet, each with what would. */
  readonly waiting_for: readonly { readonly name: string; readonly fix: string }[];
}

export interface Hit {
  readonly breakpoint: number;
  readonly rule: string;
  readonly action: BreakAction;
  readonly time_ns: number;
  /** Null for a rule on a device's sensors. */
  readonly pid: number | null;
  /** The values that made the rule true: "kernel sgemm_128x64, duration 6.20 ms". */
  readonly summary: string;
  /** For "save": the file, once it is written. */
  readonly recording: string | null;
  /** Why the action could not be taken. */
  readonly failure: string | null;
}

export interface Hold {
  readonly pid: number;
  readonly command: string;
  /** "stopping" until the program comes to its next launch or mark, also after a step. */
  readonly state: "stopping" | "held";
  /** Null when the page asked for the hold. */
  readonly hit: Hit | null;
  /** A sentence to show: how far past its cause the program stopped, or why it has not. */
  readonly note: string;
  /** When it stopped, the thread, and the call that has not yet been made. Null while stopping. */
  readonly time_ns: number | null;
  readonly thread: number | null;
  readonly before: string | null;
  /** Innermost first. It comes a moment after the stop. */
  readonly stack: readonly Frame[];
  /** Why the stack is empty. */
  readonly stack_absent: string | null;
  /** The latest 16, newest first. */
  readonly kernels: readonly RecentKernel[];
  /** What was allocated while the program was recorded, and is not yet freed. */
  readonly memory: readonly HeldMemory[];
  /** The latest that the program logged: step, loss and so on. */
  readonly values: readonly { readonly name: string; readonly value: number }[];
  /** The command that steps inside the hit's kernel, or else the latest. Null unless that is a CUDA kernel. */
  readonly cuda_gdb: string | null;
}

export interface Frame {
  readonly function: string;
  readonly file: string | null;
  readonly line: number | null;
}

export interface RecentKernel {
  readonly name: string;
  readonly start_ns: number;
  readonly duration_ns: number;
  readonly device: number;
  readonly stream: number;
  readonly grid: readonly number[];
  readonly block: readonly number[];
}

export interface HeldMemory {
  readonly kind: "device" | "pinned" | "managed" | "pooled" | "host";
  /** Null for the host's memory. */
  readonly device: number | null;
  readonly bytes: number;
  readonly peak_bytes: number;
  readonly allocations: number;
}

export interface Probe {
  /** Null until `find_devices` has been answered. */
  readonly devices: readonly { readonly id: string; readonly name: string }[] | null;
  readonly kernels: readonly ProbeKernel[];
  /** The latest 10, newest first. One runs at a time, for 10 s at most. */
  readonly launches: readonly ProbeLaunch[];
}

export interface ProbeKernel {
  readonly kernel: string;
  readonly title: string;
  /** Of the size: "MiB", "GFLOP" or "launches". A size is a whole number from 1. */
  readonly unit: string;
  readonly usual_size: number;
  readonly largest_size: number;
}

export interface ProbeLaunch {
  readonly pid: number;
  readonly device: string;
  readonly kernel: string;
  readonly size: number;
  readonly time_ns: number;
  readonly state: "running" | "done" | "failed";
  /** The rate that it reached, or why it failed. Empty while it runs. */
  readonly message: string;
}

export interface RuleField {
  readonly name: string;
  /** Empty for text and for plain numbers. */
  readonly unit: string;
  readonly is_text: boolean;
  readonly help: string;
}
