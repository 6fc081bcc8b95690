// One page of the market's figures: what stands out, the headlines, and the tables.
import { Alert, Group, List, SimpleGrid, Stack } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Lightbulb } from "lucide-react";
import { call, operatorApi, type Operator } from "../../api/clients";
import { sentence } from "../../api/problem";
import { DownloadButton } from "../../display/DownloadButton";
import { Stat } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { FigurePanel } from "./FigurePanel";
import { ScopeFields, useScope } from "./scope";
import { useUnits } from "./units";

type Analytics = Operator<"Analytics">;

function Findings({ findings }: Pick<Analytics, "findings">) {
  if (findings.length === 0) return null;
  return (
    <Alert role="status" color="yellow" icon={<Lightbulb size={18} />} title="Findings">
      <List size="sm" spacing={4}>
        {findings.map((finding) => (
          <List.Item key={finding}>{sentence(finding)}</List.Item>
        ))}
      </List>
    </Alert>
  );
}

function Headlines({ figures }: Pick<Analytics, "figures">) {
  const units = useUnits();
  if (figures.length === 0) return null;
  return (
    <SimpleGrid cols={{ base: 2, md: 4 }}>
      {figures.map(({ measure: { key, label, unit }, value }) => (
        <Stat
          key={key}
          label={label}
          value={value === null ? "No data" : units[unit].exact(value)}
          note={value === null && unit === "seconds" && "No orders, or too many were never filled"}
        />
      ))}
    </SimpleGrid>
  );
}

export function Analysis({ page }: Pick<Analytics, "page">) {
  const asked = { page, ...useScope() };
  const query = useQuery({
    queryKey: ["analytics", asked],
    queryFn: () =>
      call(operatorApi.GET("/operator/v1/market/analytics", { params: { query: asked } })),
    placeholderData: keepPreviousData,
  });
  return (
    <>
      <Group gap="xs">
        <ScopeFields analytics={query.data} />
        <DownloadButton
          ml="auto"
          name={`market-${page}.csv`}
          path="/operator/v1/market/analytics.csv"
          query={{ ...asked, weeks: String(asked.weeks) }}
        >
          Download CSV
        </DownloadButton>
      </Group>
      <Loaded query={query} rows={8}>
        {({ findings, figures, tables }) => (
          <Stack gap="lg" aria-busy={query.isPlaceholderData}>
            <Findings findings={findings} />
            <Headlines figures={figures} />
            {tables.map((table) => (
              <FigurePanel key={table.key} table={table} />
            ))}
          </Stack>
        )}
      </Loaded>
    </>
  );
}
