// The messages of docs/protocol.md. Times are nanoseconds from the recording's origin. An id of 0 means none.

export const PROTOCOL = "warpglass.v1";

export type Channel = "telemetry" | "kernels" | "profiler" | "training" | "debug";
export type Json = null | boolean | number | string | readonly Json[] | { readonly [key: string]: Json };

export interface Range {
  readonly from: number;
  readonly to: number;
}

export interface Hello {
  readonly version: string;
  /** New at each start of the server. Ids and sequence numbers hold within one. */
  readonly session: string;
  readonly mode: "file" | "run" | "machine" | "signal";
  readonly title: string;
  /** The titles of all recordings that are served: two for Compare. */
  readonly recordings: readonly string[];
  readonly may_control: boolean;
  /** Whether the debug channel is there. */
  readonly has_debug: boolean;
  /** For sharing. Null for a viewer who has only that one. */
  readonly read_only_token: string | null;
  /** The wall-clock time of the origin, where it is known. */
  readonly origin_unix_ms: number | null;
  /** What there is so far. Its end is the present while live. */
  readonly extent: Range;
  readonly is_live: boolean;
}

// The catalog. Its columns are those of docs/recording.md.

export interface Host {
  readonly id: number;
  readonly name: string;
}

export interface Process {
  readonly id: number;
  readonly host: number;
  readonly pid: number;
  readonly rank: number | null;
  readonly command: string;
  readonly exit_code: number | null;
  readonly exit_signal: number | null;
}

/** A limit or a ceiling of 0 is not known. */
export interface Device {
  readonly id: number;
  readonly host: number;
  readonly device_index: number;
  readonly uuid: string;
  readonly mig_parent_uuid: string;
  readonly name: string;
  readonly memory_bytes: number;
  readonly memory_bytes_per_second: number;
  readonly sm_count: number;
  readonly compute_major: number;
  readonly compute_minor: number;
  readonly warp_size: number;
  readonly threads_per_sm: number;
  readonly measured_memory_bytes_per_second: number;
  readonly measured_fp32_flops: number;
  readonly measured_tensor_flops: number;
  readonly measured_upload_bytes_per_second: number;
  readonly measured_download_bytes_per_second: number;
  readonly measured_launch_ns: number;
}

/** A host thread, or a stream when it has a device. */
export interface Track {
  readonly id: number;
  readonly process: number;
  readonly device: number;
  readonly number: number;
  readonly name: string;
}

export interface Source {
  readonly id: number;
  readonly kind: "custom" | "trace" | "counters" | "sensors" | "process" | "stacks";
  readonly name: string;
  readonly process: number;
  readonly device: number;
  readonly method: string;
  readonly why: string;
}

/** The values of an `amount` come as rates: its unit for each second. */
export interface Series {
  readonly id: number;
  readonly source: number;
  readonly name: string;
  readonly unit: string;
  readonly kind: "gauge" | "amount" | "cumulative" | "mask";
  readonly absent: string;
  /** Empty unless it is one of the built-in sensors. */
  readonly label: string;
  readonly help: string;
}

export interface Coverage {
  readonly id: number;
  readonly source: number;
  readonly state: "on" | "off" | "losing";
  readonly start_ns: number;
  readonly end_ns: number;
}

export interface Problem {
  readonly id: number;
  readonly kind: string;
  readonly count: number;
  readonly detail: string;
  readonly fix: string;
}

export interface Name {
  readonly id: number;
  readonly text: string;
}

export interface Shape {
  readonly id: number;
  readonly grid_x: number;
  readonly grid_y: number;
  readonly grid_z: number;
  readonly block_x: number;
  readonly block_y: number;
  readonly block_z: number;
  readonly registers: number;
  readonly shared_bytes: number;
  readonly local_bytes: number;
}

/** The innermost frame. `function` and `file` are names. */
export interface Stack {
  readonly id: number;
  readonly caller: number;
  readonly function: number;
  readonly file: number;
  readonly line: number;
}

export interface CatalogRows {
  readonly hosts: Host;
  readonly processes: Process;
  readonly devices: Device;
  readonly tracks: Track;
  readonly sources: Source;
  readonly series: Series;
  readonly coverage: Coverage;
  readonly problems: Problem;
  readonly names: Name;
  readonly shapes: Shape;
  readonly stacks: Stack;
}

export type CatalogUpdate = { readonly [Table in keyof CatalogRows]?: readonly CatalogRows[Table][] };

// Rows, as columns of one length. History gives each block in order of `start`; live blocks come in order of arrival.
// A track or a series may have rows and buckets at once, and wider buckets where nothing finer is left.

