// One card as a stacked bar, which opens to a table of its parts.
import { Text, UnstyledButton } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { ChevronDown, ChevronRight } from "lucide-react";
import { DataTable, TwoLines } from "../../display/DataTable";
import { Panel } from "../../display/Panel";
import { formatBytes, formatPercent } from "../../format/quantity";
import { formatDuration } from "../../format/time";
import { LeaseLink } from "../links";
import classes from "./Attribution.module.css";
import { formatEnergy, keyOf, KINDS, weightOf, weightOfKind, type Card } from "./parts";

function Parts({ card }: { card: Card }) {
  return (
    <div className={classes.table}>
      <Panel flush>
        <DataTable
          label={`Parts of GPU ${card.index}`}
          rows={card.parts}
          rowsAtATime={50}
          rowKey={keyOf}
          empty={{ title: "No parts" }}
          columns={[
            { header: "Part", cell: ({ kind }) => <TwoLines>{KINDS[kind]}</TwoLines> },
            {
              header: "Lease",
              cell: ({ lease, lease_name, organisation }) =>
                lease && (
                  <TwoLines under={organisation}>
                    <LeaseLink id={lease} name={lease_name ?? lease} />
                  </TwoLines>
                ),
            },
            {
              header: "Memory-time",
              kind: "number",
              cell: (part) => (card.observed_us > 0 ? formatPercent(weightOf(card, part)) : "–"),
            },
            { header: "Memory now", kind: "number", cell: ({ bytes }) => formatBytes(bytes) },
            {
              header: "Busy (estimate)",
              kind: "number",
              cell: ({ busy_us }) => formatDuration(busy_us / 1e6),
            },
            {
              header: "Energy (estimate)",
              kind: "number",
              cell: ({ energy_mj }) => formatEnergy(energy_mj),
            },
          ]}
        />
      </Panel>
      <Text size="xs" c="dimmed" mt={8}>
        The whole card has {formatBytes(card.bytes)}. Reports cover{" "}
        {formatDuration(card.observed_us / 1e6)}, in which it was busy for{" "}
        {formatDuration(card.busy_us / 1e6)} and drew {formatEnergy(card.energy_mj)}. Busy time is
        an estimate, and is never billed. What the card draws while idle is unattributed.
      </Text>
    </div>
  );
}

export function CardRow({ card }: { card: Card }) {
  const [opened, { toggle }] = useDisclosure(false);
  const Chevron = opened ? ChevronDown : ChevronRight;
  return (
    <li>
      <UnstyledButton className={classes.card} aria-expanded={opened} onClick={toggle}>
        <span className={classes.name}>
          <Chevron size={14} /> GPU {card.index}
        </span>{" "}
        <span className={classes.bar} aria-hidden>
          {card.parts.map((part) => {
            const weight = weightOf(card, part);
            const whose = part.lease ? ` (${part.lease_name ?? part.lease})` : "";
            return (
              weight > 0 && (
                <span
                  key={keyOf(part)}
                  className={classes.part}
                  data-kind={part.kind}
                  title={`${KINDS[part.kind]}${whose}: ${formatPercent(weight)}`}
                  style={{ width: `${100 * weight}%` }}
                />
              )
            );
          })}
        </span>
        <span className={classes.figures}>
          {formatPercent(weightOfKind(card, "used"))} used,{" "}
          {formatPercent(weightOfKind(card, "reserved_idle"))} reserved idle
        </span>
      </UnstyledButton>
      {opened && <Parts card={card} />}
    </li>
  );
}
