// The tokens that were used in a period: by day, by model, by key and by project.
import { NativeSelect } from "@mantine/core";
import { useSetState } from "@mantine/hooks";
import { skipToken, useQuery } from "@tanstack/react-query";
import { CalendarRange, Gauge } from "lucide-react";
import { call, tenantApi, type Tenant } from "../../api/clients";
import { PeriodFields } from "../../billing/PeriodFields";
import { namedPeriods, queryFor } from "../../billing/periods";
import { Chart } from "../../charts/Chart";
import { TwoLines } from "../../display/DataTable";
import { Panel, Stat, Stats } from "../../display/Panel";
import { Empty, Loaded } from "../../display/states";
import { useNow } from "../../display/When";
import { formatSmallMoney } from "../../format/money";
import { formatCompact, formatNumber, humanise, plural } from "../../format/quantity";
import { useFilters } from "../../forms/filters";
import { DAY, epochSeconds, stepsOf, tokenSeries } from "../../inference/series";
import { useProjects } from "../../members/projects";
import { Page } from "../../shell/Page";
import { useModelOffers } from "../queries";
import { TokenTable } from "./TokenTable";
import { totalsBy, type Line } from "./totals";

type Usage = Tenant<"TokenUsage">;

const REFRESH_MS = 10_000;

function Totals({ usage }: { usage: Usage }) {
  const { estimated_requests: estimated } = usage;
  return (
    <Stats>
      <Stat
        label="Cost"
        value={formatSmallMoney(usage.amount, usage.currency)}
        note="Before promotional credit and tax"
      />
      <Stat
        label="Requests"
        value={formatNumber(usage.requests)}
        note={estimated > 0 && `Tokens were estimated for ${formatNumber(estimated)}`}
      />
      <Stat
        label="Input tokens"
        value={formatNumber(usage.input_tokens)}
        note={`${formatNumber(usage.cached_tokens)} of them cached`}
      />
      <Stat label="Output tokens" value={formatNumber(usage.output_tokens)} />
    </Stats>
  );
}

function DayChart({ usage, span }: { usage: Usage; span: { from: string; to: string } }) {
  const times = stepsOf(span, DAY);
  const days = new Map(
    totalsBy(usage.lines, ({ day }) => day).map(({ day, counts }) => [epochSeconds(day), counts]),
  );
  return (
    <Chart
      kind="days"
      label={`Tokens by day, ${plural(usage.input_tokens + usage.output_tokens, "token")} in all`}
      times={times}
      series={tokenSeries(times.map((time) => days.get(time)))}
      format={formatNumber}
      formatTick={formatCompact}
    />
  );
}

function keyNameOf({ key, key_name }: Line) {
  if (key === "console") return <TwoLines under="The playground and batches">Console</TwoLines>;
  return <TwoLines under={key}>{key_name ?? "A revoked key"}</TwoLines>;
}

function Tables({ usage }: { usage: Usage }) {
  const { projects, nameOf } = useProjects();
  return (
    <>
      <TokenTable
        usage={usage}
        by="Model"
        groupOf={({ model, tier }) => `${model} ${tier}`}
        nameOf={({ model, tier }) => <TwoLines under={humanise(tier)}>{model}</TwoLines>}
      />
      <TokenTable usage={usage} by="Key" groupOf={({ key }) => key} nameOf={keyNameOf} />
      {projects.length > 1 && (
        <TokenTable
          usage={usage}
          by="Project"
          groupOf={({ project }) => project}
          nameOf={({ project }) => <TwoLines>{nameOf(project)}</TwoLines>}
        />
      )}
    </>
  );
}

export default function TokenUsagePage() {
  const [period, change] = useSetState(namedPeriods(useNow())["This month"]);
  const [{ model }, filter] = useFilters({ model: "" });
  const span = queryFor(period);
  const query = span && { ...span, model: model || undefined };
  const usage = useQuery({
    queryKey: ["token-usage", query],
    queryFn: query
      ? () => call(tenantApi.GET("/v1/usage/tokens", { params: { query } }))
      : skipToken,
    refetchInterval: REFRESH_MS,
  });
  // A model that is no longer on sale may still have been used.
  const models = new Set([
    ...(useModelOffers().data ?? []).map(({ name }) => name),
    ...(usage.data?.lines ?? []).map((line) => line.model),
    ...(model ? [model] : []),
  ]);
  return (
    <Page title="Token usage" description="Whether invoiced or not. Days are in UTC.">
      {usage.data && <Totals usage={usage.data} />}
      <Panel
        filters={
          <>
            <PeriodFields period={period} change={change} />
            <NativeSelect
              label="Model"
              size="xs"
              data={[{ value: "", label: "All models" }, ...[...models].sort()]}
              value={model}
              onChange={({ target }) => filter({ model: target.value })}
            />
          </>
        }
      >
        {span ? (
          <Loaded query={usage} rows={6}>
            {(data) =>
              data.lines.length > 0 ? (
                <DayChart usage={data} span={span} />
              ) : (
                <Empty icon={Gauge} title="No tokens in this period" />
              )
            }
          </Loaded>
        ) : (
          <Empty icon={CalendarRange} title="Choose two dates, the earlier one first" />
        )}
      </Panel>
      {usage.data && usage.data.lines.length > 0 && <Tables usage={usage.data} />}
    </Page>
  );
}