export const SPAN_KINDS = ["other", "kernel", "copy", "set", "call", "range", "op", "frame", "sync"] as const;
export const MEMORY_KINDS = ["device", "pinned", "managed", "pooled", "host"] as const;
export const IDLE_CAUSES = [
  "host-stall",
  "periodic-stall",
  "launch-overhead",
  "blocking-sync",
  "small-copies",
  "pageable-copy",
  "allocator",
  "code-loading",
  "dispatch",
  "no-requests",
  "start-up",
  "pause",
  "wind-down",
  "unexplained",
] as const;

export type SpanKind = (typeof SPAN_KINDS)[number];
export type MemoryKind = (typeof MEMORY_KINDS)[number];
export type Column = Float64Array;

/** What one source read. An absent value is NaN. */
export interface Samples {
  readonly source: number;
  readonly start: Column;
  readonly duration: Column;
  /** By series. */
  readonly values: ReadonlyMap<number, Column>;
}

/** Of one series. A bucket with no sample is left out. */
export interface SampleBuckets {
  readonly series: number;
  readonly width: number;
  readonly start: Column;
  readonly count: Column;
  readonly first: Column;
  readonly min: Column;
  readonly max: Column;
  readonly last: Column;
  readonly mean: Column;
}

export interface Spans {
  readonly track: number;
  readonly start: Column;
  readonly duration: Column;
  /** Indexes SPAN_KINDS. */
  readonly kind: Column;
  readonly name: Column;
  readonly bytes: Column;
  /** The code of a call that failed, or 0. */
  readonly status: Column;
  /** In a snapshot only. */
  readonly details?: Readonly<Record<"link" | "shape" | "stack" | "inputs" | "graph", Column>>;
}

/** The spans of one track and kind that are shorter than `width`. The longer ones come as `Spans` beside them. */
export interface SpanBuckets {
  readonly track: number;
  /** Indexes SPAN_KINDS. */
  readonly kind: number;
  readonly width: number;
  readonly start: Column;
  readonly count: Column;
  /** Nanoseconds, up to `width`. */
  readonly covered: Column;
  /** Of the longest. */
  readonly name: Column;
}

/** Instants: marks, and samples of a thread's stack, named "running" or "waiting...". One may stand for `count`. */
export interface Events {
  readonly track: number;
  readonly start: Column;
  readonly name: Column;
  readonly stack: Column;
  readonly count: Column;
}

export interface Allocations {
  readonly device: number;
  readonly start: Column;
  /** Negative for a free. */
  readonly bytes: Column;
  /** Indexes MEMORY_KINDS. */
  readonly kind: Column;
  readonly process: Column;
}

/** Idle stretches of one device. Where `count` is not 1, it is a bucket, of which `covered` nanoseconds were idle. */
export interface Idle {
  readonly device: number;
  readonly start: Column;
  readonly duration: Column;
  readonly covered: Column;
  readonly count: Column;
  /** Indexes IDLE_CAUSES; in a bucket, of the longest. */
  readonly cause: Column;
}

export interface Rows {
  readonly samples: readonly Samples[];
  readonly sampleBuckets: readonly SampleBuckets[];
  readonly spans: readonly Spans[];
  readonly spanBuckets: readonly SpanBuckets[];
  readonly events: readonly Events[];
  readonly allocations: readonly Allocations[];
  readonly idle: readonly Idle[];
}

// Requests and their answers.

export interface Window extends Range {
  readonly pixels: number;
}

export interface Span {
  readonly track: number;
  readonly kind: SpanKind;
  readonly name: number;
  readonly start_ns: number;
  readonly duration_ns: number;
  readonly bytes: number;
  readonly shape: number;
  readonly stack: number;
  /** A name: an operator's input sizes and types. */
  readonly inputs: number;
  readonly graph: number;
  readonly status: number;
}

export interface SpanDetails {
  readonly span: Span;
  /** For device work, the call that launched it. */
  readonly launch: Span | null;
  /** For a call, the first 100 pieces of work that it launched. */
  readonly work: readonly Span[];
  /** The ranges, operators and frames around the launch, or around the span, outermost first. */
  readonly within: readonly Span[];
  /** The launch's own, or else the thread's nearest sample, `stack_offset_ns` away from it. */
  readonly stack: number;
  readonly stack_offset_ns: number;
  /** Means of the device's samples that overlap it. They hold all that the device did in those samples. */
  readonly readings: readonly { readonly series: number; readonly mean: number; readonly samples: number }[];
}

export interface Found {
  /** Over the whole recording, most time first; 100 at most. */
  readonly names: readonly { readonly name: number; readonly count: number; readonly total_ns: number }[];
  readonly count: number;
  /** The nearest to `from` first. */
  readonly spans: readonly Span[];
}

