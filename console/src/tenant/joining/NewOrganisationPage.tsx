// For someone who is signed in but in no organisation, as after a first sign-in through OIDC.
import { Anchor, TextInput } from "@mantine/core";
import { Building2 } from "lucide-react";
import { adoptSession, signOut, useSession } from "../../accounts/session";
import { call, tenantApi } from "../../api/clients";
import { useStorefront } from "../../brand/storefront";
import { TextLink } from "../../display/TextLink";
import { Form } from "../../forms/Form";
import { useAction } from "../../forms/useAction";
import { required, useApiForm } from "../../forms/useApiForm";
import { CardPage } from "../../shell/CardPage";
import { TermsCheckbox, useTermsRule } from "./terms";

export default function NewOrganisationPage() {
  const { user } = useSession();
  const mayCreate = useStorefront().sign_up !== "closed";
  const leave = useAction(signOut);
  const form = useApiForm({
    initialValues: { name: "", accept_terms: false },
    validate: { name: required("Name your organisation."), accept_terms: useTermsRule() },
    submit: (body) => call(tenantApi.POST("/v1/organisations", { body })),
    onDone: adoptSession,
  });
  return (
    <CardPage
      icon={Building2}
      title={mayCreate ? "Create your organisation" : "You are in no organisation"}
      intro={`To join one that exists, ask one of its admins to invite ${user?.email}.`}
      footer={
        <>
          <TextLink href="/profile" inline>
            Profile
          </TextLink>
          {" · "}
          <Anchor component="button" underline="always" onClick={() => leave.run()}>
            Sign out
          </Anchor>
        </>
      }
    >
      {mayCreate && (
        <Form form={form} submitLabel="Create organisation" wide>
          <TextInput
            label="Organisation"
            description="Your company or team, as invoices will name it."
            autoComplete="organization"
            {...form.getInputProps("name")}
          />
          <TermsCheckbox {...form.getInputProps("accept_terms", { type: "checkbox" })} />
        </Form>
      )}
    </CardPage>
  );
}
