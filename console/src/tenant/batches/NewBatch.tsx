// Starts a batch from a file.
import { FileInput, Stack, Text } from "@mantine/core";
import { FileUp, Plus } from "lucide-react";
import { useLocation } from "wouter";
import { CopyBlock } from "../../display/Copy";
import { FormButton } from "../../forms/FormButton";
import { ProjectField, usePlaces } from "../organisation/place";
import { useModelOffers } from "../queries";
import { startBatch } from "./start";

function ExampleLine() {
  const model = useModelOffers().data?.[0]?.name ?? "MODEL";
  const line = `{"custom_id": "1", "method": "POST", "url": "/v1/chat/completions", "body": {"model": "${model}", "messages": [{"role": "user", "content": "Hello"}]}}`;
  return (
    <Stack gap="xs">
      <Text>Each line has an id of its own. All have the same URL and the same model.</Text>
      <CopyBlock what="example line" value={line} />
    </Stack>
  );
}

export function NewBatch() {
  const [, navigate] = useLocation();
  const { projectOf } = usePlaces();
  return (
    <FormButton
      leftSection={<Plus size={16} />}
      label="New batch"
      title="New batch"
      dialogSize="lg"
      submitLabel="Start batch"
      done={() => "Batch started."}
      form={{
        initialValues: { file: null as File | null, project: "" },
        validate: { file: (file) => (file ? null : "Choose a file.") },
        submit: (draft) => startBatch(draft.file as File, projectOf(draft)),
        onDone: ({ id }) => navigate(`/batches/${id}`),
      }}
    >
      {(form) => (
        <>
          <FileInput
            data-autofocus
            label="File"
            description="JSONL: one request to a line. Every line is checked before any is run."
            placeholder="Choose a file"
            leftSection={<FileUp size={16} />}
            leftSectionPointerEvents="none"
            {...form.getInputProps("file")}
          />
          <ProjectField form={form} />
          <ExampleLine />
        </>
      )}
    </FormButton>
  );
}
