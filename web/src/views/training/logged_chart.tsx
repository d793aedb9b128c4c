import type { JSX } from "preact";
import { formatPlain } from "../../base/format.ts";
import type { Token } from "../../base/theme.ts";
import { curveOf } from "../../data/samples.ts";
import { TimeChart } from "../../time/time_chart.tsx";
import type { CardProps } from "../../widgets/card.tsx";
import type { Series } from "../../wire/index.ts";

interface Props extends Pick<CardProps, "title" | "span"> {
  readonly series: Series;
  readonly colour: Token;
}

export function LoggedChart({ series, colour, ...card }: Props): JSX.Element {
  const read = (pixels: number) => curveOf(series, pixels);
  const traces = [{ label: "Last", colour, read, isLevel: true }];
  return <TimeChart {...card} y={{ format: formatPlain }} height={110} traces={traces} />;
}
