// Uploads or removes the logo.
import { Button, FileButton, Group, Input } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Upload } from "lucide-react";
import { useRef } from "react";
import { refresh } from "../../api/cache";
import { call, operatorApi } from "../../api/clients";
import { describeError } from "../../api/problem";
import { useStorefront } from "../../brand/storefront";
import { Panel } from "../../display/Panel";
import { announce, followSession } from "../../forms/useAction";
import { base64Of } from "../controls/base64";

const MOST_KIB = 256;

export function LogoPanel() {
  const { logo_url } = useStorefront();
  const forgetFile = useRef<() => void>(null);
  const change = useMutation({
    mutationFn: async (file: File | null) =>
      call(
        operatorApi.PUT("/operator/v1/logo", {
          body: { base64: file && (await base64Of(file, MOST_KIB)) },
        }),
      ),
    onSuccess(_, file) {
      announce(file ? "The logo was saved." : "The logo was removed.");
      return refresh();
    },
    onError: followSession,
    onSettled: () => forgetFile.current?.(),
  });
  return (
    <Panel
      title="Logo"
      description="A PNG, JPEG, WebP or SVG file of up to 256 KiB. It applies at once."
    >
      <Group gap="xs">
        <FileButton
          accept="image/png,image/jpeg,image/webp,image/svg+xml"
          resetRef={forgetFile}
          onChange={(file) => file && change.mutate(file)}
        >
          {(chooser) => (
            <Button
              {...chooser}
              variant="default"
              aria-busy={change.isPending}
              leftSection={<Upload size={16} />}
            >
              {logo_url ? "Replace logo" : "Upload logo"}
            </Button>
          )}
        </FileButton>
        {logo_url && (
          <Button variant="subtle" color="red" onClick={() => change.mutate(null)}>
            Remove logo
          </Button>
        )}
      </Group>
      {change.isError && (
        <Input.Error role="alert" mt="xs">
          {describeError(change.error).replace(/^base64: t/, "T")}
        </Input.Error>
      )}
    </Panel>
  );
}