export interface Memory {
  /** Bytes in use, a bucket wherever they changed. `before` is the level at the start of the range. */
  readonly levels: readonly {
    readonly device: number;
    readonly kind: MemoryKind;
    readonly before: number;
    readonly start: readonly number[];
    readonly min: readonly number[];
    readonly max: readonly number[];
    readonly last: readonly number[];
  }[];
  /** The largest 500 that were in use within the range. `stack` may be the nearest sample's. */
  readonly blocks: readonly {
    readonly device: number;
    readonly process: number;
    readonly kind: MemoryKind;
    readonly bytes: number;
    readonly start_ns: number;
    readonly end_ns: number | null;
    readonly stack: number;
  }[];
  readonly block_count: number;
}

/** Copies by device and direction, in buckets by their start. `bytes / busy_ns` is the rate while copying. */
export interface Transfers {
  readonly width: number;
  readonly transfers: readonly {
    readonly device: number;
    readonly direction: string;
    readonly start: readonly number[];
    readonly count: readonly number[];
    readonly bytes: readonly number[];
    readonly busy_ns: readonly number[];
  }[];
}

export interface Fault {
  readonly time_ns: number;
  readonly kind: "xid" | "sxid" | "reset" | "hang" | "failed-call" | "incident";
  readonly device: number;
  readonly track: number;
  readonly text: string;
}

export interface Verdict {
  /** `report --json`. Its times are microseconds from the origin, and its `device` is a position in its `devices`. */
  readonly report: Json;
  /** What it covers. */
  readonly range: Range;
  readonly is_final: boolean;
}

export interface Requests {
  /** A list that is left out means all, and an empty one none. `sequence` is that of the last live rows within. */
  readonly history: {
    readonly ask: Window & { readonly tracks?: readonly number[]; readonly series?: readonly number[] };
    readonly answer: { readonly rows: Rows; readonly width: number; readonly sequence: number };
  };
  /** As of the latest verdict. */
  readonly idle: { readonly ask: Window; readonly answer: { readonly rows: Rows; readonly width: number } };
  /** Names that hold the text, in any case, and the spans that start from `from` on, or before it. */
  readonly search: {
    readonly ask: {
      readonly text: string;
      readonly from?: number;
      readonly backward?: boolean;
      readonly limit?: number;
    };
    readonly answer: Found;
  };
  /** The shortest span of the track at that time, or else the nearest within `slack`. */
  readonly span: {
    readonly ask: { readonly track: number; readonly at: number; readonly slack?: number; readonly name?: number };
    readonly answer: SpanDetails;
  };
  readonly report: { readonly ask: Range; readonly answer: { readonly report: Json } };
  /** How often each stack was sampled. */
  readonly stacks: {
    readonly ask: Range & { readonly tracks?: readonly number[] };
    readonly answer: {
      readonly stacks: readonly { readonly stack: number; readonly running: number; readonly waiting: number }[];
    };
  };
  readonly memory: { readonly ask: Window; readonly answer: Memory };
  readonly transfers: { readonly ask: Window; readonly answer: Transfers };
  readonly faults: { readonly ask: Range; readonly answer: { readonly faults: readonly Fault[] } };
  /** `diff --json` of the two recordings. */
  readonly diff: { readonly ask: Record<string, never>; readonly answer: { readonly diff: Json } };
  readonly debug: { readonly ask: { readonly command: Json }; readonly answer: { readonly result: Json } };
}

export interface Subscription {
  readonly channels: readonly Channel[];
  readonly tracks?: readonly number[];
  readonly series?: readonly number[];
}

export type Connection =
  | { readonly state: "connecting" | "open" | "reconnecting" | "closed" }
  /** The token or the address was refused. */
  | { readonly state: "refused"; readonly why: string };

/** What a feed tells its listeners. */
export interface Notices {
  readonly connection: Connection;
  /** After each connection. With a new `session`, the catalog has been emptied: drop all that you hold. */
  readonly hello: Hello;
  /** It has been applied to `feed.catalog`. */
  readonly catalog: CatalogUpdate;
  /** Live rows, or buckets of them while the pace is coarse. `now` is the server's time when it sent them. */
  readonly rows: { readonly rows: Rows; readonly sequence: number; readonly now: number };
  /** Live rows of this range will not come: ask for its history. */
  readonly gap: Range;
  readonly pace: { readonly pace: "full" | "coarse" };
  readonly verdict: Verdict;
  /** `health --json`, each second. */
  readonly health: { readonly health: Json };
  /** One that belongs to no request: a verdict that could not be made, or a subscription that was refused. */
  readonly error: { readonly code: string; readonly message: string; readonly fix: string | null };
  readonly debug: { readonly event: Json };
  /** The run is over. The server may now go away, and is not called again if it does. */
  readonly ended: { readonly extent: Range; readonly recording: string | null };
}
