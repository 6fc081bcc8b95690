// Rebooting a VM or a server, and writing an image over a server's boot drive.
import { Text } from "@mantine/core";
import { Disc3, RotateCw } from "lucide-react";
import { call, tenantApi } from "../../api/clients";
import { ConfirmButton } from "../../forms/ConfirmButton";
import { FormButton } from "../../forms/FormButton";
import { ImageSelect } from "../../images/ImageSelect";
import { UserDataField, userDataOf } from "../../images/UserDataField";
import type { Lease } from "../../leases/lease";

function Reinstall({ lease: { id, name, image, machine } }: { lease: Lease }) {
  return (
    <FormButton
      danger
      variant="light"
      leftSection={<Disc3 size={16} />}
      label="Reinstall"
      title={`Reinstall ${name}?`}
      submitLabel="Erase and reinstall"
      form={{
        initialValues: { image: "", user_data: "" },
        submit: ({ image, user_data }) =>
          call(
            tenantApi.POST("/v1/leases/{id}/reinstall", {
              params: { path: { id } },
              body: { image: image || null, user_data: userDataOf(user_data) },
            }),
          ),
      }}
      done={() => "The reinstall has been asked for."}
    >
      {(form) => (
        <>
          <Text>
            The image is written over its boot drive, and <b>all that is on that drive is lost</b>.
            Its other drives are left as they are.
          </Text>
          <ImageSelect
            unchosen={`${image}, as now`}
            among={(each) => each.id !== machine?.image}
            {...form.getInputProps("image")}
          />
          <UserDataField
            description="If empty, it is given the same as before."
            {...form.getInputProps("user_data")}
          />
        </>
      )}
    </FormButton>
  );
}

export function MachineActions({ lease, lease: { id, name, product } }: { lease: Lease }) {
  return (
    <>
      <ConfirmButton
        variant="default"
        leftSection={<RotateCw size={16} />}
        label="Reboot"
        title={`Reboot ${name}?`}
        done="The reboot has been asked for."
        action={() => call(tenantApi.POST("/v1/leases/{id}/reboot", { params: { path: { id } } }))}
      >
        {product === "metal"
          ? "Its power is cut at once, and turned on again. What is not yet on its drives is lost."
          : "It has 30 seconds to shut down, and then boots again with its disk and its GPUs."}
      </ConfirmButton>
      {product === "metal" && <Reinstall lease={lease} />}
    </>
  );
}
