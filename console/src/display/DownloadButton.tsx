// Saves one of the API's files.
import { Button, type ButtonProps } from "@mantine/core";
import { Download } from "lucide-react";
import { download } from "../api/download";
import { send, sendUnhurried } from "../api/transport";
import { useAction } from "../forms/useAction";

interface Props extends ButtonProps {
  name: string;
  path: string;
  query?: Record<string, string | undefined>;
  /** It may take any time to arrive. */
  large?: boolean;
  "aria-label"?: string;
  children: string;
}

export function DownloadButton({ name, path, query, large, children, ...button }: Props) {
  const save = useAction(() => download(name, path, query, large ? sendUnhurried : send));
  return (
    <Button
      variant="default"
      leftSection={<Download size={16} />}
      loading={save.busy}
      onClick={() => save.run()}
      {...button}
    >
      {children}
    </Button>
  );
}
