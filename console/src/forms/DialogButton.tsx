// A button that opens a dialog. The content is made afresh each time, and focus comes back.
import { Button, Modal, type ButtonProps } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import type { ReactNode } from "react";

export interface TriggerProps extends Omit<ButtonProps, "children"> {
  label: string;
  "aria-label"?: string;
}

interface Props extends TriggerProps {
  title: string;
  dialogSize?: string;
  children: (close: () => void) => ReactNode;
}

export function DialogButton({ label, title, dialogSize, children, ...button }: Props) {
  const [opened, { open, close }] = useDisclosure(false);
  return (
    <>
      <Button {...button} onClick={open}>
        {label}
      </Button>
      <Modal
        opened={opened}
        onClose={close}
        title={title}
        size={dialogSize}
        closeOnClickOutside={false}
      >
        {children(close)}
      </Modal>
    </>
  );
}

/** The look of a button in a table's row. */
export const ROW_BUTTON = { variant: "subtle", size: "compact-sm" } as const;
