import { lengthOf, multiplesWithin, type Range, roundStep } from "./scale.ts";

const SECOND = 1e9;
const CLOCK_STEPS = [10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200, 86400];

/** A round step in nanoseconds, as clocks count, that parts a range into `most` pieces or fewer. */
export function timeStep(range: Range, most: number): number {
  const least = Math.max(1, lengthOf(range) / Math.max(1, most));
  if (least <= 5 * SECOND) return roundStep(least);
  const seconds = CLOCK_STEPS.find((step) => step * SECOND >= least) ?? 86400 * roundStep(least / SECOND / 86400);
  return seconds * SECOND;
}

export const timeTicks = (range: Range, most: number): number[] => multiplesWithin(range, timeStep(range, most));

/**
 * "12.345 6 s" or "1:02:03.5", with the digits that tell apart times `step` nanoseconds from each other. `latest` picks
 * the form, so that the labels of one axis are alike.
 */
export function formatInstant(ns: number, step: number, latest = ns): string {
  const decimals = Math.max(0, Math.min(9, 9 - Math.floor(Math.log10(step) + 1e-9)));
  const units = Math.round(Math.abs(ns) / 10 ** (9 - decimals));
  const seconds = Math.floor(units / 10 ** decimals);
  const digits = String(units % 10 ** decimals).padStart(decimals, "0");
  const fraction = decimals === 0 ? "" : `.${decimals <= 4 ? digits : digits.replace(/(\d{3})(?=\d)/g, "$1\u2009")}`;
  const sign = ns < 0 && units > 0 ? "-" : "";
  if (seconds < 120 && latest < 120 * SECOND) return `${sign}${seconds}${fraction} s`;
  const two = (value: number): string => String(Math.floor(value) % 60).padStart(2, "0");
  const lead = seconds < 3600 ? Math.floor(seconds / 60) : `${Math.floor(seconds / 3600)}:${two(seconds / 60)}`;
  return `${sign}${lead}:${two(seconds)}${fraction}`;
}
