// How busy a lease's GPUs have been, and how much of their memory was in use.
import { NativeSelect, SimpleGrid, Text } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChartLine } from "lucide-react";
import { useState } from "react";
import { call, tenantApi, type Tenant } from "../../api/clients";
import { Chart, type ChartProps } from "../../charts/Chart";
import { Panel } from "../../display/Panel";
import { Empty, Loaded } from "../../display/states";
import { formatBytes, formatNumber, formatPercent } from "../../format/quantity";
import { isDelivered, type Lease } from "../../leases/lease";

type Use = Tenant<"LeaseUse">;
type GpuUse = Use["samples"][number]["gpus"][number];

const SPANS = [
  { value: "15m", label: "Last 15 minutes" },
  { value: "1h", label: "Last hour" },
  { value: "6h", label: "Last 6 hours" },
  { value: "24h", label: "Last day" },
];

const GIB = 2 ** 30;
const percent = (value: number) => `${Math.round(value)}%`;
const gibibytes = (value: number) => `${formatNumber(Math.round(value * 10) / 10)} GiB`;

/** The samples, with an empty one wherever reports stopped, so that the line breaks there. */
function withGaps({ samples, step_seconds }: Use) {
  const points = samples.map(({ at, gpus }) => ({ time: Date.parse(at) / 1000, gpus }));
  return points.flatMap((point, index) => {
    const silence = point.time - (points[index - 1]?.time ?? point.time);
    const gap = { time: point.time - silence / 2, gpus: [] };
    return silence > Math.max(3 * step_seconds, 60) ? [gap, point] : [point];
  });
}

interface Measure extends Pick<ChartProps, "max" | "format" | "reference"> {
  title: string;
  read: (gpu: GpuUse) => number | null;
  note?: string;
}

const BUSY: Measure = { title: "Use", max: 100, format: percent, read: (gpu) => gpu.percent };
const MEMORY: Measure = {
  title: "Memory",
  format: gibibytes,
  read: (gpu) => gpu.memory_used_bytes / GIB,
};

function measuresOfGpus(all: GpuUse[]): Measure[] {
  const max = Math.ceil(Math.max(...all.map((gpu) => gpu.memory_bytes)) / GIB) || undefined;
  return [BUSY, { ...MEMORY, max }];
}

function measuresOfShare(share: NonNullable<Lease["share"]>, all: GpuUse[]): Measure[] {
  const part = share.eighths / 8;
  const most = Math.max(share.memory_bytes, ...all.map((gpu) => gpu.memory_used_bytes));
  const memory: Measure = {
    ...MEMORY,
    max: Math.ceil((1.1 * most) / GIB),
    reference: {
      name: `Your limit: ${formatBytes(share.memory_bytes)}`,
      value: share.memory_bytes / GIB,
    },
  };
  if (share.isolation === "mig") {
    return [{ ...memory, note: "Under MIG, the driver does not say how busy a share is." }];
  }
  const compute: Measure = {
    ...BUSY,
    title: "Compute",
    reference: { name: `Your share: ${formatPercent(part)}`, value: 100 * part },
    note: `An estimate of your part of the whole GPU’s time. It is not billed.${share.lends_idle_time ? " It can pass your share while neighbours are idle." : ""}`,
  };
  return [memory, compute];
}

function Charts({ use, lease }: { use: Use; lease: Lease }) {
  const points = withGaps(use);
  const all = points.flatMap(({ gpus }) => gpus);
  // A share is one line, though it may come back from a stop on another card.
  const uuids = [...new Set(all.map(({ uuid }) => uuid))].slice(0, lease.share ? 1 : undefined);
  const charts = lease.share ? measuresOfShare(lease.share, all) : measuresOfGpus(all);
  return (
    <SimpleGrid cols={{ base: 1, sm: charts.length }}>
      {charts.map(({ title, read, note, ...scale }) => {
        const series = uuids.map((uuid, index) => ({
          name: lease.share ? title : `GPU ${index}`,
          values: points.map(({ gpus }) => {
            const gpu = lease.share ? gpus[0] : gpus.find((one) => one.uuid === uuid);
            return gpu ? read(gpu) : null;
          }),
        }));
        const latest = series.flatMap(({ values }) => values.at(-1) ?? []);
        const mean = latest.length
          ? scale.format(latest.reduce((a, b) => a + b) / latest.length)
          : "not reported";
        return (
          <div key={title}>
            <Text c="dimmed" mb={4}>
              {title}
              {isDelivered(lease) ? " now" : " when last read"}:{" "}
              <Text component="b" c="var(--mantine-color-text)" fw={600}>
                {mean}
              </Text>
              {latest.length > 1 && " per GPU"}
            </Text>
            <Chart
              kind="lines"
              label={`GPU ${title.toLowerCase()} over time, last ${mean}`}
              times={points.map(({ time }) => time)}
              series={series}
              height={180}
              {...scale}
            />
            {note && (
              <Text size="xs" c="dimmed" mt={6}>
                {note}
              </Text>
            )}
          </div>
        );
      })}
    </SimpleGrid>
  );
}

export function GpuCharts({ lease }: { lease: Lease }) {
  const [span, setSpan] = useState("15m");
  const params = { path: { id: lease.id }, query: { span } };
  const query = useQuery({
    queryKey: ["gpu-use", params],
    queryFn: () => call(tenantApi.GET("/v1/leases/{id}/gpu-use", { params })),
    placeholderData: keepPreviousData,
    refetchInterval: isDelivered(lease) && 5000,
  });
  return (
    <Panel
      title={lease.share ? "GPU share" : "GPUs"}
      actions={
        <NativeSelect
          aria-label="Span of the charts"
          size="xs"
          data={SPANS}
          value={span}
          onChange={({ target }) => setSpan(target.value)}
        />
      }
    >
      <Loaded query={query} rows={5}>
        {(use) =>
          use.samples.length > 0 ? (
            <Charts use={use} lease={lease} />
          ) : (
            <Empty
              icon={ChartLine}
              title="No readings in this span"
              text="Use and memory are read while the pod runs."
            />
          )
        }
      </Loaded>
    </Panel>
  );
}
