// Changes the limits on one key's inference requests.
import { Text } from "@mantine/core";
import { ROW_BUTTON } from "../forms/DialogButton";
import { FormButton } from "../forms/FormButton";
import { LimitFields } from "../inference/LimitFields";
import { LIMIT_RULES, limitsOf, typedLimits, type Limits } from "../inference/limits";

interface Props {
  name: string;
  limits: Limits;
  save: (limits: Limits) => Promise<unknown>;
}

export function ChangeLimits({ name, limits, save }: Props) {
  return (
    <FormButton
      {...ROW_BUTTON}
      label="Limits"
      aria-label={`Limits of ${name}`}
      title={`Inference limits of ${name}`}
      submitLabel="Save"
      done={() => "The limits are saved."}
      form={{
        initialValues: { limits: typedLimits(limits) },
        validate: { limits: LIMIT_RULES },
        submit: (typed) => save(limitsOf(typed.limits)),
      }}
    >
      {(form) => (
        <>
          <Text c="dimmed">A model’s own limits on your organisation hold as well.</Text>
          <LimitFields form={form} />
        </>
      )}
    </FormButton>
  );
}
