import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { heatRamp } from "../base/colours.ts";
import { clamp, shareOf } from "../base/scale.ts";
import { type Axis, ticksOf } from "./axes.ts";
import { Canvas, type Paper } from "./canvas.tsx";
import { Empty } from "./card.tsx";
import { type Field, pooled } from "./field.ts";
import type { Place, SurfaceScene, Viewpoint } from "./surface_scene.ts";

const MOST_CELLS_A_SIDE = 192;
const FIRST_VIEWPOINT: Viewpoint = { turn: -0.4, tilt: 0.55, distance: 5.2 };
const ARROWS: Readonly<Record<string, readonly [number, number]>> = {
  ArrowLeft: [-20, 0],
  ArrowRight: [20, 0],
  ArrowUp: [0, -20],
  ArrowDown: [0, 20],
};

interface Props {
  readonly label: string;
  /** Called for each picture with a count of columns, and again when a signal that it read has changed. */
  readonly field: (columns: number) => Field;
  readonly height?: number;
}

/** A field in relief. Dragging or the arrow keys turn it, and the wheel with Ctrl comes closer. */
export function Surface({ label, field, height = 320 }: Props): JSX.Element {
  const scene = useScene();
  const viewpoint = useSignal(FIRST_VIEWPOINT);
  if (scene === "failed") {
    return (
      <Empty title="The surface cannot be drawn">This browser has no WebGL. The heat map has the same data.</Empty>
    );
  }

  function move(right: number, down: number, farther = 0): void {
    const { turn, tilt, distance } = viewpoint.value;
    viewpoint.value = {
      turn: turn - right / 200,
      tilt: clamp(tilt + down / 200, 0.05, 1.5),
      distance: clamp(distance * Math.exp(farther / 500), 2.5, 10),
    };
  }

  return (
    <div class="plot grab" style={{ height: `${height}px` }}>
      <Canvas
        label={label}
        tabIndex={0}
        draw={(paper) => scene && drawSurface(paper, scene, field(MOST_CELLS_A_SIDE), viewpoint.value)}
        onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
        onPointerMove={(event) => event.buttons === 1 && move(event.movementX, event.movementY)}
        onWheel={(event) => {
          if (!event.ctrlKey) return;
          event.preventDefault();
          move(0, 0, event.deltaY);
        }}
        onKeyDown={(event) => {
          const arrow = ARROWS[event.key];
          if (!arrow) return;
          event.preventDefault();
          move(...arrow);
        }}
      />
    </div>
  );
}

function useScene(): SurfaceScene | "failed" | null {
  const [scene, setScene] = useState<SurfaceScene | "failed" | null>(null);
  useEffect(() => {
    const made = import("./surface_scene.js").then(({ SurfaceScene }) => new SurfaceScene());
    made.then(setScene, () => setScene("failed"));
    return () => made.then((loaded) => loaded.dispose()).catch(() => {});
  }, []);
  return scene;
}

function drawSurface(paper: Paper, scene: SurfaceScene, whole: Field, viewpoint: Viewpoint): void {
  const { pen, width, height, theme } = paper;
  const { values, rows, columns, x, y, z } = pooled(whole, MOST_CELLS_A_SIDE, MOST_CELLS_A_SIDE);
  const marksOf = (axis: Axis, pixels: number) =>
    ticksOf(axis, pixels, 60).map(({ value, label }) => ({ at: shareOf(axis, value), label }));
  const [alongX, alongY, up] = [marksOf(x, 420), marksOf(y, 240), marksOf(z, 120)];
  // Labels go on the edges that face the viewer, and the scale of heights stands at the back.
  const [nearX, nearY] = [Number(Math.sin(viewpoint.turn) > 0), Number(Math.cos(viewpoint.turn) < 0)];
  const line = (from: Place, to: Place) => [from, to] as const;
  const lines = [
    ...[0, 1, ...alongX.map(({ at }) => at)].map((at) => line([at, 0, 0], [at, 1, 0])),
    ...[0, 1].map((at) => line([0, at, 0], [1, at, 0])),
    ...up.map(({ at }) => line([0, 1 - nearY, at], [1, 1 - nearY, at])),
  ];
  const heights = Float32Array.from(values, (value) => clamp(shareOf(z, value), 0, 1));
  const relief = { heights, rows, columns, lines, ramp: heatRamp(theme.dark), lineColour: theme.border };
  pen.drawImage(scene.render(relief, viewpoint, pen.canvas.width, pen.canvas.height), 0, 0, width, height);

  const outside = (edge: number, by: number): number => (edge === 0 ? -by : 1 + by);
  const write = (label: string, place: Place, align: CanvasTextAlign): void => {
    const point = scene.project(place);
    pen.textAlign = align;
    pen.fillText(label, point.x * width, point.y * height);
  };
  const outward = nearX === nearY ? "right" : "left";
  pen.fillStyle = theme.muted;
  for (const { at, label } of alongX) write(label, [at, outside(nearY, 0.1), 0], "center");
  for (const { at, label } of alongY) write(label, [outside(nearX, 0.03), at, 0], outward);
  for (const { at, label } of up.slice(1)) write(label, [outside(nearX, 0.02), 1 - nearY, at], outward);
}
