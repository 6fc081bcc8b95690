// Turns a metal node into a host of pods and VMs, or back.
import { Text } from "@mantine/core";
import { call, operatorApi } from "../../api/clients";
import { ConfirmButton } from "../../forms/ConfirmButton";
import { FormButton } from "../../forms/FormButton";
import { PublicKeyField, refusePrivateKey } from "../../forms/PublicKeyField";
import { orNull } from "../../forms/rules";
import { required } from "../../forms/useApiForm";
import { ImageSelect } from "../../images/ImageSelect";
import { UserDataField, userDataOf } from "../../images/UserDataField";
import { pathOf, type MetalNode } from "./metal";

const BUTTON = { danger: true, variant: "light" };

function MakeHost({ node, node: { name } }: { node: MetalNode }) {
  return (
    <FormButton
      {...BUTTON}
      label="Sell as pods and VMs"
      title={`Sell ${name} as pods and VMs?`}
      submitLabel="Erase and install"
      dialogSize="lg"
      form={{
        initialValues: { image: "", user_data: "", ssh_public_key: "" },
        validate: { image: required("Choose an image."), ssh_public_key: refusePrivateKey },
        submit: ({ image, user_data, ssh_public_key }) =>
          call(
            operatorApi.PUT("/operator/v1/metal/{id}/use", {
              ...pathOf(node),
              body: {
                use: "host",
                image,
                user_data: userDataOf(user_data),
                ssh_public_key: orNull(ssh_public_key),
              },
            }),
          ),
      }}
      done={() => `${name} is being made a host.`}
    >
      {(form) => (
        <>
          <Text>Its drives are erased, an image is written, and its agent then joins.</Text>
          <ImageSelect
            description="One of yours, with Sublet and the GPU driver in it."
            among={({ org }) => !org}
            {...form.getInputProps("image")}
          />
          <UserDataField
            description="Optional. It runs before the node joins."
            {...form.getInputProps("user_data")}
          />
          <PublicKeyField
            label="SSH public key"
            description="Optional: your own, to log in to the host."
            rows={2}
            {...form.getInputProps("ssh_public_key")}
          />
        </>
      )}
    </FormButton>
  );
}

export function ChangeUse({ node, node: { name } }: { node: MetalNode }) {
  if (node.use === "metal") return !node.lease && <MakeHost node={node} />;
  return (
    <ConfirmButton
      {...BUTTON}
      label="Sell whole"
      title={`Sell ${name} as a whole server?`}
      confirmLabel="Erase and sell whole"
      done={`${name} is being erased.`}
      action={() =>
        call(
          operatorApi.PUT("/operator/v1/metal/{id}/use", {
            ...pathOf(node),
            body: { use: "metal" },
          }),
        )
      }
    >
      Its agent is shut out, and every drive is erased. Drain it first: it must have no leases and
      no volumes.
    </ConfirmButton>
  );
}
