// A new secret, in the dialog that made it.
import { Button, FocusTrap, Group, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { CopyBlock } from "./Copy";

interface Props {
  secret: string;
  what: string;
  close: () => void;
  children?: ReactNode;
}

export function ShownOnce({ secret, what, close, children }: Props) {
  return (
    // The form that had the focus has just gone.
    <FocusTrap>
      <Stack>
        <Text>Copy the {what} now. It is not shown again.</Text>
        <CopyBlock value={secret} what={what} />
        {children}
        <Group justify="flex-end">
          <Button data-autofocus onClick={close}>
            Done
          </Button>
        </Group>
      </Stack>
    </FocusTrap>
  );
}
