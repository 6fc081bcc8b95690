// Reserving floating addresses, leading them to leases, and giving them back.
import { NativeSelect, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useCan } from "../../accounts/session";
import { call, everyPage, tenantApi } from "../../api/clients";
import { usePriceOf } from "../../billing/services";
import { Panel } from "../../display/Panel";
import { Loaded } from "../../display/states";
import { ConfirmButton } from "../../forms/ConfirmButton";
import { ROW_BUTTON } from "../../forms/DialogButton";
import { FormButton } from "../../forms/FormButton";
import { required, type ApiForm } from "../../forms/useApiForm";
import { isEnding } from "../../leases/lease";
import { AddressTable, type Address } from "../../networks/AddressTable";
import { useMayRunIn } from "../organisation/access";
import { ANY_PLACE, PlaceFields, usePlaces } from "../organisation/place";

function Reserve({ price }: { price: string | undefined }) {
  const { projectOf, regionOf } = usePlaces();
  return (
    <FormButton
      variant="default"
      leftSection={<Plus size={16} />}
      label="Reserve address"
      title="Reserve a floating address"
      submitLabel="Reserve"
      done={({ address }: Address) => `${address} is reserved.`}
      form={{
        initialValues: ANY_PLACE,
        submit: (draft) =>
          call(
            tenantApi.POST("/v1/addresses", {
              body: { project: projectOf(draft), region: regionOf(draft) },
            }),
          ),
      }}
    >
      {(form) => (
        <>
          <Text>
            It is yours until you release it, and can move from lease to lease.{" "}
            {price && `${price}, whether or not it leads to one.`}
          </Text>
          <PlaceFields form={form} />
        </>
      )}
    </FormButton>
  );
}

function LeaseChoice({ form, project }: { form: ApiForm<{ lease: string }>; project: string }) {
  const query = useQuery({
    queryKey: ["leases", "live in", project],
    queryFn: () =>
      everyPage((page) =>
        call(tenantApi.GET("/v1/leases", { params: { query: { ...page, project, live: true } } })),
      ),
  });
  return (
    <Loaded query={query} rows={2}>
      {(leases) => {
        const free = leases.filter((lease) => !isEnding(lease) && !lease.fittings.public_address);
        return (
          <NativeSelect
            label="Lease"
            description="One of the same project that has no public address. Its security groups say what comes in."
            data={[
              { value: "", label: free.length > 0 ? "Choose a lease" : "No lease can take it" },
              ...free.map(({ id, name }) => ({ value: id, label: name })),
            ]}
            {...form.getInputProps("lease")}
          />
        );
      }}
    </Loaded>
  );
}

function Actions({ held: { id, address, project, floating, lease } }: { held: Address }) {
  if (!useMayRunIn()(project) || !floating) return null;
  const params = { path: { id } };
  const point = (body: { lease: string | null }) =>
    call(tenantApi.PUT("/v1/addresses/{id}/lease", { params, body }));
  if (lease) {
    return (
      <ConfirmButton
        {...ROW_BUTTON}
        label="Detach"
        aria-label={`Detach ${address}`}
        title={`Detach ${address}?`}
        done="Address detached."
        action={() => point({ lease: null })}
      >
        It no longer reaches the lease. It stays yours until you release it.
      </ConfirmButton>
    );
  }
  return (
    <>
      <FormButton
        {...ROW_BUTTON}
        label="Attach"
        aria-label={`Attach ${address}`}
        title={`Attach ${address} to a lease`}
        submitLabel="Attach"
        done={() => "Address attached."}
        form={{
          initialValues: { lease: "" },
          validate: { lease: required("Choose a lease.") },
          submit: point,
        }}
      >
        {(form) => <LeaseChoice form={form} project={project} />}
      </FormButton>
      <ConfirmButton
        {...ROW_BUTTON}
        danger
        label="Release"
        aria-label={`Release ${address}`}
        title={`Release ${address}?`}
        done="Address released."
        action={() => call(tenantApi.DELETE("/v1/addresses/{id}", { params }))}
      >
        You cannot ask for it back, and it may go to another customer. Remove it from your DNS
        first.
      </ConfirmButton>
    </>
  );
}

export function Addresses() {
  const mayChange = useCan()("run_leases");
  const price = usePriceOf()("public_addresses");
  return (
    <Panel
      flush
      title="Public addresses"
      description={`A floating address outlives the leases that it leads to.${price ? ` ${price}.` : ""}`}
      actions={mayChange && <Reserve price={price} />}
    >
      <AddressTable actions={mayChange && ((held) => <Actions held={held} />)} />
    </Panel>
  );
}
