import { counted, formatCount } from "../../base/format.ts";
import { lengthOf, type Range, roundStep, roundTicks } from "../../base/scale.ts";
import type { Axis } from "../../widgets/axes.ts";

type Prefixes = readonly (readonly [size: number, name: string])[];

const SECONDS: Prefixes = [
  [1, " s"],
  [1e-3, " ms"],
  [1e-6, " µs"],
  [1e-9, " ns"],
];
const MULTIPLES: Prefixes = [
  [1e9, " G"],
  [1e6, " M"],
  [1e3, " k"],
  [1, " "],
];
const PLAIN: Prefixes = [[1, ""]];

/** Writes one kind of quantity, which comes in samples or per sample, in the user's unit. */
export class Unit {
  constructor(
    private readonly scale: number,
    private readonly prefixes: Prefixes,
    private readonly suffix = "",
  ) {}

  /** With three significant digits. */
  format(value: number): string {
    const size = Number(Math.abs(value * this.scale).toPrecision(3));

    return this.write(value * this.scale, size, 10 ** (Math.floor(Math.log10(size || 100)) - 2));
  }

  /** Its labels share a prefix, and have the digits that tell them apart however far it is zoomed. */
  axis(range: Range, spacing: number): Axis {
    const scaled = { from: range.from * this.scale, to: range.to * this.scale };
    const size = Math.max(Math.abs(scaled.from), Math.abs(scaled.to));
    const ticks = (pixels: number) => {
      const most = Math.max(2, pixels / spacing);
      const step = roundStep(lengthOf(scaled) / most);
      return roundTicks(scaled, most).map((at) => ({ value: at / this.scale, label: this.write(at, size, step) }));
    };
    return { ...range, ticks, format: (value) => this.write(value * this.scale, size, lengthOf(scaled) / 500) };
  }

  private write(value: number, size: number, resolution: number): string {
    const [multiple, name] = this.prefixes.find(([least]) => size >= least) ?? this.prefixes.at(-1) ?? [1, ""];
    const decimals = Math.max(0, Math.ceil(-Math.log10(resolution / multiple) - 1e-9));
    const digits = decimals === 0 ? formatCount(value / multiple) : (value / multiple).toFixed(Math.min(decimals, 12));
    return value === 0 ? "0" : `${digits}${name}${this.suffix}`;
  }
}

export interface Units {
  readonly time: Unit;
  /** A length of time, within a sentence. */
  readonly duration: (samples: number) => string;
  readonly frequency: Unit;
  readonly symbols: Unit;
  /** What to add to decibels per cycle per sample, and what they are then. */
  readonly density: { readonly offset: number; readonly name: string };
}

/** Without a sample rate, times stay in samples and frequencies in cycles per sample. */
export function unitsAt(rate: number | null): Units {
  if (rate === null) {
    const plain = new Unit(1, PLAIN);
    return {
      time: plain,
      duration: (samples) => counted(samples, "sample"),
      frequency: plain,
      symbols: plain,
      density: { offset: 0, name: "dBFS per cycle/sample" },
    };
  }
  const time = new Unit(1 / rate, SECONDS);
  return {
    time,
    duration: (samples) => time.format(samples),
    frequency: new Unit(rate, MULTIPLES, "Hz"),
    symbols: new Unit(rate, MULTIPLES, "Bd"),
    density: { offset: -10 * Math.log10(rate), name: "dBFS/Hz" },
  };
}

export const TIME_TICK_SPACING = 90;
export const FREQUENCY_TICK_SPACING = 36;

const MODULATION_NAMES: Readonly<Record<string, string>> = { qam16: "16QAM", qam64: "64QAM", unknown: "Unknown" };
export const modulationName = (key: string): string => MODULATION_NAMES[key] ?? key.toUpperCase();
