// Approves `sublet login` on some machine, which then gets a key that acts as this person.
import { Alert, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { CircleCheck, SquareTerminal, Unlink } from "lucide-react";
import { useState } from "react";
import { useLocation, useSearchParams } from "wouter";
import { call, sharedApi } from "../api/clients";
import { describeError, hasStatus } from "../api/problem";
import { Facts } from "../display/Panel";
import { Loaded } from "../display/states";
import { TextLink } from "../display/TextLink";
import { Form } from "../forms/Form";
import { required, useApiForm } from "../forms/useApiForm";
import { CardPage } from "../shell/CardPage";
import { HOME } from "./destinations";
import { CodeField } from "./fields";
import { OrganisationChoice } from "./OrganisationChoice";
import { useSession } from "./session";

const toConsole = <TextLink href={HOME}>Go to the console</TextLink>;

function preview(code: string) {
  return call(sharedApi.POST("/v1/cli-logins/preview", { body: { code } }));
}

function AskForCode() {
  const [, setParams] = useSearchParams();
  const form = useApiForm({
    initialValues: { code: "" },
    validate: { code: required("Enter the code.") },
    submit: ({ code }) => preview(code.trim()),
    onDone: (_, { code }) => setParams({ code: code.trim() }),
  });
  return (
    <CardPage
      icon={SquareTerminal}
      title="Sign in the command line"
      intro="Enter the code that sublet login shows."
      footer={toConsole}
    >
      <Form form={form} submitLabel="Continue" wide>
        <CodeField placeholder="ABCD-EFGH" {...form.getInputProps("code")} />
      </Form>
    </CardPage>
  );
}

function Approve({ code }: { code: string }) {
  const { user, organisation } = useSession();
  const [, navigate] = useLocation();
  const [approved, setApproved] = useState(false);
  const request = useQuery({
    queryKey: ["cli-login", code],
    queryFn: () => preview(code),
    staleTime: "static",
  });
  const form = useApiForm({
    initialValues: {},
    submit: () => call(sharedApi.POST("/v1/cli-logins/approve", { body: { code } })),
    onDone: () => setApproved(true),
  });

  if (approved) {
    return (
      <CardPage
        icon={CircleCheck}
        title="Approved"
        intro="You can close this tab and go back to your terminal."
        footer={toConsole}
      />
    );
  }
  if (hasStatus(request.error, 400, 404)) {
    return (
      <CardPage
        icon={Unlink}
        title="This code does not work"
        intro={describeError(request.error)}
        footer={toConsole}
      />
    );
  }
  return (
    <CardPage
      icon={SquareTerminal}
      title="Sign in the command line"
      intro="Check that your terminal shows this code."
    >
      <Loaded query={request}>
        {({ machine, address }) => (
          <Form form={form} submitLabel="Approve" onCancel={() => navigate(HOME)}>
            <Text ff="monospace" fz={26} fw={700} ta="center" lts={2}>
              {code}
            </Text>
            <Facts
              facts={{
                Machine: machine,
                Address: address,
                "Acts as": user?.email,
                In: organisation?.name,
              }}
            />
            <OrganisationChoice />
            <Alert color="yellow" role="note">
              Approve only if you have just run <b>sublet login</b> yourself. That machine will be
              able to do whatever you can.
            </Alert>
          </Form>
        )}
      </Loaded>
    </CardPage>
  );
}

export default function CliLoginPage() {
  const code = useSearchParams()[0].get("code");
  return code ? <Approve code={code} /> : <AskForCode />;
}
