import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Range } from "../../base/scale.ts";
import { type Box, clipped, xIn } from "../../widgets/axes.ts";
import type { Paper } from "../../widgets/canvas.tsx";
import { Card } from "../../widgets/card.tsx";
import { Legend, type Line, LineChart } from "../../widgets/line_chart.tsx";
import { bandOf, largestOf } from "./regions.ts";
import { type Picture, picturePath, type Region } from "./requests.ts";
import { TIME_TICK_SPACING, type Units } from "./units.ts";
import { Shown, usePicture } from "./use_picture.tsx";

export const SPECTRUM_HEIGHT = 190;
const DEEPEST_DECIBELS = 120;

interface Props {
  readonly view: Region;
  readonly selection: Region;
  readonly units: Units;
}

export function Spectrum({ view, selection, units }: Props): JSX.Element {
  const { start, count } = selection;
  const inView = usePicture(picturePath("spectrum", view));
  const selected = usePicture(picturePath("spectrum", { ...view, start, count }));
  const lines = useMemo((): Line[] => {
    const line = (label: string, picture: Picture | undefined, style: Pick<Line, "colour" | "filled">): Line[] =>
      picture ? [{ label, curve: curveOf(picture, units), ...style }] : [];
    return [
      ...line("In view", inView.picture, { colour: "grey" }),
      ...line("During the selection", selected.picture, { colour: "blue", filled: true }),
    ];
  }, [inView.picture, selected.picture, units]);

  function shadeBand(paper: Paper, box: Box, x: Range): void {
    if (selection.low <= view.low && selection.high >= view.high) return;
    const [left, right] = [xIn(box, x, selection.low), xIn(box, x, selection.high)];
    clipped(paper, box, () => {
      paper.pen.fillStyle = paper.theme.orange;
      paper.pen.fillRect(left, box.top + box.height - 2, Math.max(1, right - left), 2);
      paper.pen.globalAlpha = 0.09;
      paper.pen.fillRect(left, box.top, Math.max(1, right - left), box.height);
    });
  }

  const x = units.frequency.axis(bandOf(view), TIME_TICK_SPACING);
  return (
    <Card title="Power spectral density" note={units.density.name} aside={<Legend lines={lines} />} span={8}>
      <Shown asked={{ ...selected, isStale: selected.isStale || inView.isStale }} height={SPECTRUM_HEIGHT}>
        {() => (
          <LineChart
            label="Power over frequency"
            plot={() => ({ x, y: { unit: "dB" }, lines })}
            height={SPECTRUM_HEIGHT}
            decorate={shadeBand}
          />
        )}
      </Shown>
    </Card>
  );
}

function curveOf({ cells, columns }: Picture, units: Units): Line["curve"] {
  const floor = largestOf(cells) - DEEPEST_DECIBELS;
  return {
    x: Float64Array.from(cells, (_, index) => columns.first + index * columns.step),
    y: cells.map((value) => Math.max(value, floor) + units.density.offset),
  };
}
