import type { JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { counted } from "../../base/format.ts";
import { Empty } from "../../widgets/card.tsx";
import { Bursts } from "./bursts.tsx";
import { Constellation } from "./constellation.tsx";
import { Correlation, WignerPlane } from "./planes.tsx";
import { regionOfBurst, wholeOf } from "./regions.ts";
import { type Burst, type Capture, fetchCapture, fetchScan, type Region, type Scan } from "./requests.ts";
import { Spectrum } from "./spectrum.tsx";
import { type Units, unitsAt } from "./units.ts";
import { Waterfall } from "./waterfall.tsx";

const SCAN_POLL_MS = 200;

export function SignalView(): JSX.Element {
  const [capture, setCapture] = useState<Capture | Error | null>(null);
  useEffect(() => void fetchCapture().then(setCapture, setCapture), []);
  if (capture instanceof Error) return <Empty title="The capture cannot be shown">{capture.message}</Empty>;
  return capture ? <CaptureView capture={capture} /> : <Empty title="Loading…" />;
}

function CaptureView({ capture }: { capture: Capture }): JSX.Element {
  const units = useMemo(() => unitsAt(capture.sample_rate_hz), [capture]);
  const whole = wholeOf(capture);
  const scan = useScan();
  const bursts = scan.state === "done" ? scan.bursts : [];
  const [view, setView] = useState(whole);
  const [chosen, setChosen] = useState<Region | null>(null);

  const regionOf = (burst: Burst): Region => regionOfBurst(whole, burst, bursts.indexOf(burst));
  const strongest = strongestOf(bursts);
  const selection = chosen ?? (strongest ? regionOf(strongest) : whole);
  const burst = bursts[selection.burst ?? -1];

  function pick(picked: Burst): void {
    setChosen(regionOf(picked));
    const isThen = picked.start < view.start + view.count && picked.start + picked.count > view.start;
    if (!isThen || picked.center < view.low || picked.center > view.high) setView(whole);
  }

  return (
    <div class="scrolls cards signal">
      <Summary capture={capture} units={units} />
      <Waterfall {...{ whole, view, selection, bursts, units }} onView={setView} onSelect={setChosen} />
      <Bursts scan={scan} units={units} picked={burst} onPick={pick} />
      <Spectrum view={view} selection={selection} units={units} />
      <Constellation selection={selection} burst={burst} units={units} />
      <WignerPlane selection={selection} units={units} />
      <Correlation selection={selection} units={units} />
    </div>
  );
}

function Summary({ capture, units }: { capture: Capture; units: Units }): JSX.Element {
  const { samples, sample_rate_hz: rate, center_hz: centre } = capture;
  const exact = (value: number, unit: string): string =>
    value >= 1e6 ? `${value / 1e6} M${unit}` : `${value / 1e3} k${unit}`;
  const facts = [
    `${counted(samples, "sample")} of ${capture.sample_type}`,
    rate !== null && `${units.duration(samples)} at ${exact(rate, "S/s")}`,
    centre !== null && `tuned to ${exact(centre, "Hz")}${capture.is_retuned ? " at first" : ""}`,
  ];
  return (
    <div class="signal-summary">
      <span>{facts.filter(Boolean).join(" · ")}</span>
      <span class="muted">Click a burst or drag to select. Ctrl and the wheel zoom.</span>
      {rate === null && (
        <p class="warning">
          The sample rate is unknown, so times are in samples and frequencies in cycles per sample. Serve it with{" "}
          <code>--rate</code>.
        </p>
      )}
      {capture.warnings.map(({ message, fix }) => (
        <p key={message} class="warning">
          Warning: {message}
          {fix && `; ${fix}`}
        </p>
      ))}
    </div>
  );
}

function useScan(): Scan {
  const [scan, setScan] = useState<Scan>({ state: "scanning", share: 0 });
  useEffect(() => {
    if (scan.state !== "scanning") return undefined;
    const fail = ({ message }: Error): void => setScan({ state: "failed", message, fix: "" });
    const timer = setTimeout(() => fetchScan().then(setScan, fail), SCAN_POLL_MS);
    return () => clearTimeout(timer);
  }, [scan]);
  return scan;
}

/** The burst with the most energy. */
function strongestOf(bursts: readonly Burst[]): Burst | undefined {
  const energy = ({ count, bandwidth, snr_db }: Burst): number => count * bandwidth * 10 ** (snr_db / 10);
  return bursts.reduce<Burst | undefined>(
    (best, each) => (best && energy(best) >= energy(each) ? best : each),
    undefined,
  );
}
