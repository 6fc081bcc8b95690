// The checks that GPUs were put through, at a hand-over or after a repair.
import { Group, Text } from "@mantine/core";
import { CircleCheck, CircleMinus, CircleX } from "lucide-react";
import type { Tenant } from "../api/clients";
import { sentence } from "../api/problem";
import { StateBadge } from "../display/badges";
import { Mono } from "../display/Copy";
import { Facts } from "../display/Panel";
import { humanise } from "../format/quantity";
import classes from "./GpuTests.module.css";

const RESULTS = {
  passed: { Icon: CircleCheck, colour: "green" },
  failed: { Icon: CircleX, colour: "red" },
  not_tried: { Icon: CircleMinus, colour: "gray" },
};

function Finding({ step: { result, found } }: { step: Tenant<"TestStep"> }) {
  const { Icon, colour } = RESULTS[result];
  return (
    <Group gap={6} wrap="nowrap" align="flex-start">
      <Icon
        size={16}
        role="img"
        aria-label={humanise(result)}
        color={`var(--mantine-color-${colour}-text)`}
        style={{ flex: "none", marginTop: 2 }}
      />
      <Text>{found ? sentence(found) : humanise(result)}</Text>
    </Group>
  );
}

function GpuTest({ test, alone }: { test: Tenant<"GpuTest">; alone: boolean }) {
  const { gpu, serial, firmware, steps } = test;
  const passed = steps.filter(({ result }) => result === "passed").length;
  const failed = steps.some(({ result }) => result === "failed");
  return (
    <details className={classes.gpu} open={alone || failed}>
      <summary>
        <span className={classes.verdict}>
          {failed ? (
            <StateBadge state="failed" />
          ) : (
            <StateBadge state="ok" label={`${passed} of ${steps.length} passed`} />
          )}
        </span>
        <Mono>{gpu}</Mono>
      </summary>
      <div className={classes.body}>
        <Facts
          facts={{
            Serial: serial,
            VBIOS: firmware,
            ...Object.fromEntries(
              steps.map((step) => [humanise(step.name), <Finding key={step.name} step={step} />]),
            ),
          }}
        />
      </div>
    </details>
  );
}

/** It belongs in a flush panel. */
export function GpuTests({ tests }: { tests: Tenant<"GpuTest">[] }) {
  return tests.map((test) => <GpuTest key={test.gpu} test={test} alone={tests.length === 1} />);
}
