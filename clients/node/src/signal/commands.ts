// The parameters and replies of docs/signal-service.md, under the names that it gives them.

export type SampleFormat =
  | `${"r" | "c"}${`${"f32" | "f64" | "i32" | "i16" | "u32" | "u16"}_${"le" | "be"}` | "i8" | "u8"}`
  | "cs8"
  | "cs16"
  | "cf32";

/** A file under the service's `--root`. */
export interface Capture {
  readonly path: string;
  /** In samples, or a time such as "1.5s". */
  readonly start?: number | string;
  readonly length?: number | string;
  readonly format?: SampleFormat;
  readonly sample_rate?: number;
  readonly center_hz?: number;
  readonly zero?: number;
  readonly channel?: number;
  readonly recording?: string;
}

/** A bare array is I, Q, I, Q and so on. Samples are not copied, so leave them alone until the call is over. */
export type SignalInput =
  | Float32Array
  | { readonly data: ArrayBufferView; readonly format: SampleFormat }
  | { readonly capture: string | Capture };

export const WINDOWS = ["hann", "hamming", "blackman", "kaiser", "bartlett", "rectangular"] as const;
export type WindowName = (typeof WINDOWS)[number];

export interface PsdParams {
  readonly fft_size?: number;
  readonly overlap?: number;
  readonly window?: WindowName;
}

export interface SpectrogramParams extends PsdParams {
  readonly max_rows?: number;
  readonly reduction?: "mean" | "max";
}

interface PlaneParams {
  readonly nfft?: number;
  readonly num_time_points?: number;
  readonly lag_window?: WindowName;
}

export interface WvdParams extends PlaneParams {
  readonly smoothing?: boolean;
  readonly smooth_window?: number;
  readonly time_window?: number;
}

export interface CwdParams extends PlaneParams {
  readonly sigma?: number;
}

export interface FamParams {
  readonly sample_rate?: number;
  readonly nfft?: number;
  readonly overlap?: number;
  readonly alpha_max?: number;
  readonly max_rows?: number;
  readonly conjugate?: boolean;
  readonly coherence?: boolean;
}

export interface RfDnaParams {
  readonly regions?: number;
  readonly normalised?: boolean;
}

export interface CumulantsParams {
  readonly orders?: readonly (4 | 6)[];
  readonly normalised?: boolean;
  readonly noise_power?: number;
  readonly all?: boolean;
}

export interface ScanParams {
  readonly sample_rate?: number;
  readonly max_bursts?: number;
}

export interface Computed {
  readonly processing_time_ms: number;
  /** Absent when there was nothing to compute. */
  readonly device?: string;
  /** CUDA failed, and the CPU took over. */
  readonly notice?: string;
  readonly warning?: string;
  readonly capture?: {
    readonly start: number;
    readonly length: number;
    readonly sample_rate: number | null;
    readonly center_hz: number | null;
    readonly warnings: readonly string[];
  };
}

// `Values` and `Axis` are typed arrays, or plain ones where a reply came as decimals.

export interface Psd<Values = Float32Array> extends Computed {
  /** In dB, with 0 Hz in the middle. */
  readonly psd: Values;
  readonly fft_size: number;
  readonly num_bins: number;
}

/** A row for each time. Times are in samples, and frequencies in cycles per sample. */
export type Plane<Name extends string, Values = Float32Array, Axis = Float64Array> = Computed & {
  readonly [Key in Name]: Values[];
} & { readonly time_axis: Axis; readonly freq_axis: Axis; readonly shape: [rows: number, columns: number] };

export interface Fam<Values = Float32Array, Axis = Float64Array> extends Computed {
  /** A row for each cycle frequency, divided by `peak`. */
  readonly scf_magnitude: Values[];
  readonly peak: number;
  readonly spectral_freqs: Axis;
  readonly cyclic_freqs: Axis;
  readonly cyclic_profile: Values;
  readonly shape: [rows: number, columns: number];
}

export interface RfDna<Values = Float64Array> extends Computed {
  readonly features: Values;
  readonly feature_count: number;
  readonly regions: number;
}

type CumulantName = `c${20 | 21 | 40 | 41 | 42 | 60 | 61 | 62 | 63}`;

export interface Cumulants
  extends Computed,
    Readonly<Partial<Record<CumulantName, [real: number, imaginary: number]>>> {
  readonly cum4?: number;
  readonly cum6?: number;
}

/** Without a sample rate, rates and frequencies are per sample. */
export interface Burst {
  readonly start: number;
  readonly count: number;
  readonly start_s: number | null;
  readonly duration_s: number | null;
  readonly center_hz: number;
  readonly radio_frequency_hz: number | null;
  readonly bandwidth_hz: number;
  readonly snr_db: number;
  readonly symbol_rate_hz: number | null;
  readonly modulation: string;
  readonly confidence: number;
  readonly model_label?: string;
}

export interface Scan extends Computed {
  readonly sample_rate_hz: number | null;
  readonly complete: boolean;
  readonly bursts: readonly Burst[];
}

export interface ServiceStats {
  readonly requests_total: number;
  readonly requests_success: number;
  readonly requests_failed: number;
  readonly bytes_processed: number;
  readonly uptime_seconds: number;
  readonly requests_per_second: number;
  readonly last_request_ago: number | null;
}

export interface Pong {
  readonly status: "ok";
  readonly gpu_available: boolean;
  readonly gpu_memory_used_mb: number;
  readonly stats: ServiceStats;
}

export interface ServiceMemory {
  readonly gpu_available: boolean;
  /** -1 on the CPU. */
  readonly device_id: number;
  readonly used_bytes: number;
  readonly total_bytes: number;
  readonly pinned_bytes?: number;
  readonly free_blocks?: number;
}
