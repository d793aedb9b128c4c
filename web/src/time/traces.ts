import type { Token } from "../base/theme.ts";
import { seriesOf } from "../data/devices.ts";
import { curveOf } from "../data/samples.ts";
import { level, scaled } from "../widgets/curve.ts";
import type { Device, Series } from "../wire/index.ts";
import type { Trace } from "./time_chart.tsx";

type Style = Pick<Trace, "filled" | "dashed" | "form" | "isLevel"> & { readonly factor?: number };

/** Each of these gives a list, which is empty when there is nothing to draw. */
export function traceOf(series: Series | undefined, label: string, colour: Token, style: Style = {}): Trace[] {
  if (!series) return [];
  const { factor } = style;
  const read = (pixels: number) => (factor ? scaled(curveOf(series, pixels), factor) : curveOf(series, pixels));
  return [{ label, colour, read, ...style }];
}

export const deviceTrace = (device: Device, name: string, label: string, colour: Token, style?: Style): Trace[] =>
  traceOf(seriesOf(device, name), label, colour, style);

export const limitTrace = (label: string, value: number | null | undefined): Trace[] =>
  value ? [{ label, colour: "grey", dashed: true, isLevel: true, read: () => level(value) }] : [];

/** The finest measure of how busy a device is that it has. */
export function activityOf(device: Device): { readonly series: Series; readonly label: string } | null {
  const series = seriesOf(device, "sm_active_pct", "busy_pct");
  return series ? { series, label: series.name === "busy_pct" ? "Busy" : "SMs active" } : null;
}
