export const ABSENT = "n/a";

type Reading = number | null | undefined;
export const isKnown = (value: Reading): value is number => typeof value === "number" && !Number.isNaN(value);

/** Three significant digits, and all of the whole part. */
function threeDigits(value: number): string {
  const size = Math.abs(value);
  if (size === 0 || size >= 99.95 || Number.isInteger(value)) return value.toFixed(0);
  return size < 0.001 ? value.toExponential(1) : value.toPrecision(3);
}

const grouped = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
export const formatCount = (value: Reading): string => (isKnown(value) ? grouped.format(value) : ABSENT);
export const counted = (count: number, noun: string): string =>
  `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;

function withPrefix(value: number, base: number, prefixes: readonly string[], unit: string): string {
  let [scaled, place] = [value, 0];
  for (; Math.abs(scaled) >= base - 0.5 && place < prefixes.length - 1; place++) scaled /= base;
  return `${threeDigits(scaled)} ${prefixes[place]}${unit}`.trimEnd();
}

export const formatSi = (value: Reading, unit: string): string =>
  isKnown(value) ? withPrefix(value, 1000, ["", "k", "M", "G", "T", "P", "E"], unit) : ABSENT;

export const formatBytes = (value: Reading): string =>
  isKnown(value) ? withPrefix(value, 1024, ["", "Ki", "Mi", "Gi", "Ti", "Pi"], "B") : ABSENT;

export function formatPercent(value: Reading): string {
  if (!isKnown(value)) return ABSENT;
  // Nearly all must not read as all.
  const isFine = !Number.isInteger(value) && (Math.abs(value) < 9.95 || (value >= 99.5 && value < 99.95));
  return `${value.toFixed(isFine ? 1 : 0)}%`;
}

export function formatDuration(ns: Reading): string {
  if (!isKnown(ns)) return ABSENT;
  const seconds = Math.round(ns / 1e9);
  if (seconds >= 3600) return `${Math.floor(seconds / 3600)} h ${Math.floor(seconds / 60) % 60} min`;
  if (seconds >= 120) return `${Math.floor(seconds / 60)} min${seconds % 60 ? ` ${seconds % 60} s` : ""}`;
  return withPrefix(ns, 1000, ["n", "µ", "m", ""], "s");
}

export const formatMicroseconds = (us: Reading): string => formatDuration(isKnown(us) ? us * 1000 : us);

/** For the units of the sensor table, and any other. */
export function formatQuantity(value: Reading, unit: string): string {
  if (!isKnown(value)) return ABSENT;
  switch (unit) {
    case "%":
      return formatPercent(value);
    case "B":
      return formatBytes(value);
    case "ns":
      return formatDuration(value);
    case "C":
      return `${value.toFixed(0)} °C`;
    case "MHz":
    case "rpm":
      return `${value.toFixed(0)} ${unit}`;
    case "dB":
      return `${threeDigits(value)} dB`;
    default:
      return formatSi(value, unit);
  }
}

/** "412 / 700 W" */
export function formatAgainst(value: Reading, limit: Reading, unit: string): string {
  const [left, right] = [formatQuantity(value, unit), formatQuantity(limit, unit)];
  if (!isKnown(value) || !isKnown(limit)) return left;
  const [digits, leftUnit] = left.split(" ");
  return `${leftUnit === right.split(" ")[1] ? digits : left} / ${right}`;
}

const capitalised = (text: string): string => text.replace(/^./, (first) => first.toUpperCase());

/** "host-stall" as "Host stall". */
export const asWords = (key: string): string => capitalised(key.replace(/[-_]/g, " "));

/** No line breaks between a number and its unit. */
export const unbroken = (text: string): string => text.replace(/(?<=\d) (?=([mun]?s|[KMGT]i?B(\/s)?|W)\b)/g, "\u00a0");

export const asSentence = (clause: string): string => unbroken(capitalised(clause)).replace(/(?<![.?])$/, ".");

/** A number with no unit, such as a loss: no prefix, and an exponent only where it is far from 1. */
export function formatPlain(value: Reading): string {
  if (!isKnown(value)) return ABSENT;
  const size = Math.abs(value);
  return size !== 0 && (size < 0.001 || size >= 1e6) ? value.toExponential(2).replace("+", "") : threeDigits(value);
}
