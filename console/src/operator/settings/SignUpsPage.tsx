// Who may sign up, and with what limits.
import { Alert, Fieldset, Radio, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { MailWarning } from "lucide-react";
import { call, operatorApi, type Operator } from "../../api/clients";
import { useStorefront } from "../../brand/storefront";
import { Panel } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { TextLink } from "../../display/TextLink";
import { Form } from "../../forms/Form";
import { announce } from "../../forms/useAction";
import { useApiForm } from "../../forms/useApiForm";
import { Page } from "../../shell/Page";
import { QUOTA_RULES, QuotaFields, quotaOf, typedQuota } from "../controls/quota";

const MODES = [
  {
    value: "approval",
    label: "Anyone, with your approval",
    description: "A new organisation can look around, but cannot order until staff approve it.",
  },
  {
    value: "open",
    label: "Anyone",
    description: "A new organisation can order as soon as it has credit.",
  },
  {
    value: "closed",
    label: "Nobody",
    description: "You create each customer, and invite its owner.",
  },
];

function PolicyForm({ policy }: { policy: Operator<"SignUpPolicy"> }) {
  const { sends_mail } = useStorefront();
  const form = useApiForm({
    initialValues: { mode: policy.mode, quota: typedQuota(policy.quota) },
    validate: { quota: QUOTA_RULES },
    submit: ({ mode, quota }) =>
      call(
        operatorApi.PUT("/operator/v1/sign-up-policy", { body: { mode, quota: quotaOf(quota) } }),
      ),
    onDone: () => announce("The sign-up policy was saved."),
  });
  return (
    <Stack maw={620}>
      <Form form={form} submitLabel="Save">
        <Radio.Group label="Who may sign up" {...form.getInputProps("mode")}>
          <Stack gap="sm" mt={4}>
            {MODES.map((mode) => (
              <Radio key={mode.value} {...mode} />
            ))}
          </Stack>
        </Radio.Group>
        {!sends_mail && form.values.mode !== "closed" && (
          <Alert role="status" color="yellow" icon={<MailWarning size={18} />}>
            No mail server is set up, so the links that verify sign-ups wait in the{" "}
            <TextLink inline href="/mail">
              outbox
            </TextLink>
            .
          </Alert>
        )}
        <Fieldset legend="Limits for new accounts">
          <Stack>
            <Text c="dimmed">
              Low limits bound what a fraudster can use. Raise them on a customer’s page once you
              know them.
            </Text>
            <QuotaFields propsFor={(field) => form.getInputProps(`quota.${field}`)} />
          </Stack>
        </Fieldset>
      </Form>
    </Stack>
  );
}

export default function SignUpsPage() {
  const policy = useQuery({
    queryKey: ["sign-up-policy"],
    queryFn: () => call(operatorApi.GET("/operator/v1/sign-up-policy")),
  });
  return (
    <Page title="Sign-ups" description="Who may open an account from your storefront.">
      <Panel>
        <Loaded query={policy} rows={6}>
          {(policy) => <PolicyForm policy={policy} />}
        </Loaded>
      </Panel>
    </Page>
  );
}
