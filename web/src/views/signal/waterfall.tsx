import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { clamp, type Range, valueAt } from "../../base/scale.ts";
import { type Box, clipped, plotBox, xIn, yIn } from "../../widgets/axes.ts";
import { type Paper, pointOf } from "../../widgets/canvas.tsx";
import { Card, Choice } from "../../widgets/card.tsx";
import type { Field } from "../../widgets/field.ts";
import { HeatLegend, HeatMap } from "../../widgets/heat_map.tsx";
import * as regions from "./regions.ts";
import { type Burst, type Picture, picturePath, type Region } from "./requests.ts";
import { FREQUENCY_TICK_SPACING, modulationName, TIME_TICK_SPACING, type Units } from "./units.ts";
import { Shown, usePicture } from "./use_picture.tsx";

export const WATERFALL_HEIGHT = 310;
const GUTTER = 68;
const LEAST_DRAG_PIXELS = 4;
const MOST_DECIBELS = 80;
const LEAST_DECIBELS = 15;
const NOISE_DECIBELS = 8;

interface Props {
  readonly whole: Region;
  readonly view: Region;
  readonly selection: Region;
  readonly bursts: readonly Burst[];
  readonly units: Units;
  readonly onView: (view: Region) => void;
  readonly onSelect: (selection: Region) => void;
}

interface Place {
  readonly time: number;
  readonly frequency: number;
  readonly x: number;
  readonly y: number;
}

export function Waterfall({ whole, view, selection, bursts, units, onView, onSelect }: Props): JSX.Element {
  const [kind, setKind] = useState<"mean" | "peak">("mean");
  const asked = usePicture(picturePath("waterfall", view, kind));
  const field = useMemo(() => asked.picture && fieldOf(asked.picture, units), [asked.picture, units]);
  const drag = useSignal<readonly [Place, Place] | null>(null);

  function placeOf(event: MouseEvent, { x: times, y: band }: Field): Place {
    const box = plotBox((event.currentTarget as Element).getBoundingClientRect(), GUTTER);
    const { x, y } = pointOf(event);
    const time = valueAt(times, clamp((x - box.left) / box.width, 0, 1));
    return { x, y, time, frequency: valueAt(band, clamp(1 - (y - box.top) / box.height, 0, 1)) };
  }

  function release(shown: Field, event: PointerEvent): void {
    const [from, to] = [drag.value?.[0], placeOf(event, shown)];
    drag.value = null;
    if (!from) return;
    if (Math.hypot(to.x - from.x, to.y - from.y) >= LEAST_DRAG_PIXELS) {
      const dragged = between(from, to);
      // A level stroke means that stretch of time, over the whole band in view.
      const band = regions.bandOf(Math.abs(to.y - from.y) < LEAST_DRAG_PIXELS ? view : dragged);
      onSelect(regions.fittedInto(whole, regions.timesOf(dragged), band));
      return;
    }
    const index = burstAt(bursts, to, shown);
    const burst = bursts[index];
    if (burst) onSelect(regions.regionOfBurst(whole, burst, index));
  }

  function wheel(shown: Field, event: WheelEvent): void {
    if (!event.ctrlKey) return;
    event.preventDefault();
    const times = regions.scaled(regions.timesOf(view), Math.exp(event.deltaY / 300), placeOf(event, shown).time);
    onView(regions.fittedInto(whole, times, regions.bandOf(view)));
  }

  function decorate(paper: Paper, box: Box, x: Range, y: Range): void {
    clipped(paper, box, () => {
      const outline = outliner(paper, box, x, y);
      for (const [index, burst] of bursts.entries()) {
        if (index !== selection.burst) outline(regions.outlineOf(burst), false, modulationName(burst.modulation));
      }
      const chosen = bursts[selection.burst ?? -1];
      if (drag.value) outline(between(...drag.value), true);
      else if (chosen) outline(regions.outlineOf(chosen), true, modulationName(chosen.modulation));
      else if (!regions.isSameRegion(selection, whole)) outline(selection, true);
    });
  }

  const around = regions.fittedInto(
    whole,
    regions.scaled(regions.timesOf(selection), 1.3),
    regions.scaled(regions.bandOf(selection), 2.5),
  );
  const controls = (
    <>
      {field && <HeatLegend z={field.z} />}
      <Choice label="Reduction" options={{ mean: "Mean", peak: "Peak" }} value={kind} onChange={setKind} />
      <button type="button" disabled={regions.isSameRegion(view, around)} onClick={() => onView(around)}>
        Zoom to selection
      </button>
      <button type="button" disabled={regions.isSameRegion(view, whole)} onClick={() => onView(whole)}>
        Show all
      </button>
    </>
  );
  return (
    <Card title="Waterfall" note="dBFS" aside={controls} span={8}>
      <Shown asked={asked} height={WATERFALL_HEIGHT}>
        {() =>
          field && (
            <div
              class="signal-waterfall"
              onPointerDown={(event) => {
                if (event.button !== 0) return;
                event.currentTarget.setPointerCapture(event.pointerId);
                drag.value = [placeOf(event, field), placeOf(event, field)];
              }}
              onPointerMove={(event) => {
                if (drag.value) drag.value = [drag.value[0], placeOf(event, field)];
              }}
              onPointerUp={(event) => release(field, event)}
              onPointerCancel={() => {
                drag.value = null;
              }}
              onWheel={(event) => wheel(field, event)}
            >
              <HeatMap
                label="Power over time and frequency"
                field={() => field}
                height={WATERFALL_HEIGHT}
                gutter={GUTTER}
                decorate={decorate}
              />
            </div>
          )
        }
      </Shown>
    </Card>
  );
}

