import type { JSX } from "preact";
import { ABSENT, counted, formatPercent } from "../../base/format.ts";
import { clamp } from "../../base/scale.ts";
import { Canvas, type Paper } from "../../widgets/canvas.tsx";
import { Card, type Fact, Facts } from "../../widgets/card.tsx";
import { quantile } from "./regions.ts";
import { type Burst, picturePath, type Region } from "./requests.ts";
import { SPECTRUM_HEIGHT } from "./spectrum.tsx";
import { modulationName, type Units } from "./units.ts";
import { Shown, usePicture } from "./use_picture.tsx";

const SYNCHRONISED = ["bpsk", "qpsk", "8psk", "qam16", "qam64"];

interface Props {
  readonly selection: Region;
  readonly burst: Burst | undefined;
  readonly units: Units;
}

export function Constellation({ selection, burst, units }: Props): JSX.Element {
  const asked = usePicture(picturePath("constellation", selection));
  const isSynchronised = SYNCHRONISED.includes(burst?.modulation ?? "");
  const count = asked.picture?.rows.count ?? 0;
  const note = isSynchronised ? counted(count, "symbol") : `${counted(count, "sample")}, not synchronised`;
  return (
    <Card title="Constellation" note={asked.picture && !asked.isStale && note} span={4}>
      <div class="signal-constellation">
        <Shown asked={asked} height={SPECTRUM_HEIGHT}>
          {({ cells }) => <Canvas label="In-phase and quadrature parts" draw={(paper) => drawPoints(paper, cells)} />}
        </Shown>
        <section aria-label="Selection">
          <Facts facts={factsOf(selection, burst, units)} />
        </section>
      </div>
    </Card>
  );
}

function factsOf({ start, count, low, high }: Region, burst: Burst | undefined, units: Units): Fact[] {
  const isClassified = burst && burst.modulation !== "unknown";
  return [
    ["Modulation", burst && <strong>{modulationName(burst.modulation)}</strong>],
    ["Confidence", isClassified && formatPercent(Math.round(burst.confidence * 100))],
    ["Symbol rate", burst && (burst.symbol_rate === null ? ABSENT : units.symbols.format(burst.symbol_rate))],
    ["SNR", burst && `${burst.snr_db.toFixed(1)} dB`],
    ["Start", units.time.format(burst?.start ?? start)],
    ["Length", units.time.format(burst?.count ?? count)],
    ["Centre", units.frequency.format(burst?.center ?? (low + high) / 2)],
    ["Bandwidth", units.frequency.format(burst?.bandwidth ?? high - low)],
  ];
}

/** The points have a mean power of 1, which the circle marks. */
function drawPoints({ pen, width, height, theme }: Paper, parts: Float32Array): void {
  const half = Math.min(width, height) / 2 - 1;
  const scale = half / Math.max(1.5, 1.15 * quantile(parts.map(Math.abs), 0.995));
  pen.translate(Math.round(width / 2) + 0.5, Math.round(height / 2) + 0.5);
  pen.strokeStyle = theme.border;
  pen.beginPath();
  pen.moveTo(-half, 0);
  pen.lineTo(half, 0);
  pen.moveTo(0, -half);
  pen.lineTo(0, half);
  pen.moveTo(scale, 0);
  pen.arc(0, 0, scale, 0, 2 * Math.PI);
  pen.stroke();
  pen.fillStyle = theme.muted;
  pen.fillText("I", half - 6, 9);
  pen.fillText("Q", 5, 6 - half);

  pen.fillStyle = theme.dark ? theme.teal : theme.blue;
  pen.globalCompositeOperation = theme.dark ? "lighter" : "multiply";
  pen.globalAlpha = clamp(20 / Math.sqrt(parts.length), 0.2, 0.9);
  for (let at = 0; at < parts.length; at += 2) {
    pen.fillRect((parts[at] as number) * scale - 1, -(parts[at + 1] as number) * scale - 1, 2, 2);
  }
}
