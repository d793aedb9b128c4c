import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { clamp, type Range } from "../../base/scale.ts";
import { BANDS, type Band, type Lanes, type Slice } from "../../data/lanes.ts";
import { trackLanes } from "../../data/spans.ts";
import { pick, selection } from "../../state/focus.ts";
import { describeSlice } from "../../time/slice_tooltip.tsx";
import { drawLane, drawMarks, sliceAt } from "../../time/slices.ts";
import type { Box } from "../../widgets/axes.ts";
import type { Paper } from "../../widgets/canvas.tsx";
import type { Track } from "../../wire/index.ts";
import { outlinePicked } from "./outlines.ts";
import { drawUncovered, Row, type Touch } from "./row.tsx";

const LANE = 18;
const WORK_LANE = 26;
const PADDING = 2;
const LANES_WHEN_FOLDED: Depths = { range: 3, frame: 6, op: 2, work: 4, stacks: 0 };
const lanesWhenFolded = (band: Band): number => LANES_WHEN_FOLDED[band] ?? 2;
const MOST_LANES = 64;

/** How deep each band has ever been. A row only grows, so that the page does not jump as the view moves. */
type Depths = Partial<Record<Band, number>>;

interface Place {
  readonly band: Band;
  readonly depth: number;
  readonly top: number;
  readonly height: number;
}

function placesOf(depths: Depths, isUnfolded: boolean): Place[] {
  let top = PADDING;
  return BANDS.filter((band) => band !== (isUnfolded ? "samples" : "stacks")).flatMap((band) => {
    const count = Math.min(depths[band] ?? 0, isUnfolded ? MOST_LANES : lanesWhenFolded(band));
    return Array.from({ length: count }, (_, depth) => {
      const height = band === "work" && depth === 0 ? WORK_LANE : LANE;
      top += height;
      return { band, depth, top: top - height, height };
    });
  });
}

function deepened(depths: Depths, lanes: Lanes): Depths {
  const deeper = BANDS.filter((band) => (lanes[band]?.length ?? 0) > (depths[band] ?? 0));
  return deeper.length === 0
    ? depths
    : { ...depths, ...Object.fromEntries(deeper.map((band) => [band, lanes[band]?.length])) };
}

export const nameOfTrack = (track: Track): string => {
  const plain = `${track.device ? "Stream" : "Thread"} ${track.number}`;
  return !track.name.trim() || track.name.trim().toLowerCase() === plain.toLowerCase() ? plain : track.name;
};

/** A stream, or a thread with its ranges, operators, calls and sampled stacks. */
export function TrackRow({ track }: { track: Track }): JSX.Element {
  const [depths, setDepths] = useState<Depths>(track.device ? { work: 1 } : {});
  const [isUnfolded, setUnfolded] = useState(false);
  const places = placesOf(depths, isUnfolded);
  const name = nameOfTrack(track);

  function draw(paper: Paper, box: Box, view: Range): void {
    const lanes = trackLanes.read(track.id, box.width) ?? {};
    setDepths(deepened(depths, lanes));
    drawUncovered(paper, box, view, ({ kind, process }) => kind === "trace" && process === track.process);
    for (const { band, depth, top, height } of places) {
      const [lane, laneBox] = [lanes[band]?.[depth] ?? [], { ...box, top, height: height - 1 }];
      (band === "marks" ? drawMarks : drawLane)(paper, laneBox, view, lane);
      outlinePicked(paper, laneBox, view, lane, track.id);
    }
  }

  function sliceUnder({ y, time, slack, width }: Touch): Slice | undefined {
    const place = places.find(({ top, height }) => y < top + height);
    return place && sliceAt(trackLanes.read(track.id, width)?.[place.band]?.[place.depth] ?? [], time, slack);
  }

  function pickUnder(touch: Touch): void {
    const slice = sliceUnder(touch);
    selection.value = slice?.stack && slice.to > slice.from ? { from: slice.from, to: slice.to } : null;
    if (slice?.name === undefined) {
      pick(null);
      return;
    }
    const at = Math.round(slice.merged ? clamp(touch.time, slice.from, slice.to) : (slice.from + slice.to) / 2);
    pick({ track: track.id, at, name: slice.name, slack: slice.merged ? Math.ceil(slice.to - slice.from) : 1 });
  }

  const hasMore = BANDS.some((band) => (depths[band] ?? 0) > lanesWhenFolded(band));
  const gutter = hasMore ? (
    <button
      type="button"
      class="fold cut"
      aria-expanded={isUnfolded}
      title={name}
      onClick={() => setUnfolded(!isUnfolded)}
    >
      {name}
    </button>
  ) : (
    <span class="cut" title={name}>
      {name}
    </span>
  );
  const last = places.at(-1);
  const height = (last ? last.top + last.height : PADDING + LANE) + PADDING - 1;
  const describe = (touch: Touch): ComponentChildren => describeSlice(sliceUnder(touch));
  return (
    <Row
      name={name}
      gutter={gutter}
      height={height}
      track={track.id}
      draw={draw}
      describe={describe}
      onPick={pickUnder}
    />
  );
}
