// The guide for a new cloud. It stays after the first sale until it is dismissed.
import { Button, Progress, Text, VisuallyHidden } from "@mantine/core";
import { useLocalStorage } from "@mantine/hooks";
import { Check } from "lucide-react";
import { useEffect } from "react";
import type { Operator } from "../../api/clients";
import { Panel } from "../../display/Panel";
import { TextLink } from "../../display/TextLink";
import classes from "./Guide.module.css";
import { stepsOf } from "./steps";

export function Guide({ overview, nodes }: { overview: Operator<"Overview">; nodes: number }) {
  const [following, setFollowing] = useLocalStorage({
    key: "following the guide",
    defaultValue: false,
    getInitialValueInEffect: false,
  });
  const sold = overview.has_sold;
  useEffect(() => {
    if (!sold) setFollowing(true);
  }, [sold, setFollowing]);
  if (sold && !following) return null;

  const steps = stepsOf(overview, nodes);
  const done = steps.filter((step) => step.done).length;
  const next = steps.find((step) => !step.done);
  return (
    <Panel
      flush
      title={sold ? "You have made your first sale" : "Open your cloud"}
      description={
        <>
          {done} of {steps.length} steps are done. The{" "}
          <TextLink inline href="/checklist">
            launch checklist
          </TextLink>{" "}
          says what else to settle.
        </>
      }
      actions={
        sold ? (
          <Button variant="default" onClick={() => setFollowing(false)}>
            Dismiss guide
          </Button>
        ) : (
          <Progress aria-label="Steps done" w={160} value={(100 * done) / steps.length} />
        )
      }
    >
      <ol className={classes.steps} aria-label="Steps">
        {steps.map((step, index) => (
          <li
            key={step.title}
            data-done={step.done || undefined}
            aria-current={step === next ? "step" : undefined}
          >
            <span className={classes.mark} aria-hidden>
              {step.done ? <Check size={15} /> : index + 1}
            </span>
            <div className={classes.words}>
              <Text fw={600}>
                {step.title}
                {step.done && <VisuallyHidden> (done)</VisuallyHidden>}
              </Text>
              {!step.done && (
                <Text component="div" c="dimmed">
                  {step.text}
                </Text>
              )}
            </div>
            {/* It stays mounted, so that its dialog outlives the step. */}
            <div className={classes.action}>
              {step.action({ variant: step === next ? "filled" : "default" })}
            </div>
          </li>
        ))}
      </ol>
    </Panel>
  );
}
