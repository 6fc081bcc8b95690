// What was measured of a host, beside what its supplier claims.
import { DataTable } from "../display/DataTable";
import { formatSpeed, SPEEDS, type HostFigures } from "./figures";

interface Props {
  claimed: HostFigures | null;
  measured: HostFigures | null;
}

export function FigureTable({ claimed, measured }: Props) {
  const rows = [
    { name: "GPU model", claim: claimed?.gpu_model, found: measured?.gpu_model },
    { name: "GPUs", claim: claimed?.gpus, found: measured?.gpus },
    ...SPEEDS.map((speed) => ({
      name: `${speed.name} speed`,
      claim: formatSpeed(claimed, speed),
      found: formatSpeed(measured, speed),
    })),
  ];
  return (
    <DataTable
      label="Figures"
      rows={rows}
      rowKey={({ name }) => name}
      empty={{ title: "No figures" }}
      columns={[
        { header: "Figure", cell: ({ name }) => name },
        { header: "Measured", kind: "number", cell: ({ found }) => found ?? "Not measured" },
        { header: "Claimed", kind: "number", cell: ({ claim }) => claim ?? "No claim" },
      ]}
    />
  );
}
