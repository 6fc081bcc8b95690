// Saves one of several of the API's files.
import { Button, Menu, Text } from "@mantine/core";
import { ChevronDown } from "lucide-react";
import { download } from "../api/download";
import { useAction } from "../forms/useAction";

interface File {
  label: string;
  description: string;
  name: string;
  path: string;
}

export function DownloadMenu({ files, children }: { files: File[]; children: string }) {
  const save = useAction(({ name, path }: File) => download(name, path));
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <Button variant="default" rightSection={<ChevronDown size={16} />} aria-busy={save.busy}>
          {children}
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        {files.map((file) => (
          <Menu.Item key={file.path} onClick={() => save.run(file)}>
            {file.label}
            <Text component="div" size="xs" c="dimmed">
              {file.description}
            </Text>
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
