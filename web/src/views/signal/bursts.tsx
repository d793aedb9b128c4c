import type { JSX } from "preact";
import { ABSENT, formatCount, formatPercent, isKnown } from "../../base/format.ts";
import { Card, Empty, Meter } from "../../widgets/card.tsx";
import { type Column, numberColumn, Table } from "../../widgets/table.tsx";
import type { Burst, Scan } from "./requests.ts";
import { modulationName, type Unit, type Units } from "./units.ts";
import { WATERFALL_HEIGHT } from "./waterfall.tsx";

interface Props {
  readonly scan: Scan;
  readonly units: Units;
  readonly picked: Burst | undefined;
  readonly onPick: (burst: Burst) => void;
}

export function Bursts(props: Props): JSX.Element {
  const { scan } = props;
  const note = scan.state === "done" && `${scan.is_complete ? "" : "the first "}${formatCount(scan.bursts.length)}`;
  return (
    <Card title="Bursts" note={note} span={4}>
      <div class="signal-bursts" style={{ height: `${WATERFALL_HEIGHT + 7}px` }}>
        <Content {...props} />
      </div>
    </Card>
  );
}

function Content({ scan, units, picked, onPick }: Props): JSX.Element {
  if (scan.state === "failed") return <Empty title="The scan failed">{scan.message}</Empty>;
  if (scan.state === "scanning") {
    return (
      <Empty title={`Scanning: ${formatPercent(Math.floor(scan.share * 100))}`}>
        <Meter share={scan.share} />
      </Empty>
    );
  }
  if (scan.bursts.length === 0) {
    return <Empty title="Nothing stands above the noise">Drag over the waterfall to look at a part of it.</Empty>;
  }
  const inUnit = (unit: Unit) => (value: number | null | undefined) => (isKnown(value) ? unit.format(value) : ABSENT);
  const columns: Column<Burst>[] = [
    {
      title: "Modulation",
      value: ({ modulation }) => modulation,
      cell: ({ modulation }) => modulationName(modulation),
    },
    numberColumn("Start", ({ start }) => start, inUnit(units.time)),
    numberColumn("Centre", ({ center }) => center, inUnit(units.frequency), "Relative to the tuning"),
    numberColumn("Symbols", ({ symbol_rate }) => symbol_rate, inUnit(units.symbols), "The symbol rate"),
    numberColumn(
      "SNR",
      ({ snr_db }) => snr_db,
      (value) => `${value?.toFixed(0)} dB`,
      "Within the burst's bandwidth",
    ),
  ];
  const isPicked = (burst: Burst): boolean => burst === picked;
  return <Table label="Bursts" columns={columns} rows={scan.bursts} page={100} onPick={onPick} isPicked={isPicked} />;
}
