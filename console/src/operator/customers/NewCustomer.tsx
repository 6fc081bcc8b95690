// Makes a customer without a sign-up.
import { TextInput } from "@mantine/core";
import { Plus } from "lucide-react";
import { useLocation } from "wouter";
import { useCan } from "../../accounts/session";
import { call, operatorApi } from "../../api/clients";
import { FormButton } from "../../forms/FormButton";
import { required } from "../../forms/useApiForm";

export function NewCustomer({ variant }: { variant?: string }) {
  const [, navigate] = useLocation();
  if (!useCan()("serve_customers")) return null;
  return (
    <FormButton
      variant={variant}
      label="New customer"
      title="New customer"
      submitLabel="Create customer"
      leftSection={<Plus size={16} />}
      form={{
        initialValues: { name: "" },
        validate: { name: required("Enter the organisation’s name.") },
        submit: (body) => call(operatorApi.POST("/operator/v1/organisations", { body })),
        onDone: ({ id }) => navigate(`/customers/${id}?tab=members`),
      }}
      done={({ name }) => `${name} was created.`}
    >
      {(form) => (
        <TextInput
          label="Organisation"
          description="It needs no approval. Next, invite its owner and add credit."
          data-autofocus
          {...form.getInputProps("name")}
        />
      )}
    </FormButton>
  );
}
