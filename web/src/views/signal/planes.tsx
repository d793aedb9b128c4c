import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Axis } from "../../widgets/axes.ts";
import { Card, Choice } from "../../widgets/card.tsx";
import type { Field } from "../../widgets/field.ts";
import { HeatLegend, HeatMap } from "../../widgets/heat_map.tsx";
import { Surface } from "../../widgets/surface.tsx";
import { edgesOf, largestOf, quantile, turned } from "./regions.ts";
import { type Picture, picturePath, type Region } from "./requests.ts";
import { FREQUENCY_TICK_SPACING, TIME_TICK_SPACING, type Units } from "./units.ts";
import { type Asked, Shown, usePicture } from "./use_picture.tsx";

const HEIGHT = 300;
const GUTTER = 68;

interface Props {
  readonly selection: Region;
  readonly units: Units;
}

export function WignerPlane({ selection, units }: Props): JSX.Element {
  const [kind, setKind] = useState<"smoothed" | "pseudo">("smoothed");
  const asked = usePicture(picturePath("wigner", selection, kind));
  const field = useMemo(() => {
    if (!asked.picture) return undefined;
    const whole = fieldOf(asked.picture, (range) => units.time.axis(range, TIME_TICK_SPACING), units);
    // A few cells stand far above the rest, and would leave those dim.
    return { ...whole, z: { ...whole.z, to: Math.max(10, 5 * Math.ceil(quantile(whole.values, 0.998) / 5)) } };
  }, [asked.picture, units]);
  const controls = (
    <>
      {field && <HeatLegend z={field.z} />}
      <Choice
        label="Distribution"
        options={{ smoothed: "Smoothed", pseudo: "Pseudo" }}
        value={kind}
        onChange={setKind}
      />
    </>
  );
  return (
    <Card title="Wigner-Ville" note={extentNote(asked, selection, units)} aside={controls} span={6}>
      <Shown asked={asked} height={HEIGHT}>
        {() => field && <HeatMap label="Wigner-Ville plane" field={() => field} height={HEIGHT} gutter={GUTTER} />}
      </Shown>
    </Card>
  );
}

export function Correlation({ selection, units }: Props): JSX.Element {
  const [kind, setKind] = useState<"plain" | "conjugate">("plain");
  const [look, setLook] = useState<"surface" | "map">("surface");
  const asked = usePicture(picturePath("correlation", selection, kind));
  const field = useMemo(
    () => asked.picture && fieldOf(asked.picture, (range) => units.frequency.axis(range, 70), units),
    [asked.picture, units],
  );
  const controls = (
    <>
      <Choice label="Product" options={{ plain: "Plain", conjugate: "Conjugate" }} value={kind} onChange={setKind} />
      <Choice label="Look" options={{ surface: "Surface", map: "Map" }} value={look} onChange={setLook} />
    </>
  );
  const label = "Spectral correlation over cycle frequency and frequency";
  return (
    <Card title="Spectral correlation" note={extentNote(asked, selection, units)} aside={controls} span={6}>
      <Shown asked={asked} height={HEIGHT - 18}>
        {() =>
          field &&
          (look === "surface" ? (
            <Surface label={label} field={() => field} height={HEIGHT - 18} />
          ) : (
            <HeatMap label={label} field={() => field} height={HEIGHT - 18} gutter={GUTTER} />
          ))
        }
      </Shown>
      <p class="muted signal-caption">
        Cycle frequency runs across, and frequency {look === "surface" ? "back" : "up"}, from the selection's centre.
      </p>
    </Card>
  );
}

/** As shares of the peak. The distribution's negative values take the colour of 0. */
function fieldOf(picture: Picture, across: (range: Axis) => Axis, units: Units): Field & { values: Float32Array } {
  const { values, rows, columns } = turned(picture);
  const peak = Math.max(largestOf(values), 1e-30);
  return {
    values: values.map((value) => (100 * value) / peak),
    rows,
    columns,
    x: across(edgesOf(picture.rows)),
    y: units.frequency.axis(edgesOf(picture.columns), FREQUENCY_TICK_SPACING),
    z: { from: 0, to: 100, unit: "%" },
  };
}

function extentNote({ picture, isStale }: Asked, selection: Region, units: Units): string {
  if (!picture || isStale || picture.samples_used >= selection.count) return "of the selection";
  return `of the selection's first ${units.duration(picture.samples_used)}`;
}
