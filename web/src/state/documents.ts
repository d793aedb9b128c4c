// The parts that the page reads of `report --json`, `health --json` and `diff --json`. docs/ has their meaning.

type Maybe = number | null;

export interface Where {
  readonly file: string;
  readonly line: Maybe;
  readonly function: string;
}

export interface Interval {
  readonly from_us: number;
  readonly to_us: number;
}

export interface Finding {
  readonly cause: string;
  readonly speedup: Maybe;
  readonly summary: string;
  readonly evidence: readonly string[];
  readonly advice: string;
  readonly where: Where | null;
  readonly device: Maybe;
  readonly kernel: string | null;
  readonly example: Interval | null;
}

export interface TimeAccount {
  readonly span_us: number;
  readonly compute_us: number;
  readonly exposed_communication_us: number;
  readonly exposed_copy_us: number;
  readonly idle_us: number;
  readonly unknown_us: number;
}

export type Peak = { readonly value: number; readonly measured: boolean } | null;
export type Ceilings = Readonly<Record<"memory_bytes_per_second" | "fp32_flops" | "tensor_flops", Peak>>;

export interface DeviceReport extends TimeAccount {
  readonly index: number;
  readonly name: string | null;
  readonly uuid: string | null;
  readonly host: string | null;
  readonly kernels: number;
  readonly copies: number;
  readonly idle_causes_us: Readonly<Record<string, number>> | null;
  readonly energy: { readonly joules: number; readonly estimated: boolean } | null;
  readonly ceilings: Ceilings;
}

export interface Kernel {
  readonly name: string;
  readonly kind: string;
  readonly on_tensor_cores: boolean | null;
  readonly product: Readonly<Record<"batch" | "m" | "n" | "k" | "element_bytes", number>> | null;
  readonly count: number;
  readonly total_us: number;
  readonly median_us: number;
  readonly p99_us: number;
  readonly theoretical_occupancy_pct: Maybe;
  readonly occupancy_limiter: string | null;
  readonly counters: Readonly<
    Record<"sm_active_pct" | "tensor_active_pct" | "dram_pct" | "occupancy_pct" | "threads_per_warp", Maybe>
  >;
  readonly counters_absent: string | null;
  readonly bound: string | null;
  readonly roofline: {
    readonly flops_per_second: Maybe;
    readonly flops_from: "shapes" | "counters" | null;
    readonly flops_per_byte: Maybe;
  } | null;
}

export interface Copy {
  readonly name: string;
  readonly direction: string;
  readonly count: number;
  readonly total_us: number;
  readonly bytes: Maybe;
  readonly bytes_per_second: Maybe;
}

export interface MemoryTotals {
  readonly kind: string;
  readonly device: Maybe;
  readonly allocations: number;
  readonly frees: number;
  readonly peak_bytes: number;
  readonly never_freed_bytes: number;
}

export interface Steady extends TimeAccount, Interval {
  readonly device: Maybe;
  readonly idle_causes: readonly { readonly cause: string; readonly idle_us: number }[];
}

export interface Report {
  readonly verdict: string;
  readonly findings: readonly Finding[];
  readonly unchecked: readonly { readonly cause: string; readonly why: string }[];
  readonly steps: Readonly<Record<"count" | "mean_ms" | "p50_ms" | "p99_ms", number>> | null;
  readonly steady: Steady | null;
  readonly tracing_cost: { readonly least_pct: number; readonly most_pct: number } | null;
  readonly devices: readonly DeviceReport[];
  readonly kernels: readonly Kernel[];
  readonly copies: readonly Copy[];
  readonly memory: readonly MemoryTotals[];
  readonly sources: readonly {
    readonly device: Maybe;
    readonly series: readonly { readonly name: string; readonly samples: number }[];
  }[];
  readonly loss: { readonly doubts: readonly { readonly detail: string }[] };
}

export interface DeviceProcess {
  readonly pid: number;
  readonly user: string | null;
  readonly command: string | null;
  readonly memory_bytes: Maybe;
  readonly busy_pct: Maybe;
}

export type HealthStatus = "unknown" | "healthy" | "warning" | "critical" | "offline" | "error";

export interface DeviceHealth {
  readonly uuid: string;
  readonly name: string;
  readonly status: HealthStatus;
  readonly kind: string;
  readonly trouble: string | null;
  readonly sensors: Readonly<Record<string, Maybe>>;
  readonly findings: readonly { readonly status: HealthStatus; readonly summary: string; readonly action: string }[];
  readonly processes: readonly DeviceProcess[];
}

export interface Health {
  readonly devices: readonly DeviceHealth[];
  readonly failures: readonly { readonly message: string; readonly fix: string | null }[];
  readonly notices: readonly { readonly message: string; readonly fix: string | null }[];
}

export interface Change {
  readonly a_us: number;
  readonly b_us: number;
  readonly change_us: number;
}

export interface Diff {
  readonly a: { readonly device: string | null; readonly steps: number; readonly mean_ms: number };
  readonly b: Diff["a"];
  readonly unit: "step" | "run";
  readonly direction: "slower" | "faster" | "unchanged";
  readonly change_pct: Maybe;
  readonly change_low_pct: Maybe;
  readonly change_high_pct: Maybe;
  readonly speedup: Maybe;
  readonly parts: readonly (Change & { readonly name: string })[];
  readonly idle: readonly (Change & { readonly cause: string })[];
  readonly kernels: readonly (Change & { readonly name: string; readonly a_count: number; readonly b_count: number })[];
  readonly findings: Readonly<Record<"new" | "gone" | "both", readonly Pick<Finding, "cause" | "summary">[]>>;
  readonly notes: readonly string[];
}

export const rangeOf = ({ from_us, to_us }: Interval) => ({ from: from_us * 1000, to: to_us * 1000 });
