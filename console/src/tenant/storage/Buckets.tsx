// The organisation's buckets and their keys, where the cloud has object storage.
import { Checkbox, Text } from "@mantine/core";
import { Archive, Plus } from "lucide-react";
import { useCan } from "../../accounts/session";
import { call, tenantApi } from "../../api/clients";
import { usePriceOf } from "../../billing/services";
import { Panel } from "../../display/Panel";
import { Empty, Loaded } from "../../display/states";
import { ROW_BUTTON } from "../../forms/DialogButton";
import { FormButton } from "../../forms/FormButton";
import { changeTrigger } from "../../forms/rowButtons";
import { bytesOf, size, SizeInput, typedSize } from "../../forms/SizeInput";
import type { ApiForm } from "../../forms/useApiForm";
import { BucketTable, type Bucket } from "../../storage/BucketTable";
import { hasClass, useStorageClasses } from "../../storage/classes";
import { named, NameField } from "../NameField";
import { useMayRunIn } from "../organisation/access";
import { ProjectField, usePlaces } from "../organisation/place";
import { ObjectKeys } from "./ObjectKeys";

interface Settings {
  quota_bytes: string;
  versioning: boolean;
}

const settingsOf = ({ quota_bytes, versioning }: Settings) => ({
  quota_bytes: bytesOf(quota_bytes),
  versioning,
});

function SettingsFields<Values extends Settings>({ form }: { form: ApiForm<Values> }) {
  return (
    <>
      <SizeInput
        label="Quota"
        description="The most that it may hold. You pay for what it does hold."
        {...form.getInputProps("quota_bytes")}
      />
      <Checkbox
        label="Keep old versions of objects"
        description="They count towards the quota, and are billed."
        {...form.getInputProps("versioning", { type: "checkbox" })}
      />
    </>
  );
}

function NewBucket() {
  const { projectOf } = usePlaces();
  return (
    <FormButton
      leftSection={<Plus size={16} />}
      label="New bucket"
      title="New bucket"
      submitLabel="Create bucket"
      done={() => "Bucket created."}
      form={{
        initialValues: { name: "", project: "", quota_bytes: "100", versioning: false },
        validate: { name: named, quota_bytes: size },
        submit: (draft) =>
          call(
            tenantApi.POST("/v1/buckets", {
              body: { ...settingsOf(draft), name: draft.name.trim(), project: projectOf(draft) },
            }),
          ),
      }}
    >
      {(form) => (
        <>
          <NameField
            placeholder="datasets"
            description="Lower-case letters, digits and hyphens. Its S3 name gets a random ending."
            {...form.getInputProps("name")}
          />
          <ProjectField form={form} />
          <SettingsFields form={form} />
        </>
      )}
    </FormButton>
  );
}

function Actions({ bucket, bucket: { id, name } }: { bucket: Bucket }) {
  if (!useMayRunIn()(bucket.project) || bucket.state === "deleting") return null;
  const path = { id };
  return (
    <>
      <FormButton
        {...changeTrigger(name)}
        submitLabel="Save"
        done={() => "Bucket saved."}
        form={{
          initialValues: {
            quota_bytes: typedSize(bucket.quota_bytes),
            versioning: bucket.versioning,
          },
          validate: { quota_bytes: size },
          submit: (draft) =>
            call(
              tenantApi.PATCH("/v1/buckets/{id}", { params: { path }, body: settingsOf(draft) }),
            ),
        }}
      >
        {(form) => <SettingsFields form={form} />}
      </FormButton>
      <FormButton
        {...ROW_BUTTON}
        danger
        label="Delete"
        aria-label={`Delete ${name}`}
        title={`Delete ${name}?`}
        submitLabel="Delete"
        done={() => `Asked for ${name} to be deleted.`}
        form={{
          initialValues: { erase_objects: false },
          submit: (query) =>
            call(tenantApi.DELETE("/v1/buckets/{id}", { params: { path, query } })),
        }}
      >
        {(form) => (
          <>
            <Text>
              A bucket that is not empty is kept, unless you choose to erase what is in it.
            </Text>
            <Checkbox
              color="red"
              label="Erase all its objects and their versions"
              description="This cannot be undone."
              {...form.getInputProps("erase_objects", { type: "checkbox" })}
            />
          </>
        )}
      </FormButton>
    </>
  );
}

export function Buckets() {
  const mayChange = useCan()("run_leases");
  const price = usePriceOf()("objects");
  return (
    <Loaded query={useStorageClasses()}>
      {(classes) =>
        hasClass(classes, "objects") ? (
          <>
            <Panel
              flush
              title="Buckets"
              description={`Any S3 client opens one by its S3 name, with a key of its project.${price ? ` ${price}.` : ""}`}
              actions={mayChange && <NewBucket />}
            >
              <BucketTable actions={mayChange && ((bucket) => <Actions bucket={bucket} />)} />
            </Panel>
            <ObjectKeys />
          </>
        ) : (
          <Panel flush>
            <Empty
              icon={Archive}
              title="This cloud has no object storage"
              text="Ask the operator if you need buckets."
            />
          </Panel>
        )
      }
    </Loaded>
  );
}
