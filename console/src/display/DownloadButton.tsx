// Saves one of the API's files.
import { Button } from "@mantine/core";
import { Download } from "lucide-react";
import { download } from "../api/download";
import { useAction } from "../forms/useAction";

interface Props {
  name: string;
  path: string;
  query?: Record<string, string | undefined>;
  children: string;
}

export function DownloadButton({ name, path, query, children }: Props) {
  const save = useAction(() => download(name, path, query));
  return (
    <Button
      variant="default"
      leftSection={<Download size={16} />}
      loading={save.busy}
      onClick={() => save.run()}
    >
      {children}
    </Button>
  );
}