/** Colours start in the middle of the noise, also where signals fill most of the view. */
function fieldOf(picture: Picture, units: Units): Field {
  const highest = Math.ceil(regions.largestOf(picture.cells));
  const noise = Math.min(regions.quantile(picture.cells, 0.6), regions.quantile(picture.cells, 0.1) + NOISE_DECIBELS);
  const lowest = Math.floor(Math.max(noise, highest - MOST_DECIBELS));
  return {
    ...regions.turned(picture),
    x: units.time.axis(regions.edgesOf(picture.rows), TIME_TICK_SPACING),
    y: units.frequency.axis(regions.edgesOf(picture.columns), FREQUENCY_TICK_SPACING),
    z: { from: lowest, to: Math.max(highest, lowest + LEAST_DECIBELS), unit: "dB" },
  };
}

function between(a: Place, b: Place): Region {
  const [low, high] = [Math.min(a.frequency, b.frequency), Math.max(a.frequency, b.frequency)];
  return { start: Math.min(a.time, b.time), count: Math.abs(a.time - b.time), low, high };
}

/** The smallest burst under the pointer or just beside it, or -1. */
function burstAt(bursts: readonly Burst[], { time, frequency }: Place, { x, y }: Field): number {
  let [found, least] = [-1, Infinity];
  for (const [index, { start, count, center, bandwidth }] of bursts.entries()) {
    const isThen = Math.abs(time - start - count / 2) <= count / 2 + (x.to - x.from) / 200;
    const isThere = Math.abs(frequency - center) <= bandwidth / 2 + (y.to - y.from) / 80;
    if (isThen && isThere && count * bandwidth < least) [found, least] = [index, count * bandwidth];
  }
  return found;
}

function outliner({ pen, theme }: Paper, box: Box, x: Range, y: Range) {
  return (region: Region, isSelected: boolean, label = ""): void => {
    const [left, right] = [xIn(box, x, region.start) - 2, xIn(box, x, region.start + region.count) + 2];
    const [top, bottom] = [yIn(box, y, region.high) - 2, yIn(box, y, region.low) + 2];
    if (right < box.left || left > box.left + box.width || bottom < box.top || top > box.top + box.height) return;
    pen.strokeStyle = isSelected ? theme.orange : theme.text;
    pen.lineWidth = isSelected ? 2 : 1;
    pen.globalAlpha = isSelected ? 1 : 0.55;
    const edge = isSelected ? 0 : 0.5;
    pen.strokeRect(Math.round(left) + edge, Math.round(top) + edge, Math.round(right - left), Math.round(bottom - top));

    const width = pen.measureText(label).width + 8;
    if (!label || (!isSelected && width > right - left + 12)) return;
    const [tagLeft, tagTop] = [Math.round(Math.max(left - 1, box.left)), Math.round(Math.max(top - 16, box.top))];
    pen.globalAlpha = isSelected ? 1 : 0.8;
    pen.fillStyle = isSelected ? theme.orange : theme.surface;
    pen.fillRect(tagLeft, tagTop, width, 15);
    pen.globalAlpha = 1;
    pen.fillStyle = isSelected ? theme.surface : theme.text;
    pen.fillText(label, tagLeft + 4, tagTop + 8);
  };
}
