// The measured plan, and a what-if that starts from it.
import { Alert, Button, Group, Stack, Text } from "@mantine/core";
import { Info, TriangleAlert } from "lucide-react";
import { useEffect, useEffectEvent, useState, type ReactNode } from "react";
import { call, operatorApi, type Operator } from "../../api/clients";
import { StateBadge } from "../../display/badges";
import { Panel } from "../../display/Panel";
import { TextLink } from "../../display/TextLink";
import { formatUtcDate } from "../../format/time";
import { FormProblem, SubmitButton } from "../../forms/Form";
import { useApiForm } from "../../forms/useApiForm";
import { formatQuantity } from "../figures";
import { atCostField } from "./costs";
import { useMoneyFormats } from "./money";
import { PLAN_RULES, planOf, typedPlan, withExamples, type Forecast } from "./plan";
import { PlanFields } from "./PlanFields";
import { Results } from "./Results";

type Economics = Operator<"Economics">;

function Measured({ measured }: { measured: Economics }) {
  const { money } = useMoneyFormats();
  if (Number(measured.delivered_gpu_hours) === 0) return null;
  return (
    <Text c="dimmed" style={{ flex: "1 1 20rem" }}>
      Measured from {formatUtcDate(measured.from)} to {formatUtcDate(Date.parse(measured.to) - 1)}:{" "}
      {formatQuantity(measured.paid_gpu_hours)} of {formatQuantity(measured.delivered_gpu_hours)}{" "}
      delivered GPU-hours were paid for, and earned {money(measured.gpu_revenue)}.
      {Number(measured.other_revenue) !== 0 &&
        ` The plan leaves out ${money(measured.other_revenue)} from meters and fees.`}
    </Text>
  );
}

// Health below this is seldom a rate to plan a month on.
const POOR_HEALTH = 50;

function PoorHealth({ measured: { plan, delivered_gpu_hours } }: { measured: Economics }) {
  if (Number(delivered_gpu_hours) === 0 || Number(plan.health) >= POOR_HEALTH) return null;
  return (
    <Alert role="note" color="yellow" icon={<TriangleAlert size={18} />}>
      Only {formatQuantity(plan.health)}% of the delivered GPU-hours were healthy, as{" "}
      <TextLink inline href="/capacity">
        the capacity accounts
      </TextLink>{" "}
      explain. If the servers were still being set up, choose a later period or enter the health
      that you expect.
    </Alert>
  );
}

function lackOf({ plan }: Economics): string | null {
  if (plan.gpus === 0) return "There is no fleet to measure yet.";
  if (!(Number(plan.occupancy) > 0 && Number(plan.billable) > 0 && plan.price_per_gpu_hour))
    return "There were no sales to measure in this period.";
  return plan.costs.length > 0 ? null : "No costs are saved, so all revenue counts as profit.";
}

const differ = (a: unknown, b: unknown) => JSON.stringify(a) !== JSON.stringify(b);

export function Planner({ measured, picker }: { measured: Economics; picker: ReactNode }) {
  const [whatIf, setWhatIf] = useState<Forecast | null>(null);
  const form = useApiForm({
    initialValues: typedPlan(measured.plan),
    validate: PLAN_RULES,
    async submit(typed) {
      const plan = planOf(typed);
      const request = operatorApi.POST("/operator/v1/economics/plan", { body: plan });
      const outlook = await call(request).catch(atCostField(plan.costs));
      return { plan, outlook, basis: "Planned" } as const;
    },
    onDone: setWhatIf,
  });

  const [start, setStart] = useState(form.values);
  const isEdited = differ(form.values, start);

  function goBack() {
    const values = typedPlan(measured.plan);
    form.setInitialValues(values);
    form.reset();
    setStart(values);
    setWhatIf(null);
  }

  // New measurements replace the inputs. A what-if takes only new costs, unless it has its own.
  const follow = useEffectEvent(() => {
    if (!isEdited && !whatIf) return goBack();
    if (differ(form.values.costs, start.costs)) return;
    const { costs } = typedPlan(measured.plan);
    form.setValues({ costs });
    setStart({ ...start, costs });
  });
  // eslint-disable-next-line react-hooks/set-state-in-effect -- The form cannot be reset in a render.
  useEffect(() => follow(), [measured.plan]);

  const isStale = whatIf ? differ(planOf(form.values), whatIf.plan) : isEdited;
  const lack = lackOf(measured);
  const forecast: Forecast = whatIf ?? { ...measured, basis: "Measured" };
  return (
    <>
      <Panel
        title="Inputs"
        description="Today’s fleet at its measured rates. Change any input to ask what if."
        actions={
          <StateBadge
            state="plan"
            color={whatIf ? "violet" : "green"}
            label={whatIf ? "What-if" : "Measured"}
          />
        }
        filters={
          <>
            {picker}
            <Measured measured={measured} />
          </>
        }
      >
        <form onSubmit={form.send} noValidate>
          <Stack>
            {!whatIf && <PoorHealth measured={measured} />}
            {lack && (
              <Alert role="note" color="blue" icon={<Info size={18} />}>
                <Group justify="space-between" gap="xs">
                  {lack} Enter what you expect, or start from round example figures.
                  <Button
                    variant="default"
                    size="xs"
                    onClick={({ currentTarget }) => {
                      form.setValues(withExamples(form.getValues()));
                      currentTarget.form?.requestSubmit();
                    }}
                  >
                    Fill the gaps with examples
                  </Button>
                </Group>
              </Alert>
            )}
            <PlanFields form={form} />
            <FormProblem form={form} />
            <Group gap="xs">
              <SubmitButton form={form}>Calculate</SubmitButton>
              {(whatIf || isEdited) && (
                <Button variant="default" onClick={goBack}>
                  Back to measured
                </Button>
              )}
              <Text c="dimmed" role="status">
                {isStale &&
                  forecast.plan.gpus > 0 &&
                  "The figures below are from before your changes."}
              </Text>
            </Group>
          </Stack>
        </form>
      </Panel>
      {forecast.plan.gpus > 0 && <Results {...forecast} />}
    </>
  );
}
